"""A workflow as Markdown with frontmatter, which travels with the personas' files."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from claude_code.definitions.frontmatter import MarkdownFile, Unreadable
from core import audit
from personas import catalogues
from personas.exchange import companions, files
from personas.exchange.companions import ImportedFile
from personas.models import Persona
from workflows import services
from workflows.models import Workflow

FORMAT_KEY = "commander_workflow"
FORMAT = 1
IN_FRONTMATTER = [name for name in services.EDITABLE if name != "description"]
TYPE_NAMES = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


def render(workflow: Workflow) -> str:
    values = {name: getattr(workflow, name) for name in IN_FRONTMATTER}
    values["steps"] = [step.as_data() for step in workflow.definition.steps]  # PostgreSQL reorders their keys
    values["budget_usd"] = float(workflow.budget_usd)
    return files.with_frontmatter({FORMAT_KEY: FORMAT, "id": workflow.pk, **values}, workflow.description)


def files_of(workflows: Iterable[Workflow]) -> dict[str, str]:
    return {f"workflows/{workflow.pk}.md": render(workflow) for workflow in workflows}


def personas_of(workflows: Iterable[Workflow]) -> list[Persona]:
    named = {step.persona_id for workflow in workflows for step in workflow.definition.steps}
    return list(Persona.objects.filter(pk__in=named))


def _own_files() -> dict[str, str]:
    """Every Commander has the shipped workflows, so only those that were edited are exported with all."""
    shipped = files_of(services.builtins())
    return {
        name: text for name, text in files_of(Workflow.objects.all()).items() if shipped.get(name) != text
    }


def _apply(actor: audit.Actor, name: str, document: MarkdownFile) -> ImportedFile:
    fields, blank = dict(document.fields), Workflow()
    if (version := fields.pop(FORMAT_KEY)) != FORMAT:
        raise Unreadable(f"is in format {version}, and this Commander reads format {FORMAT}. Upgrade it.")
    workflow_id = str(fields.pop("id", None) or catalogues.slug_of(PurePath(name).stem))
    if unknown := sorted(map(str, fields.keys() - set(IN_FRONTMATTER))):
        raise Unreadable(f"has the field {', '.join(unknown)}, which a workflow here does not have.")
    Workflow._meta.get_field("id").run_validators(workflow_id)
    existing = Workflow.objects.filter(pk=workflow_id).first()
    before, workflow = render(existing) if existing else "", existing or Workflow(pk=workflow_id)
    for field in IN_FRONTMATTER:
        setattr(workflow, field, _typed(field, fields.get(field), getattr(blank, field)))
    workflow.description = " ".join(document.body.split())
    workflow.full_clean(validate_unique=False)
    if render(workflow) != before:
        services.save(actor=actor, workflow=workflow)
    return ImportedFile(name, f"workflow {workflow_id}", before, render(workflow))


def _typed(name: str, value: Any, default: Any) -> Any:
    if value is None or name == "steps":
        return default if value is None else value
    wanted = type(default)
    if type(value) is int and wanted in (str, float) and abs(value) < 10**15:
        return wanted(value)
    if type(value) is not wanted:
        raise Unreadable(f"has a {name} that is not {TYPE_NAMES[wanted]}.")
    return value


COMPANION = companions.Companion(FORMAT_KEY, _own_files, _apply)
