"""Saves and deletes cases."""

import itertools
import json
import textwrap
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import normalize_newlines

from common.errors import Conflict, TooLarge
from core import audit, changes, nodes, transactions
from core.models import Project
from evaluations.models import EVALUATIONS_TOPIC, Case
from node.checkouts.data import is_plain_path
from personas import registry, validators

MAX_CASES = 100
MAX_HIDDEN_FILES = 200
MAX_EXPORTED_CHARS = 100_000  # of all of a persona's cases, so that its file can always be imported
PORTABLE = ("name", "base", "task", "check_command", "hidden_commit", "hidden_paths", "hidden_files")


@transactions.atomic
def save(*, actor: audit.Actor, case: Case) -> Case:
    """Pins its commits, if they are new or its project is."""
    tidy(case)
    before = Case.objects.filter(pk=case.pk).first() or Case()
    places = ("project_id", "base", "hidden_commit", "hidden_paths")
    if any(getattr(case, name) != getattr(before, name) for name in places):
        _pin(case)
    persona = registry.get(case.persona_id, lock=True)
    others = list(persona.cases.exclude(pk=case.pk or 0).select_related("project"))
    case.name = case.name or free_name(case.task, others)
    if any(other.name == case.name for other in others):
        raise ValidationError({"name": f"{persona} already has a case of this name."})
    require_within_limits([*others, case])
    case.project_name = case.portable_project
    action = "case.change" if case.pk else "case.create"
    case.save()
    audit.record(actor, action, f"case {case.pk}", persona=persona.pk)
    changes.announce(EVALUATIONS_TOPIC)
    return case


@transaction.atomic
def delete(*, actor: audit.Actor, case: Case) -> None:
    audit.record(actor, "case.delete", f"case {case.pk}", persona=case.persona_id)
    case.delete()
    changes.announce(EVALUATIONS_TOPIC)


def _pin(case: Case) -> None:
    if case.project is None:
        raise ValidationError({"project": "Choose the project that has the commit."})
    checkouts, path = nodes.of(case.project.host_id).checkouts, case.project.path
    for name in ("base", "hidden_commit"):
        try:
            setattr(case, name, getattr(case, name) and checkouts.pin(path, getattr(case, name)))
        except Conflict as refusal:
            raise ValidationError({name: str(refusal)}) from refusal
    try:
        if case.hidden_paths:
            checkouts.read_files(path, case.hidden_commit, case.hidden_paths)
    except (Conflict, TooLarge) as refusal:
        raise ValidationError({"hidden_paths": str(refusal)}) from refusal


def tidy(case: Case) -> None:
    """Checks all that needs no repository."""
    case.task, case.check_command = (
        normalize_newlines(one).strip() for one in (case.task, case.check_command)
    )
    case.clean_fields(exclude=["persona", "project"])
    _check_paths("hidden_paths", case.hidden_paths)
    _check_paths("hidden_files", case.hidden_files)
    for text in case.hidden_files.values():
        if not isinstance(text, str):
            raise ValidationError({"hidden_files": "Give each path the text of its file."})
        validators.storable(text)
    if case.hidden_paths and not case.hidden_commit:
        raise ValidationError({"hidden_commit": "Name the commit that has the hidden files."})


def _check_paths(field: str, paths: Any) -> None:
    if len(paths) > MAX_HIDDEN_FILES:
        raise ValidationError({field: f"A case may bring {MAX_HIDDEN_FILES} files."})
    for path in paths:
        if not (isinstance(path, str) and path.isprintable() and is_plain_path(path)):
            problem = f"{ascii(path)[:100]} is no path from the repository's top, such as tests/test_cart.py."
            raise ValidationError({field: problem})


def free_name(task: str, others: Iterable[Case]) -> str:
    words = "".join(mark if mark.isprintable() else " " for mark in task.partition("\n")[0][:200])
    stem = textwrap.shorten(words, 80, placeholder="…").strip("…") or "Case"
    taken = {other.name for other in others}
    names = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def portable(case: Case) -> dict[str, Any]:
    """A case as a persona's file has it. Its project goes by name."""
    values = {"name": case.name, "project": case.portable_project}
    return values | {name: getattr(case, name) for name in PORTABLE if getattr(case, name)}


def require_within_limits(cases: list[Case]) -> None:
    if len(cases) > MAX_CASES:
        raise ValidationError(f"A persona may have {MAX_CASES} cases. Delete one first.")
    size = len(json.dumps(list(map(portable, cases)), ensure_ascii=False, indent=1))
    if size > MAX_EXPORTED_CHARS:
        raise ValidationError(
            f"A persona's cases may take {MAX_EXPORTED_CHARS:,} characters in all, and these take {size:,}. "
            "Take long hidden files from a commit, which needs only their paths."
        )


def find_projects(cases: Iterable[Case]) -> None:
    """Gives each case that lacks a project the one project of that name, if any. It saves nothing."""
    lacking = [case for case in cases if case.project_id is None]
    named = list(Project.objects.filter(name__in={case.project_name for case in lacking}))
    for case in lacking:
        if len(found := [project for project in named if project.name == case.project_name]) == 1:
            case.project = found[0]
