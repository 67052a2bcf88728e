"""A persona's cases, in its exported file."""

from typing import Any

from django.core.exceptions import ValidationError

from core import audit, changes
from core.api.errors import as_refusal
from evaluations import cases
from evaluations.models import EVALUATIONS_TOPIC, Case
from node.pools.data import OBJECT_ID
from personas.models import Persona
from personas.sections import Section

KINDS = dict.fromkeys(["project", *cases.PORTABLE], str) | {"hidden_paths": list, "hidden_files": dict}


def parse(persona: Persona, entries: Any) -> list[Case]:
    """The unsaved cases of a file. It asks no repository, so a missing project or commit loses nothing."""
    if not isinstance(entries, list) or len(entries) > cases.MAX_CASES:
        raise ValidationError(f"cases must be a list of at most {cases.MAX_CASES}.")
    held = {case.name: case for case in persona.cases.select_related("project")}
    parsed: list[Case] = []
    for number, entry in enumerate(entries, 1):
        try:
            case = _parse_one(persona, entry)
        except ValidationError as error:
            raise ValidationError(f"Case {number}: {as_refusal(error)}") from None
        case.name = case.name or cases.free_name(case.task, parsed)
        if any(other.name == case.name for other in parsed):
            raise ValidationError(f"Two cases are named {case.name}. Rename one.")
        if earlier := held.get(case.name):
            case.pk = earlier.pk
            case.project = earlier.project if earlier.portable_project == case.project_name else None
        parsed.append(case)
    cases.require_within_limits(parsed)
    cases.find_projects(parsed)
    return parsed


def _parse_one(persona: Persona, entry: Any) -> Case:
    if not isinstance(entry, dict):
        raise ValidationError("Give it a project, a base, a task and a check_command.")
    values = {name: value for name, value in entry.items() if value is not None}
    for name, value in values.items():
        if name not in KINDS:
            raise ValidationError(f"A case has no field {ascii(name)[:60]}.")
        if not isinstance(value, KINDS[name]):
            wanted = {str: "text. Put it in quotes", list: "a list", dict: "a map of paths"}[KINDS[name]]
            raise ValidationError(f"{name} must be {wanted}.")
    case = Case(persona=persona, project_name=values.pop("project", ""), **values)
    cases.tidy(case)
    if not all(map(OBJECT_ID.fullmatch, filter(None, [case.base, case.hidden_commit]))):
        raise ValidationError("Give a commit by its whole id, as `git rev-parse` prints it.")
    return case


def _read(persona: Persona) -> list[dict[str, Any]]:
    return [cases.portable(case) for case in persona.cases.select_related("project")]


def _write(actor: audit.Actor, persona: Persona, entries: Any) -> None:
    if entries is None:
        return
    parsed = parse(persona, entries)
    persona.cases.exclude(pk__in=[case.pk for case in parsed if case.pk]).delete()
    for case in parsed:
        case.save()
    changes.announce(EVALUATIONS_TOPIC)


def _notes(persona: Persona) -> list[str]:
    names = set(persona.cases.filter(project=None).values_list("project_name", flat=True))
    return [
        f"No single project here is named {name!r}. Its cases are kept, and run once you add or choose it."
        for name in sorted(names)
    ]


SECTION = Section("cases", _read, _write, _notes, is_recipe=False)
