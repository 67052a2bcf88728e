"""Cases, evaluations and their runs."""

import dataclasses
import functools

from django.conf import settings
from django.db import models
from django.utils import timezone

from core import audit
from core.models import Account, Pool, Project
from evaluations.definitions import CaseCopy, Definition, Variant
from personas import validators
from personas.models import Persona
from sessions_app.models import SharedBudget
from worktrees.models import Checkout

EVALUATIONS_TOPIC = "evaluations"


class Case(models.Model):
    """A task at one commit of a project, with a command that tells whether it was done."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="cases")
    name = models.CharField(
        max_length=100, blank=True, validators=[validators.one_line], help_text="Else, how the task starts."
    )
    project = models.ForeignKey(Project, models.SET_NULL, null=True, blank=True, related_name="+")
    project_name = models.CharField(
        max_length=200, blank=True, validators=[validators.one_line], help_text="It finds a missing project."
    )
    base = models.CharField(
        "commit",
        max_length=200,
        validators=[validators.one_line],
        help_text="Where the agent starts. A branch or a tag is saved as the commit that it is at now.",
    )
    task = models.TextField(validators=[validators.storable])
    check_command = models.TextField(
        validators=[validators.storable], help_text="It runs once the agent has stopped. Exit code 0 passes."
    )
    hidden_commit = models.CharField(
        "from the commit", max_length=200, blank=True, validators=[validators.one_line]
    )
    hidden_paths = models.JSONField(default=list, blank=True, help_text="Files of `hidden_commit`.")
    hidden_files = models.JSONField(default=dict, blank=True, help_text="More files: each path's text.")

    class Meta:
        db_table = "persona_cases"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["persona", "name"],
                name="one_case_a_name",
                violation_error_message="The persona already has a case of this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def portable_project(self) -> str:
        return self.project.name if self.project else self.project_name

    def copy(self) -> CaseCopy:
        values = {entry.name: getattr(self, entry.name) for entry in dataclasses.fields(CaseCopy)}
        return dataclasses.replace(CaseCopy(**values), project_name=self.portable_project)


class Evaluation(models.Model):
    """A comparison of variants of a persona, each run on the same cases."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        OVER_BUDGET = "over_budget"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Verdict(models.TextChoices):
        BETTER = "better"
        WORSE = "worse"
        NOT_ENOUGH_EVIDENCE = "not_enough_evidence"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="evaluations")
    definition_data = models.JSONField()
    summary = models.CharField(max_length=300, help_text="The variants' labels.")
    repeats = models.PositiveSmallIntegerField()
    budget = models.ForeignKey(SharedBudget, models.PROTECT, related_name="+")
    estimate_usd = models.FloatField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    has_owner = models.BooleanField(help_text="False for one from the command line.")
    started_by = models.CharField(max_length=150)
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="+")
    pool = models.ForeignKey(Pool, models.SET_NULL, null=True, related_name="+")
    key = models.UUIDField(null=True, unique=True, help_text="Of the form that started it.")

    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    detail = models.TextField(blank=True, help_text="What it waits for, or why it ended early.")
    failures_in_a_row = models.PositiveSmallIntegerField(default=0, help_text="Of the model's API.")
    not_before = models.DateTimeField(null=True, help_text="No run starts until then.")
    verdict = models.CharField(max_length=24, choices=Verdict, blank=True)
    comparisons = models.JSONField(default=list, help_text="Of each later variant with the first.")
    winner = models.PositiveSmallIntegerField(null=True, help_text="The variant that beat all the others.")
    adopted_version = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        db_table = "evaluations"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Evaluation {self.pk}"

    @functools.cached_property
    def definition(self) -> Definition:
        return Definition.read(self.definition_data)

    @property
    def actor(self) -> audit.Actor:
        return self.owner or self.started_by


class Trial(models.Model):
    """One run of one variant on one case. A try that is lost goes back to the queue, in this same row."""

    class State(models.TextChoices):
        QUEUED = "queued"
        PREPARING = "preparing"
        WORKING = "working"
        CHECKING = "checking"
        PASSED = "passed"
        FAILED = "failed"
        LEFT_OUT = "left_out", "Left out"

    UNDER_WAY = (State.PREPARING, State.WORKING, State.CHECKING)
    UNFINISHED = (State.QUEUED, *UNDER_WAY)
    COUNTED = (State.PASSED, State.FAILED)
    PUT_BACK = "Changed by the agent, and put back before the check: "

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="trials")
    case_index = models.PositiveSmallIntegerField()
    variant_index = models.PositiveSmallIntegerField()
    repeat = models.PositiveSmallIntegerField()
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    checkout = models.OneToOneField(Checkout, models.SET_NULL, null=True, related_name="+")
    lost_tries = models.PositiveSmallIntegerField(default=0)
    ran_out_of_time = models.BooleanField(default=False)
    edited_check = models.BooleanField(default=False, help_text="The agent changed one of its scripts.")
    # Plain values, since the report outlives the session.
    session_id = models.BigIntegerField(null=True, db_index=True)
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)

    detail = models.TextField(blank=True)
    denied = models.JSONField(default=list)
    patch = models.TextField(blank=True)
    output = models.TextField(blank=True, help_text="The end of what the check printed.")
    cost_usd = models.FloatField(null=True, help_text="Null if a model has no price.")
    seconds = models.FloatField(null=True, help_text="The agent's, without the set-up and the check.")

    class Meta:
        db_table = "evaluation_trials"
        ordering = ["id"]  # the order in which they run
        constraints = [
            models.UniqueConstraint(
                fields=["evaluation", "case_index", "variant_index", "repeat"], name="one_row_a_trial"
            )
        ]

    def __str__(self) -> str:
        return f"run {self.pk} of evaluation {self.evaluation_id}"

    @property
    def put_back_note(self) -> str:
        """The line of `detail` that names the tests and scripts that were put back, if any were."""
        return self.detail.partition("\n")[0] if self.detail.startswith(self.PUT_BACK) else ""

    @property
    def case(self) -> CaseCopy:
        return self.evaluation.definition.cases[self.case_index]

    @property
    def variant(self) -> Variant:
        return self.evaluation.definition.variants[self.variant_index]
