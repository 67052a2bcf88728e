"""Finds skill packs and agent files on disk. A catalogue is brought up to date whenever it is read."""

import hashlib
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from claude_code.definitions import agents, skills
from claude_code.definitions.frontmatter import Unreadable
from core import audit, changes
from personas.governance.models import library_folders
from personas.models import TOPIC, CatalogueAgent, Discovered, SkillPack

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Discovered)
Search = Callable[[Path], list[Path]]
FOLDERS = {"SKILLS_DIR": "skills", "CC_AGENTS_DIR": "agents"}


def folders(variable: str) -> list[Path]:
    listed = [Path(entry).expanduser() for entry in os.environ.get(variable, "").split(os.pathsep) if entry]
    return [folder.absolute() for folder in listed] or [settings.HOME / FOLDERS[variable]]


def slug_of(name: str) -> str:
    """A name's slug, in ASCII.

    A digest stands in for letters that have no such form, so names stay distinct.
    """
    slug = slugify(re.sub(r"[^\w\s-]", "-", unicodedata.normalize("NFC", name)))
    decomposed = unicodedata.normalize("NFKD", name)
    if slug and all(mark.isascii() for mark in decomposed if mark.isalnum()):
        return slug[:64].rstrip("-_")
    digest = hashlib.sha256(decomposed.encode(errors="replace")).hexdigest()[:8]
    return f"{slug[:55].rstrip('-_')}-{digest}".lstrip("-")


def skill_packs() -> dict[str, SkillPack]:
    return _refreshed(SkillPack, _found("SKILLS_DIR", skills.find, skills.find_in_plugins), _describe_pack)


def agent_files() -> dict[str, CatalogueAgent]:
    files = _found("CC_AGENTS_DIR", agents.find, agents.find_nested)
    return _refreshed(CatalogueAgent, files, _describe_agent)


def unusable(row: Discovered | None) -> str | None:
    if row is None:
        return "not in the catalogue"
    if row.is_missing:
        return f"no longer at {row.source_path}"
    return row.problem or (None if row.enabled else "disabled")


@transaction.atomic
def set_enabled(*, actor: audit.Actor, row: Discovered, enabled: bool) -> None:
    row.enabled = enabled
    row.save(update_fields=["enabled"])
    audit.record(actor, "catalogue.change", row, enabled=enabled)
    changes.announce(TOPIC)


@transaction.atomic
def forget(*, actor: audit.Actor, row: Discovered) -> None:
    audit.record(actor, "catalogue.delete", row)
    row.delete()
    changes.announce(TOPIC)


def _found(variable: str, at_top: Search, nested: Search) -> dict[str, Path]:
    """The paths by slug. At the top of a folder the first of a name wins.

    A nested or hidden one comes after all of those, and is named by its whole path if its name is taken.
    """
    more = library_folders(FOLDERS[variable])
    roots = [*folders(variable), *more]
    found: dict[str, Path] = {}
    later = []
    for root, path in _searched(variable, roots, at_top):
        if path.name.startswith("."):
            later.append((root, path))
        else:
            found.setdefault(slug_of(_stem(path)), path)
    for root, path in [*later, *_searched(variable, roots, nested)]:
        slug = slug_of(_stem(path))
        if slug in found:
            slug = slug_of("-".join([*path.parent.relative_to(root).parts, _stem(path)]))
        found.setdefault(slug, path)
    return found


def _searched(variable: str, roots: list[Path], search: Search) -> Iterator[tuple[Path, Path]]:
    """Each path that `search` finds, after the folder in which it did."""
    for root in roots:
        try:
            paths = search(root)
        except FileNotFoundError:
            continue
        except OSError as error:
            logger.warning("%s names a folder that cannot be read: %s", variable, error)
            continue
        for path in paths:
            if any(unicodedata.category(mark) in ("Cc", "Cs") for mark in str(path)):
                logger.warning("%r is skipped. Give it a name that is plain text.", str(path))
            else:
                yield root, path


def _describe_pack(path: Path) -> dict[str, Any]:
    skill = skills.read(path, whole=False)
    return {"name": skill.title or _stem(path), "description": skill.description}


def _describe_agent(path: Path) -> dict[str, Any]:
    agent = agents.load(path)
    return {"name": agent.name[:255], "description": agent.description, "definition": agent.definition()}


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _refreshed(
    model: type[Row], paths: dict[str, Path], describe: Callable[[Path], dict[str, Any]]
) -> dict[str, Row]:
    found: dict[str, dict[str, Any]] = {}
    for slug, path in paths.items():
        try:
            facts = describe(path) | {"problem": ""}
        except Unreadable as error:
            facts = {"name": _stem(path), "problem": f"{path.name} {error}"}
        place = {"source_type": skills.kind_of(path) or "", "source_path": str(path), "is_missing": False}
        found[slug] = facts | place
    rows = model._default_manager.in_bulk()
    for slug in found.keys() | rows.keys():
        facts = found.get(slug, {"is_missing": True})
        if slug not in rows or any(getattr(rows[slug], name) != value for name, value in facts.items()):
            rows[slug], _ = model._default_manager.update_or_create(slug=slug, defaults=facts)
            if facts.get("problem"):
                logger.warning("Refused: %s", facts["problem"])
    return dict(sorted(rows.items()))
