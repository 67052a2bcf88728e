"""The skill packs and agent files that travel in a manifest.

A subscriber keeps them in a folder named for their content. Its subscription names that folder, so files and
personas change in one commit.
"""

import base64
import contextlib
import hashlib
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from claude_code.definitions import frontmatter, skills
from claude_code.definitions.frontmatter import Unreadable
from claude_code.launching.launch import Executable
from common import home
from common.errors import Refusal
from personas import catalogues
from personas.governance.envelope import encoded
from personas.governance.models import Subscription, library_root
from personas.models import Discovered, FleetBinding, Persona, SkillBinding

SUFFIXES = {"skills": ".zip", "agents": ".md"}

Library = Mapping[str, Mapping[str, str]]  # base64 by slug, for each key of SUFFIXES


def packed(personas: Sequence[Persona]) -> Library:
    """The skill packs and agent files for a manifest.

    One that cannot be used here is left out, and its subscribers report it as missing.
    """
    library: dict[str, dict[str, str]] = {kind: {} for kind in SUFFIXES}
    bound_packs = SkillBinding.objects.filter(persona__in=personas).values_list("skill_pack_slug", flat=True)
    bound_agents = FleetBinding.objects.filter(persona__in=personas).values_list("agent_slug", flat=True)
    for kind, rows, bound, read in (
        ("skills", catalogues.skill_packs(), set(bound_packs), _zipped),
        ("agents", catalogues.agent_files(), set(bound_agents), frontmatter.content_of),
    ):
        for slug, row in rows.items():
            if slug in bound and not catalogues.unusable(row):
                with contextlib.suppress(Unreadable):
                    library[kind][slug] = encoded(read(Path(row.source_path)))
    return library


def _zipped(path: Path) -> bytes:
    """A skill as a zip with no timestamps, so that the same skill is always the same bytes."""
    skill, buffer = skills.read(path), io.BytesIO()
    main = frontmatter.render(skill.fields | {"description": skill.description}, skill.body)
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {"SKILL.md": main.encode(), **skill.files}.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o755 if isinstance(content, Executable) else 0o644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def store(library: Library) -> str:
    """Writes a manifest's skill packs and agent files to a folder, and returns its name."""
    name = hashlib.sha256(json.dumps(library, sort_keys=True).encode()).hexdigest()[:32]
    if not (library_root() / name).is_dir():
        draft = Path(tempfile.mkdtemp(dir=home.private_folder(library_root())))
        for kind, suffix in SUFFIXES.items():
            (draft / kind).mkdir()
            for slug, text in library[kind].items():
                if not slug or catalogues.slug_of(slug) != slug:
                    raise Refusal(f"{slug[:80]!r} is not a slug.")
                try:
                    (draft / kind / f"{slug}{suffix}").write_bytes(base64.b64decode(text, validate=True))
                except ValueError:
                    raise Refusal(f"The content of {slug} is not base64.") from None
        draft.rename(library_root() / name)
    return name


def shadowed(name: str, library: Library) -> list[str]:
    """Notes on the packs and agents whose slug something else here has taken."""
    found: dict[str, Mapping[str, Discovered]]
    found = {"skills": catalogues.skill_packs(), "agents": catalogues.agent_files()}
    return [
        f"{slug} is taken by {row.source_path}, which is used instead. Rename that to get the published one."
        for kind, rows in found.items()
        for slug, row in rows.items()
        if slug in library[kind] and not Path(row.source_path).is_relative_to(library_root() / name)
    ]


def tidy() -> None:
    in_use = set(Subscription.objects.values_list("library", flat=True))
    for folder in library_root().glob("*"):
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)
