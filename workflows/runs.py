"""Starts a workflow's run. `engine` then takes it through its steps."""

import dataclasses

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from automation.budgets import shared
from common.errors import Conflict, Refusal
from core import accounts, audit, changes
from core.models import Account, Pool, Project
from personas.models import Persona
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import SharedBudget
from sessions_app.queue import prompt_queue
from workflows.models import WORKFLOWS_TOPIC, Workflow, WorkflowRun
from workflows.steps import Definition

MAX_UNFINISHED = 1000
MAX_TASK_BYTES = 128 * 1024  # half of a prompt, which also holds the persona's brief and what came before
KEPT_OPTIONS = ("base", "branch", "pull_request", "pool_id", "confirm", "sandbox", "permission_mode")


def start(
    *,
    actor: audit.Actor,
    workflow: Workflow,
    project: Project,
    task: str,
    title: str = "",
    budget_usd: float | None = None,
    shared_budget: SharedBudget | None = None,
    options: LaunchOptions | None = None,
    account: Account | None = None,
    key: str = "",
    closes_issue: int | None = None,
) -> WorkflowRun:
    """Queues a run for the actor, and writes only rows. A `key` that was used before gives that run again."""
    if key and (earlier := WorkflowRun.objects.filter(key=key).first()):
        return earlier
    options, definition = options or LaunchOptions(), workflow.definition
    _check(workflow, task, options)
    require_check_command(definition, project)
    if account:
        accounts.require_usable(account, actor)
    options = _with_pool(options, _personas(definition))
    named = f"Pull request #{options.pull_request}" if workflow.needs_pull_request else ""
    run = WorkflowRun(
        workflow=workflow,
        definition_data=definition.as_data(),
        project=project,
        owner=actor if isinstance(actor, User) else None,
        started_by=audit.name_of(actor),
        account=account,
        key=key or None,
        title=" ".join((title or named or prompt_queue.label_of(task)).split())[:200],
        task=task,
        closes_issue=closes_issue,
        launch_options={
            name: value for name in KEPT_OPTIONS if (value := getattr(options, name)) is not None
        },
    )
    try:
        with transaction.atomic():
            usd = workflow.budget_usd if budget_usd is None else budget_usd
            run.budget = shared_budget or shared.create(name=workflow.name, usd=usd)
            run.save()
            if shared_budget is None:
                run.budget.name = f"{workflow.name}, run {run.pk}"
                run.budget.save(update_fields=["name"])
            audit.record(actor, "workflow_run.start", run, project=project.path, budget_usd=run.budget.usd)
            changes.announce(WORKFLOWS_TOPIC)
    except IntegrityError:
        if key and (rival := WorkflowRun.objects.filter(key=key).first()):
            return rival
        raise
    return run


def _check(workflow: Workflow, task: str, options: LaunchOptions) -> None:
    if not workflow.enabled:
        raise Conflict(f"The workflow {workflow} is disabled. Ask an admin.", code="WORKFLOW_DISABLED")
    if workflow.needs_pull_request and not options.pull_request:
        raise ValidationError({"pull_request": f"{workflow} starts from a pull request. Give its number."})
    if options.pull_request and options.branch:
        raise Refusal("A pull request brings its own branch. Leave branch or pull_request out.")
    if (size := len(task.encode())) > MAX_TASK_BYTES:
        raise Refusal(
            f"The task has {size} bytes, and the limit is {MAX_TASK_BYTES}. Put the rest in a file.",
            code="PROMPT_TOO_LARGE",
        )
    if not (task or workflow.needs_pull_request):
        raise ValidationError({"task": "Say what is to be done."})
    if task:
        prompt_queue.check_text(task)
    if WorkflowRun.objects.filter(finished_at=None).count() >= MAX_UNFINISHED:
        raise Conflict(
            f"{MAX_UNFINISHED:,} workflow runs are unfinished, which is the limit. Try later.",
            code="QUEUE_FULL",
        )


def require_check_command(definition: Definition, project: Project) -> None:
    if definition.lands_on_its_check and not project.check_command.strip():
        raise Conflict(
            f"{definition.name} lands only checked work, and {project} has no check command. "
            "Set one on the Projects page.",
            code="NO_CHECK",
        )


def _personas(definition: Definition) -> list[Persona]:
    wanted = {step.persona_id for step in definition.steps} - {""}
    found = Persona.objects.filter(pk__in=wanted, enabled=True).in_bulk()
    if missing := sorted(wanted - found.keys()):
        raise Conflict(
            f"{definition.name} needs the persona {missing[0]}, which is disabled or deleted. Ask an admin.",
            code="PERSONA_DISABLED",
        )
    return list(found.values())


def _with_pool(options: LaunchOptions, personas: list[Persona]) -> LaunchOptions:
    """The steps share a worktree, so one persona that needs a pool takes them all there."""
    if options.pool_id:
        if not Pool.objects.filter(pk=options.pool_id).exists():
            raise ValidationError({"pool_id": f"There is no pool {options.pool_id}."})
        return options
    for persona in personas:
        if persona.requires_pool:
            pool_ids = list(Pool.objects.values_list("pk", flat=True)[:2])
            if len(pool_ids) != 1:
                advice = "Choose one." if pool_ids else "Ask an admin to add one."
                raise Conflict(f"The persona {persona} runs only in a pool. {advice}", code="POOL_REQUIRED")
            return dataclasses.replace(options, pool_id=pool_ids[0])
    return options
