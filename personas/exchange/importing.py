"""Imports a set of files, all or nothing. A preview is the very same import, rolled back."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from claude_code.definitions.frontmatter import Unreadable
from claude_code.launching import tools
from common.errors import Conflict, Refusal
from core import audit
from core.api.errors import as_refusal
from personas import registry, sections
from personas.exchange import companions, files
from personas.exchange.companions import ImportedFile
from personas.models import Persona

MAX_FILES = 1000

File = tuple[str, bytes]  # a name and its content


class BadFiles(Refusal):
    code = "BAD_FILES"

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(["Nothing was imported.", *problems]), problems=problems)
        self.problems = problems


def fingerprint(outcomes: Sequence[ImportedFile]) -> str:
    return hashlib.sha256(json.dumps([(item.before, item.after) for item in outcomes]).encode()).hexdigest()


@transaction.atomic
def run(
    *, actor: audit.Actor, incoming: Sequence[File], preview: bool, shown: str = ""
) -> list[ImportedFile]:
    """Imports the files, or previews that. `shown` is the fingerprint of the preview that was agreed to."""
    if not 0 < len(incoming) <= MAX_FILES:
        raise Refusal(f"An import takes 1 to {MAX_FILES} Markdown files, and this has {len(incoming)}.")
    problems: list[str] = []
    outcomes: dict[str, ImportedFile] = {}
    accompanying = []
    for name, content in incoming:
        with _blaming(name, problems):
            if claimed := companions.claim(content):
                accompanying.append((name, *claimed))
                continue
            entry = files.read(name, content)
            if twin := outcomes.get(entry.persona_id):
                raise Unreadable(f"is the persona {entry.persona_id}, and so is {twin.file}. Rename one.")
            outcomes[entry.persona_id] = _apply(actor, name, entry)
    of_personas = list(outcomes.values())
    for name, companion, document in accompanying:
        with _blaming(name, problems):
            outcome = companion.apply(actor, name, document)
            if twin := outcomes.get(outcome.persona_id):
                raise Unreadable(f"is the {outcome.persona_id}, and so is {twin.file}. Rename one.")
            outcomes[outcome.persona_id] = outcome
    if problems:
        raise BadFiles(problems)
    for outcome in of_personas:  # now that the personas which name each other all exist
        persona = registry.get(outcome.persona_id)
        outcome.after = files.render(persona)
        outcome.notes += [note for section in sections.registered.values() for note in section.notes(persona)]
    if shown and shown != fingerprint(list(outcomes.values())):
        raise Conflict("A persona changed after the preview, so nothing was imported. Preview it again.")
    transaction.set_rollback(preview)
    return list(outcomes.values())


@contextlib.contextmanager
def _blaming(name: str, problems: list[str]) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except Unreadable as error:
        problems.append(f"{name} {error}")
    except (Refusal, ValidationError) as error:
        problems.append(f"{name}: {as_refusal(error)}")


def _apply(actor: audit.Actor, name: str, entry: files.PersonaFile) -> ImportedFile:
    note = f"imported from {name.rpartition('/')[2]}"
    Persona._meta.get_field("id").run_validators(entry.persona_id)
    existing = Persona.objects.filter(pk=entry.persona_id).first()
    outcome = ImportedFile(
        name, entry.persona_id, files.render(existing) if existing else "", notes=entry.notes
    )
    if existing is None:
        registry.create(actor=actor, persona_id=entry.persona_id, values=entry.values, note=note)
    else:
        # Only the differences, so that a governed persona's own export is no edit.
        held = registry.values_of(existing)
        if _widens_tools(existing, entry.values):
            outcome.notes.append("This export gives the persona tools that it does not have now.")
        values = {key: value for key, value in entry.values.items() if _differs(key, value, held[key])}
        registry.change(actor=actor, persona_id=entry.persona_id, values=values, note=note)
    return outcome


def _widens_tools(persona: Persona, values: dict[str, Any]) -> bool:
    """Whether an import gives a persona more tools.

    Only Commander's own format can, since it restores a persona exactly.
    """
    allowed, common = values["tools"], tools.narrowed(values["tools"], persona.tools)
    is_wider = set(allowed) != set(common or []) if allowed is not None else common is not None
    return is_wider or not set(persona.disallowed_tools) <= set(values["disallowed_tools"])


def _differs(key: str, value: Any, held: Any) -> bool:
    if value is None and key in sections.outside_recipe():
        return False
    return bool(value != held and (key not in sections.registered or value or held))
