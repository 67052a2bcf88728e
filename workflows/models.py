import uuid
from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from core import audit
from core.models import Account, Project
from landing.models import Landing
from personas import validators
from sessions_app.models import Launch, QueuedPrompt, SharedBudget
from workflows.steps import Definition, Kind, parse, validate
from worktrees.models import Worktree

if TYPE_CHECKING:
    from sessions_app.launch.context import LaunchOptions

WORKFLOWS_TOPIC = "workflows"
MAX_ROUNDS = 20
QUESTION_CARD, REVIEW_CARD = "workflow", "workflow_review"  # the key of each is its run's id


def notice_key(run_id: int) -> str:
    return f"workflow:{run_id}"


class Workflow(models.Model):
    """A list of steps that takes a task through one worktree."""

    id = models.SlugField(
        primary_key=True, max_length=64, help_text="Its name in the API and in exports. It cannot change."
    )
    name = models.CharField(max_length=100, validators=[validators.one_line])
    description = models.CharField(max_length=300, blank=True, validators=[validators.one_line])
    steps = models.JSONField(validators=[validate])
    max_rounds = models.PositiveSmallIntegerField(
        default=3,
        validators=[MaxValueValidator(MAX_ROUNDS)],
        help_text="How often a failed check or a review may send the work back, in all.",
    )
    budget_usd = models.FloatField(
        "budget in USD",
        default=20.0,
        validators=[MinValueValidator(0.01), validators.budget],
        help_text="For all the sessions of one run, unless whoever starts it gives another.",
    )
    sandbox = models.BooleanField(
        default=True, help_text="Commands run unasked, in the sandbox. If off, those that ask are denied."
    )
    needs_pull_request = models.BooleanField(
        "starts from a pull request", default=False, help_text="A run must name one, and needs no task."
    )
    enabled = models.BooleanField(default=True)
    is_builtin = models.BooleanField(default=False, editable=False)

    class Meta:
        db_table = "workflows"
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def definition(self) -> Definition:
        return Definition(self.name, parse(self.steps), self.max_rounds, self.sandbox)


