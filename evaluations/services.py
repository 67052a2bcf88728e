"""Starts, cancels and deletes an evaluation, and makes its winner the persona's next version."""

import dataclasses
import uuid

from django.db import transaction
from django.db.models import QuerySet

from automation.budgets import shared
from common.errors import Conflict, Forbidden, Refusal
from core import audit, changes, deletion, transactions
from core.models import Account, Pool, Project
from evaluations import estimates, verdicts
from evaluations.definitions import Definition
from evaluations.models import EVALUATIONS_TOPIC, Evaluation, Trial
from evaluations.plans import Plan
from evaluations.running import records
from personas import layers, registry
from personas.models import Persona
from personas.recipe import Role
from worktrees.models import Checkout

State = Evaluation.State


@transactions.atomic
def start(*, plan: Plan, budget_usd: float, key: uuid.UUID | None = None) -> Evaluation:
    """Only writes rows. The same `key` gives the same evaluation again."""
    if not budget_usd > 0:
        raise Refusal("An evaluation needs a budget above 0 US dollars.")
    registry.get(plan.persona.pk, lock=True)
    if key and (earlier := Evaluation.objects.filter(key=key).first()):
        return earlier
    role, own_layer = dataclasses.asdict(Role.of(plan.persona)), layers.stored(plan.persona).config
    evaluation = Evaluation.objects.create(
        persona=plan.persona,
        definition_data=Definition(plan.variants, plan.cases, role, {"persona": own_layer}).stored,
        summary=" against ".join(variant.label for variant in plan.variants)[:300],
        repeats=plan.repeats,
        budget=shared.create(name=f"Evaluation of {plan.persona.pk}", usd=budget_usd),
        estimate_usd=estimates.of(plan).cost_usd,
        owner=plan.owner,
        has_owner=plan.owner is not None,
        started_by=audit.name_of(plan.actor),
        account=plan.account,
        pool=plan.pool,
        key=key,
    )
    Trial.objects.bulk_create(
        Trial(
            evaluation=evaluation,
            case_index=run.case,
            variant_index=run.variant,
            repeat=run.repeat,
            project_id=plan.cases[run.case].project_id,
        )
        for run in in_turn(len(plan.variants), len(plan.cases), plan.repeats)
    )
    audit.record(plan.actor, "evaluation.start", evaluation, runs=plan.runs, budget_usd=budget_usd)
    changes.announce(EVALUATIONS_TOPIC)
    return evaluation


def in_turn(variants: int, cases: int, repeats: int) -> list[verdicts.Run]:
    """Twins run side by side and take turns at going first, so drift and an early end hit all alike."""
    return [
        verdicts.Run((case + repeat + place) % variants, case, repeat)
        for repeat in range(repeats)
        for case in range(cases)
        for place in range(variants)
    ]


def cancel(*, actor: audit.Actor, evaluation: Evaluation) -> None:
    if records.end_early(evaluation, State.CANCELLED, f"{audit.name_of(actor)} cancelled it."):
        audit.record(actor, "evaluation.cancel", evaluation)


@transaction.atomic
def delete(*, actor: audit.Actor, evaluation: Evaluation) -> None:
    deletion.check(evaluation)
    audit.record(actor, "evaluation.delete", evaluation)
    evaluation.delete()
    changes.announce(EVALUATIONS_TOPIC)


def adoptable(evaluation: Evaluation) -> list[int]:
    """The winner. With none, each variant that did better than the first."""
    if evaluation.winner is not None:
        return [evaluation.winner]
    return [one["variant"] for one in evaluation.comparisons if one["verdict"] == verdicts.BETTER]


def require_adoptable(evaluation: Evaluation, persona: Persona, index: int) -> None:
    if evaluation.adopted_version:
        raise Conflict(f"This has already become v{evaluation.adopted_version}.", code="ALREADY_ADOPTED")
    if index not in adoptable(evaluation):
        raise Conflict("Only a variant that the evaluation found better can be adopted.", code="NO_WINNER")
    variant, then = evaluation.definition.variants[index], evaluation.definition.role
    if (variant.prompt, variant.model) == (persona.current_prompt, persona.model):
        raise Conflict(f"{variant.label} is what {persona} already has.", code="ALREADY_LIVE")
    if persona.is_governed:
        raise Forbidden(
            f"{persona} is governed, so its prompt and model can be changed only at its source.",
            code="GOVERNED",
        )
    if persona.recipe_changed_at.isoformat() != then["recipe_changed_at"]:
        raise Conflict(
            f"{persona} has changed since this evaluation began at v{then['prompt_version']}, and adopting "
            f"{variant.label} could undo that. Evaluate it against the persona as it is now.",
            code="STALE",
        )


@transaction.atomic
def adopt(*, actor: audit.Actor, evaluation: Evaluation, index: int | None = None) -> Persona:
    persona = registry.get(evaluation.persona_id, lock=True)
    evaluation.refresh_from_db()
    if index is None:
        index = -1 if evaluation.winner is None else evaluation.winner
    require_adoptable(evaluation, persona, index)
    variants = evaluation.definition.variants
    beaten = variants[:1] if evaluation.winner is None else [*variants[:index], *variants[index + 1 :]]
    losers = ", ".join(variant.label for variant in beaten)
    persona = registry.change(
        actor=actor,
        persona_id=persona.pk,
        values={registry.PROMPT: variants[index].prompt, "model": variants[index].model},
        note=f"{evaluation}: {variants[index].label} did better than {losers}",
        adds_version=True,
    )
    evaluation.adopted_version = persona.prompt_version
    evaluation.save(update_fields=["adopted_version"])
    audit.record(actor, "evaluation.adopt", evaluation, prompt_version=persona.prompt_version)
    changes.announce(EVALUATIONS_TOPIC)
    return persona


def _require_none(evaluations: QuerySet[Evaluation]) -> None:
    if running := evaluations.filter(finished_at=None).first():
        raise Conflict(f"{running} is under way. Cancel it first, in admin.", code="IN_USE")


def require_ended(evaluation: Evaluation) -> None:
    _require_none(Evaluation.objects.filter(pk=evaluation.pk))


def release_persona(persona: Persona) -> None:
    _require_none(persona.evaluations.all())


def release_account(account: Account) -> None:
    _require_none(Evaluation.objects.filter(account=account))


def release_pool(pool: Pool) -> None:
    _require_none(Evaluation.objects.filter(pool=pool))


def release_project(project: Project) -> None:
    _require_none(Evaluation.objects.filter(trials__project=project))
    if Checkout.objects.filter(project=project).exists():
        raise Conflict(f"An evaluation's checkout of {project} is still being removed.", code="IN_USE")


def stop_restored() -> None:
    """For a restored database. The original may still run these, in those same checkouts."""
    for evaluation in Evaluation.objects.filter(finished_at=None):
        records.end_early(evaluation, State.CANCELLED, "It was under way when the backup was made.")
    Checkout.objects.all().delete()
