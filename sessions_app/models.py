import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from claude_code.config_folder import status as status_file
from core.models import Account, Project
from personas.models import Persona

SESSIONS_TOPIC = "sessions"
PROMPTS_TOPIC = "prompts"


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
    polling = models.BooleanField(null=True, blank=True, help_text="Null leaves it to the next launch.")
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)
    # Chosen ahead of time, so that a preview is the very command that will run.
    next_launch_id = models.UUIDField(default=uuid.uuid4, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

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

    # What the conversation began with, which a resume keeps. See launch/recipe.py.
    persona_snapshot = models.JSONField(null=True, blank=True)
    persona_prompt = models.TextField(blank=True)
    config_snapshot = models.JSONField(null=True, blank=True)

    # The latest launch.
    launch_id = models.UUIDField(null=True, blank=True, unique=True)
    mode = models.CharField(max_length=16, blank=True)
    options = models.JSONField(default=dict, blank=True)
    daemon_short = models.CharField(max_length=64, blank=True, help_text="The worker that it attached to.")
    resolved_account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    config_dir = models.TextField(blank=True)
    cwd = models.TextField(blank=True)
    command = models.TextField(blank=True)
    warnings = models.JSONField(default=list, blank=True)
    receipt = models.JSONField(default=dict, blank=True)
    undo = models.JSONField(default=list, blank=True)
    pid = models.IntegerField(null=True, blank=True)
    holder_pid = models.IntegerField(null=True, blank=True)
    launched_at = models.DateTimeField(null=True, blank=True)
    stopped_at = models.DateTimeField(null=True, blank=True)
    exit_code = models.IntegerField(null=True, blank=True)
    exit_message = models.TextField(blank=True)

    class Meta:
        db_table = "sessions"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_running(self) -> bool:
        return self.status == self.Status.RUNNING

    @property
    def is_shell(self) -> bool:
        return self.mode == "shell"

    @property
    def is_attached(self) -> bool:
        return self.mode == "attach"

    @property
    def can_pause(self) -> bool:
        """Only a launch with a cap has the hooks for one, since they cost time on every tool call."""
        return bool(self.receipt.get("can_pause"))

    def cli_status(self) -> status_file.Status | None:
        """What the latest launch's CLI says that it is doing."""
        if self.pid is None or self.launched_at is None:
            return None
        return status_file.find_status(Path(self.config_dir), self.pid, since=self.launched_at.timestamp())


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


class QueuedPrompt(models.Model):
    """Text on its way to an agent: typed at most once for each attempt, and never lost in silence."""

    class Kind(models.TextChoices):
        BOOT = "boot"
        MESSAGE = "message"
        COMMAND = "command"

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"
        CONFIRMED = "confirmed"
        UNKNOWN = "unknown"

    UNSENT = (State.QUEUED, State.SENDING)

    session = models.ForeignKey(Session, models.CASCADE, related_name="prompts")
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.MESSAGE)
    label = models.CharField(max_length=200)
    text = models.TextField()
    position = models.IntegerField(default=0, help_text="Lower goes first, and then older.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    detail = models.CharField(max_length=300, blank=True)
    attempt = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "session_prompts"
        ordering = ["position", "id"]
        indexes = [models.Index(fields=["session", "state"])]

    def __str__(self) -> str:
        return self.label

    @property
    def is_command(self) -> bool:
        return self.kind == self.Kind.COMMAND

    @property
    def typing_key(self) -> str:
        """The holder types each key once."""
        return f"{self.pk}:{self.attempt}"