class WorkflowRun(models.Model):
    """One task on its way through a workflow. It is over once it has `finished_at`."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        OVER_BUDGET = "over_budget"
        DONE = "done"
        FAILED = "failed"
        DENIED = "denied"
        INTERRUPTED = "interrupted"
        CANCELLED = "cancelled"

    class Question(models.TextChoices):
        FORK = "fork"
        APPROVAL = "approval"
        VERDICT = "verdict"
        EDITS = "edits"  # a reviewer has changed the work
        OWN_CHECK = "own_check"  # work that changes its check is about to land

    UNDER_WAY = (State.QUEUED, State.RUNNING, State.WAITING, State.OVER_BUDGET)

    workflow = models.ForeignKey(Workflow, models.SET_NULL, null=True, blank=True, related_name="runs")
    definition_data = models.JSONField(help_text="The workflow as it was at the start.")
    project = models.ForeignKey(Project, models.CASCADE, related_name="workflow_runs")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    started_by = models.CharField(max_length=150)
    account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    budget = models.ForeignKey(SharedBudget, models.PROTECT, related_name="workflow_runs")
    key = models.CharField(max_length=255, null=True, blank=True, unique=True)
    title = models.CharField(max_length=200)
    task = models.TextField(blank=True)
    closes_issue = models.PositiveIntegerField(null=True, blank=True)
    launch_options = models.JSONField(default=dict, blank=True)
    job = models.UUIDField(default=uuid.uuid4, help_text="Names its worktree, and its set-up's processes.")
    worktree = models.ForeignKey(
        Worktree, models.SET_NULL, null=True, blank=True, related_name="workflow_runs"
    )

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    detail = models.TextField(blank=True, help_text="What it waits for, or how it ended.")
    question = models.CharField(max_length=16, choices=Question, blank=True, help_text="Its card's.")
    asked_commit = models.CharField(max_length=64, blank=True, help_text="The one that the card is about.")
    paused_by = models.CharField(max_length=150, blank=True)
    is_taken_over = models.BooleanField(default=False)
    retry_from = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The step to begin next.")
    leftovers = models.JSONField(default=list, blank=True, help_text="Files that the check has made.")
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        db_table = "workflow_runs"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"run {self.pk} of {self.definition_data['name']}"

    @cached_property
    def definition(self) -> Definition:
        return Definition.of(self.definition_data)

    @property
    def options(self) -> "LaunchOptions":
        from sessions_app.launch.context import LaunchOptions  # it loads all that a launch needs

        return LaunchOptions(**self.launch_options)

    @property
    def actor(self) -> audit.Actor:
        return self.owner or self.started_by

    @property
    def owner_ids(self) -> list[int] | None:
        """Whom its cards are for. None is everyone."""
        return [self.owner_id] if self.owner_id else None

    @property
    def is_under_way(self) -> bool:
        return self.state in self.UNDER_WAY

    @property
    def cost_usd(self) -> float | None:
        """None if a model has no price."""
        costs = [attempt.cost_usd for attempt in self.attempts.all()]
        return None if None in costs else round(sum(filter(None, costs)), 6)


class Attempt(models.Model):
    """One go at one step of a run. The row is saved before the step has any effect."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        SKIPPED = "skipped"
        # These send the work back.
        FAILED_CHECK = "failed_check"
        CHANGES_REQUESTED = "changes_requested"
        BLOCKED = "blocked"  # a landing, by something that its author can fix
        # The step is done again.
        VOID = "void"
        # These end the run.
        FAILED = "failed"
        DENIED = "denied"
        INTERRUPTED = "interrupted"
        CANCELLED = "cancelled"

    run = models.ForeignKey(WorkflowRun, models.CASCADE, related_name="attempts")
    number = models.PositiveIntegerField(help_text="Its place among the run's attempts, from 1.")
    position = models.PositiveSmallIntegerField(help_text="Its step's place in the list, from 0.")
    kind = models.CharField(max_length=16, choices=Kind)
    cause = models.PositiveIntegerField(
        null=True, blank=True, help_text="The number of the attempt that sent the work back to this one."
    )
    retried_from = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The step that a person had the run go on from, just before this."
    )

    # Plain values, which outlive what they name.
    persona_id = models.CharField(max_length=64, blank=True, db_index=True)
    prompt_version = models.PositiveIntegerField(null=True, blank=True)
    session_id = models.BigIntegerField(null=True, blank=True, db_index=True)

    # What it has set going. Each is stored with its effect, so that a restarted server takes it up.
    prompt = models.ForeignKey(QueuedPrompt, models.SET_NULL, null=True, blank=True, related_name="+")
    launch = models.ForeignKey(Launch, models.SET_NULL, null=True, blank=True, related_name="+")
    landing = models.ForeignKey(Landing, models.SET_NULL, null=True, blank=True, related_name="+")
    is_launched = models.BooleanField(default=False, help_text="Its agent, check or landing has started.")
    was_taken_over = models.BooleanField(default=False)

    found_commit = models.CharField(max_length=64, blank=True, help_text="The work when it began.")
    commit = models.CharField(
        max_length=64, blank=True, help_text="The work when it ended, if that was read."
    )
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True, help_text="Empty until it ends.")
    decided_by = models.CharField(max_length=150, blank=True, help_text="If a person gave the outcome.")
    detail = models.TextField(blank=True)
    answer = models.TextField(blank=True, help_text="The agent's, or the end of the check's output.")
    comments = models.TextField(blank=True, help_text="Those of a verdict or of a person.")
    denied = models.JSONField(default=list, blank=True)
    url = models.TextField(blank=True, help_text="Of its pull request.")
    cost_usd = models.FloatField(
        null=True, blank=True, default=0.0, help_text="Null if a model has no price."
    )
    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "workflow_attempts"
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["run", "number"], name="one_attempt_a_number"),
            models.UniqueConstraint(
                fields=["run"], condition=models.Q(outcome=""), name="one_step_at_a_time"
            ),
        ]

    def __str__(self) -> str:
        return f"step {self.position + 1} of run {self.run_id}"
