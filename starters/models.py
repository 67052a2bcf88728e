import secrets
from datetime import datetime

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from automation.models import Task
from core import roles
from core.models import Project, SealedField
from personas.models import Persona
from workflows.models import Workflow, WorkflowRun

STARTERS_TOPIC = "starters"


class Starter(models.Model):
    """What starts a persona or a workflow with nobody there, as the person who made it."""

    ENTITLEMENT: str  # which that person needs

    name = models.CharField(max_length=100)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, blank=True, related_name="+")
    workflow = models.ForeignKey(Workflow, models.SET_NULL, null=True, blank=True, related_name="+")
    task = models.TextField(blank=True)
    budget_usd = models.FloatField(null=True, blank=True, help_text="For each start.")
    base = models.CharField(max_length=200, blank=True)
    # No foreign key: once its pool is deleted, work must fail, and not run outside any.
    pool_id = models.BigIntegerField(null=True, blank=True)
    permission_mode = models.CharField(max_length=32, default="acceptEdits", help_text="A persona's.")
    sandbox = models.BooleanField(default=True, help_text="A persona's commands run unasked, in the sandbox.")
    wait_in_inbox = models.BooleanField(default=False, help_text="A persona's requests are not denied.")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    enabled = models.BooleanField(default=True)
    stopped_because = models.TextField(blank=True, help_text="If Commander has switched it off.")
    created_at = models.DateTimeField(auto_now_add=True)

    starts: "models.Manager[Start]"

    class Meta:
        abstract = True
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return str(self._meta.model_name)


class Schedule(Starter):
    """Starts its work at the times of a cron expression."""

    ENTITLEMENT = roles.OPERATE

    cron = models.CharField(max_length=200)
    timezone = models.CharField(max_length=64, default="UTC")
    next_at = models.DateTimeField(null=True, blank=True, db_index=True, help_text="Null while it is off.")

    class Meta(Starter.Meta):
        db_table = "schedules"


def new_address() -> str:
    return secrets.token_hex(12)


class Trigger(Starter):
    """Starts its work when a request that proves its secret reaches its address."""

    ENTITLEMENT = roles.ADMINISTER

    address = models.CharField(max_length=32, unique=True, default=new_address)
    secret_enc = SealedField(editable=False)
    filter = models.JSONField(default=dict, blank=True)
    max_per_hour = models.PositiveIntegerField(default=10)
    wrong_secret_at = models.DateTimeField(
        null=True, blank=True, help_text="When a request last failed to prove the secret, to the minute."
    )

    class Meta(Starter.Meta):
        db_table = "triggers"


class Start(models.Model):
    """One time of a schedule, or one delivery to a trigger, and what came of it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CONFIRMING = "confirming"  # a fork's commit
        STARTED = "started"
        IGNORED = "ignored"
        SKIPPED = "skipped"
        REFUSED = "refused"
        FAILED = "failed"

    UNDECIDED = (State.WAITING, State.CONFIRMING)
    REPEATABLE = (State.REFUSED, State.FAILED)  # a redelivery of these is tried again

    schedule = models.ForeignKey(Schedule, models.CASCADE, null=True, blank=True, related_name="starts")
    trigger = models.ForeignKey(Trigger, models.CASCADE, null=True, blank=True, related_name="starts")
    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    detail = models.TextField(blank=True, help_text="What it waits for, or why it started nothing.")
    event = models.CharField(max_length=100, help_text="A schedule's is `time`, `late` or `manual`.")
    sender = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, help_text="Of the next try, while it waits.")
    task = models.ForeignKey(Task, models.SET_NULL, null=True, blank=True, related_name="+")
    run = models.ForeignKey(WorkflowRun, models.SET_NULL, null=True, blank=True, related_name="+")

    # A delivery's alone.
    digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of its body.")
    delivery_id = models.CharField(max_length=255, blank=True, db_index=True)
    repeats = models.PositiveIntegerField(default=0, help_text="How often it has been delivered again.")
    number = models.PositiveIntegerField(null=True, blank=True, help_text="Of its issue or pull request.")
    url = models.TextField(blank=True)
    payload = models.JSONField(default=dict, blank=True, help_text="Its `Event`, until it is decided.")
    labelling = models.BigIntegerField(null=True, blank=True, help_text="Gitea's id of a label's adding.")
    commit = models.CharField(max_length=64, blank=True, help_text="Its pull request's head.")
    confirmed_commit = models.CharField(max_length=64, blank=True)
    admitted_at = models.DateTimeField(null=True, blank=True, help_text="It counts towards the rate limit.")

    class Meta:
        db_table = "starts"
        ordering = ["-created_at", "-id"]
        indexes = [models.Index(fields=["trigger", "admitted_at"], name="starts_admitted")]
        constraints = [
            models.CheckConstraint(condition=Q(schedule=None) ^ Q(trigger=None), name="start_has_one_starter")
        ]

    def __str__(self) -> str:
        return self.event

    @property
    def starter(self) -> Schedule | Trigger:
        starter = self.schedule or self.trigger
        assert starter is not None
        return starter

    @staticmethod
    def working_after(moment: datetime) -> Q:
        """Matches the starts whose work had not ended by then."""
        task = Q(task__isnull=False) & (Q(task__finished_at=None) | Q(task__finished_at__gt=moment))
        run = Q(run__isnull=False) & (Q(run__finished_at=None) | Q(run__finished_at__gt=moment))
        return task | run
