"""A session, and the conversations that it has held."""

import uuid

from django.conf import settings
from django.db import models

from core.models import Account, Project
from personas.models import Persona
from sessions_app.models.launches import AGENT_MODES, Launch, LaunchMode
from sessions_app.models.spending import SharedBudget
from usage.attribution import Payer, path_of

SESSIONS_TOPIC = "sessions"


class Session(models.Model):
    """A terminal that can be launched, stopped and launched again. Its conversations outlive it."""

    class Status(models.TextChoices):
        NEW = "new"
        RUNNING = "running"
        STOPPED = "stopped"
        PARKED = "parked"

    class Activity(models.TextChoices):
        STARTING = "starting"
        WORKING = "working"
        WAITING = "waiting"
        IDLE = "idle"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sessions")
    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, blank=True, related_name="sessions")
    account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    title = models.CharField(max_length=200, blank=True)
    env_name = models.CharField(max_length=100, blank=True)
    context_file = models.CharField(max_length=1024, blank=True)
    model_override = models.CharField(max_length=200, blank=True)
    cc_config = models.JSONField(default=dict, blank=True, help_text="The session's layer of settings.")
    provider_override = models.CharField(max_length=100, blank=True)
    budget_usd = models.FloatField(null=True, blank=True, help_text="It pauses once it has spent this.")
    shared_budget = models.ForeignKey(SharedBudget, models.PROTECT, null=True, blank=True, related_name="+")
    polling = models.BooleanField(null=True, blank=True, help_text="Null leaves it to the next launch.")
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)
    # Chosen ahead of time, so that a preview is the very command that will run.
    next_launch_id = models.UUIDField(default=uuid.uuid4, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    parent = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="children", help_text="It started this."
    )
    ancestor_ids = models.JSONField(
        default=list,
        db_default=[],
        blank=True,
        help_text="It draws on their caps, whoever is deleted between.",
    )
    ceiling = models.JSONField(
        null=True, blank=True, help_text="A child's: what its parent might do. See launch/confinement.py."
    )
    gives_verdict = models.BooleanField(default=False, db_default=False, help_text="It has the verdict tool.")
    is_evaluation = models.BooleanField(
        default=False, db_default=False, help_text="An evaluation's run, which only its report shows."
    )

    pinned = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    archived_at = models.DateTimeField(null=True, blank=True)
    dismissed_at = models.DateTimeField(null=True, blank=True)
    interrupted = models.BooleanField(default=False, help_text="It was running, and nobody stopped it.")

    status = models.CharField(max_length=16, choices=Status, default=Status.NEW, db_index=True)
    activity = models.CharField(max_length=16, choices=Activity, blank=True)
    waiting_for = models.CharField(max_length=200, blank=True)
    activity_since = models.DateTimeField(null=True, blank=True)
    model = models.CharField(max_length=200, blank=True, help_text="The one that last answered.")

    last_turn = models.OneToOneField("Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    # Either pauses the queue. See queue/pausing.py.
    paused_by = models.CharField(max_length=150, blank=True)
    paused_after = models.OneToOneField("Turn", models.SET_NULL, null=True, blank=True, related_name="+")

    # What the conversation began with, which a resume keeps. See launch/recipe.py.
    persona_snapshot = models.JSONField(null=True, blank=True)
    persona_prompt = models.TextField(blank=True)
    config_snapshot = models.JSONField(null=True, blank=True)

    # The latest launch that got as far as starting its program, and the account that it ran on.
    launch = models.OneToOneField(Launch, models.SET_NULL, null=True, blank=True, related_name="+")
    resolved_account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        db_table = "sessions"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    @classmethod
    def in_use(cls) -> models.QuerySet["Session"]:
        """The sessions that run, or whose launch is being prepared."""
        preparing = Launch.objects.filter(Launch.UNSTARTED).values("session")
        return cls.objects.filter(models.Q(status=cls.Status.RUNNING) | models.Q(pk__in=preparing))

    @property
    def is_running(self) -> bool:
        return self.status == self.Status.RUNNING

    def is_preparing(self) -> bool:
        """Whether a launch is being prepared. Until it starts, `status` and `launch` are as they were."""
        return self.launches.filter(Launch.UNSTARTED).exists()

    @property
    def payer(self) -> Payer:
        """All that its spending counts towards."""
        return Payer(
            self.pk, self.owner_id, self.project_id, self.shared_budget_id, path_of(self.ancestor_ids)
        )

    @property
    def is_queue_paused(self) -> bool:
        return bool(self.paused_by or self.paused_after_id)

    @property
    def last_launch(self) -> Launch:
        """The latest launch, or a blank one if the session has had none."""
        return self.launch or Launch()

    @property
    def host_id(self) -> int | None:
        """Where it last ran, or else where its project is."""
        return self.launch.host_id if self.launch else self.project.host_id

    @property
    def is_shell(self) -> bool:
        return self.last_launch.mode == LaunchMode.SHELL

    @property
    def is_attached(self) -> bool:
        return self.last_launch.mode == LaunchMode.ATTACH

    def last_agent_launch(self) -> Launch | None:
        """The launch whose options a resume repeats. A shell or an attachment since does not count."""
        started = Launch.objects.filter(
            session_id=self.pk or 0, mode__in=AGENT_MODES, started_at__isnull=False
        )
        return started.last()


class ConversationSpan(models.Model):
    """From when a session held a conversation. It did so until the session's next span began.

    A purge goes by these rows to find a conversation's prompts, cards and audit entries.
    """

    # Plain values, because the audit log outlives the session.
    session_id = models.BigIntegerField(db_index=True)
    claude_session_id = models.CharField(max_length=36, db_index=True)
    since = models.DateTimeField()

    class Meta:
        db_table = "conversation_spans"
        ordering = ["since", "id"]

    def __str__(self) -> str:
        return f"{self.claude_session_id} in session {self.session_id}"
