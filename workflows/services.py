"""Saves and deletes workflows, and seeds those that ship with Commander."""

import json

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from common.errors import Conflict
from core import audit, changes, deletion
from personas.models import Persona
from workflows.models import WORKFLOWS_TOPIC, Workflow

EDITABLE = (
    "name",
    "description",
    "steps",
    "max_rounds",
    "budget_usd",
    "sandbox",
    "needs_pull_request",
    "enabled",
)
MAX_WORKFLOWS = 200


@transaction.atomic
def save(*, actor: audit.Actor, workflow: Workflow) -> Workflow:
    """Runs that have begun keep the definition that they began with."""
    is_new = workflow._state.adding
    workflow.full_clean(validate_unique=False)
    steps = workflow.definition.steps
    known = set(Persona.objects.values_list("pk", flat=True))
    for number, step in enumerate(steps, start=1):
        if step.persona_id and step.persona_id not in known:
            problem = f"Step {number} names the persona {step.persona_id[:64]}, which does not exist."
            raise ValidationError({"steps": problem})
    if is_new and Workflow.objects.count() >= MAX_WORKFLOWS:
        raise Conflict(f"There are {MAX_WORKFLOWS} workflows, which is the limit. Delete one first.")
    workflow.steps = [step.as_data() for step in steps]
    try:
        with transaction.atomic():
            workflow.save(force_insert=is_new)
    except IntegrityError:
        raise Conflict(f"The workflow {workflow.pk} exists. Choose another id.", code="EXISTS") from None
    audit.record(actor, "workflow.create" if is_new else "workflow.change", workflow)
    changes.announce(WORKFLOWS_TOPIC)
    return workflow


@transaction.atomic
def delete(*, actor: audit.Actor, workflow: Workflow) -> None:
    deletion.check(workflow)
    audit.record(actor, "workflow.delete", workflow)
    workflow.delete()
    changes.announce(WORKFLOWS_TOPIC)


def require_own(workflow: Workflow) -> None:
    if workflow.is_builtin:
        raise Conflict(f"{workflow} ships with Commander. Disable it instead.", code="BUILTIN")


def unrunnable() -> list[tuple[Workflow, str]]:
    """The added workflows that name a disabled or deleted persona, each with that persona's id."""
    usable = set(Persona.objects.filter(enabled=True).values_list("pk", flat=True)) | {""}
    return [
        (workflow, min(missing))
        for workflow in Workflow.objects.filter(enabled=True, is_builtin=False)
        if (missing := {step.persona_id for step in workflow.definition.steps} - usable)
    ]


def builtins() -> list[Workflow]:
    entries = json.loads((settings.FIXTURES / "workflows.factory.json").read_bytes())
    return [Workflow(is_builtin=True, **entry) for entry in entries]


def seed() -> None:
    present = set(Workflow.objects.values_list("pk", flat=True))
    if missing := [workflow for workflow in builtins() if workflow.pk not in present]:
        Workflow.objects.bulk_create(missing, ignore_conflicts=True)
