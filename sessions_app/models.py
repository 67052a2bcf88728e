import hashlib
import textwrap
import uuid
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from claude_code.transcript.failures import Cause
from core.models import Account, Project
from personas.models import Persona

SESSIONS_TOPIC = "sessions"
PROMPTS_TOPIC = "prompts"
EDIT_HOLD = timedelta(seconds=60)


class LaunchMode(models.TextChoices):
    """What a launch runs: a new conversation, one of five ways to go on with an earlier one, or a shell."""

    NEW = "new"
    FULL = "full"
    COMPACT = "compact"
    BRIEF = "brief"
    ATTACH = "attach"
    FORK = "fork"
    SHELL = "shell"

    @property
    def is_resume(self) -> bool:
        return self not in (LaunchMode.NEW, LaunchMode.SHELL)

    @property
    def is_in_place(self) -> bool:
        """Whether it starts an agent that writes to the earlier conversation's own transcript."""
        return self in (LaunchMode.FULL, LaunchMode.COMPACT)

    @property
    def has_boot_prompt(self) -> bool:
        return self in (LaunchMode.NEW, LaunchMode.BRIEF)

    @property
    def starts_agent(self) -> bool:
        """Whether Commander's flags and settings apply. An attached agent keeps the ones that it has."""
        return self not in (LaunchMode.SHELL, LaunchMode.ATTACH)


AGENT_MODES = [mode for mode in LaunchMode if mode.starts_agent]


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

    last_turn = models.OneToOneField("Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    # Either pauses the queue. See queue/pausing.py.
    paused_by = models.CharField(max_length=150, blank=True)
    paused_after = models.OneToOneField("Turn", models.SET_NULL, null=True, blank=True, related_name="+")

    # What the conversation began with, which a resume keeps. See launch/recipe.py.
    persona_snapshot = models.JSONField(null=True, blank=True)
    persona_prompt = models.TextField(blank=True)
    config_snapshot = models.JSONField(null=True, blank=True)

    # The latest launch that got as far as starting its program, and the account that it ran on.
    launch = models.OneToOneField("Launch", models.SET_NULL, null=True, blank=True, related_name="+")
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
    def is_queue_paused(self) -> bool:
        return bool(self.paused_by or self.paused_after_id)

    @property
    def last_launch(self) -> "Launch":
        """The latest launch, or a blank one if the session has had none."""
        return self.launch or Launch()

    @property
    def is_shell(self) -> bool:
        return self.last_launch.mode == LaunchMode.SHELL

    @property
    def is_attached(self) -> bool:
        return self.last_launch.mode == LaunchMode.ATTACH

    def last_agent_launch(self) -> "Launch | None":
        """The launch whose options a resume repeats. A shell or an attachment since does not count."""
        started = Launch.objects.filter(
            session_id=self.pk or 0, mode__in=AGENT_MODES, started_at__isnull=False
        )
        return started.last()


class Launch(models.Model):
    """One run of a session's program, from its preparation to its end."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        RUNNING = "running"
        ENDED = "ended"

    # A launch is also preparing for a moment after it is recorded as started, until the node gives its pid.
    UNSTARTED = models.Q(state="preparing", started_at=None)

    id = models.UUIDField(primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="launches")
    state = models.CharField(max_length=16, choices=State, default=State.PREPARING, db_index=True)
    is_reachable = models.BooleanField(default=True, help_text="False while its terminal does not answer.")
    mode = models.CharField(max_length=16, choices=LaunchMode)
    created_at = models.DateTimeField(default=timezone.now)

    # What was asked for, which a resume repeats.
    asked_permission_mode = models.CharField(
        max_length=32, blank=True, help_text="Blank left it to settings."
    )
    dangerous = models.BooleanField(default=False)
    sandbox = models.BooleanField(default=False)
    sandbox_auto_allow = models.BooleanField(default=False, help_text="Sandboxed commands ask nobody.")
    task = models.TextField(blank=True, help_text="The boot prompt's. It passes to the next launch.")

    # What it started with.
    conversation_id = models.CharField(max_length=36, blank=True, db_index=True)
    forked_from = models.CharField(max_length=36, blank=True, help_text="The conversation that it copied.")
    daemon_short = models.CharField(max_length=64, blank=True, help_text="The worker that it attached to.")
    permission_mode = models.CharField(max_length=32, blank=True)
    can_pause = models.BooleanField(default=False, help_text="It has the hooks of a spend cap.")
    hook_token_hash = models.CharField(max_length=64, blank=True)
    config_dir = models.TextField(blank=True)
    cwd = models.TextField(blank=True)
    command = models.TextField(blank=True)
    warnings = models.JSONField(default=list, blank=True)
    receipt = models.JSONField(
        default=dict, blank=True, help_text="Shown to people. Nothing is decided by it."
    )
    undo = models.JSONField(default=list, blank=True)
    pid = models.IntegerField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)

    # What the agent was last seen with. Each is blank until then, but a resume keeps the folder.
    current_permission_mode = models.CharField(max_length=32, blank=True)
    current_cwd = models.TextField(blank=True)
    typed_prompt = models.ForeignKey(
        "QueuedPrompt",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The last one that was typed, until its turn ends.",
    )

    ended_at = models.DateTimeField(null=True, blank=True)
    exit_code = models.IntegerField(null=True, blank=True)
    exit_message = models.TextField(blank=True, help_text="Kept until the session's next launch.")

    class Meta:
        db_table = "launches"
        ordering = ["created_at"]
        verbose_name_plural = "launches"
        constraints = [
            models.UniqueConstraint(
                fields=["session"], condition=~models.Q(state="ended"), name="one_live_launch_a_session"
            )
        ]

    def __str__(self) -> str:
        return str(self.pk)

    @staticmethod
    def hash_of(hook_token: str) -> str:
        return hashlib.sha256(hook_token.encode(errors="replace")).hexdigest()

    @property
    def latest_permission_mode(self) -> str:
        return self.current_permission_mode or self.permission_mode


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
        GO_ON = "go_on"  # Commander's own, which takes up a turn that was cut short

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
    held_at = models.DateTimeField(null=True, blank=True, help_text="When an open editor last held it.")
    continues = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="continuations",
        help_text="The prompt whose turn it takes up.",
    )

    class Meta:
        db_table = "session_prompts"
        ordering = ["position", "id"]
        indexes = [models.Index(fields=["session", "state"])]

    def __str__(self) -> str:
        return self.label

    @property
    def is_command(self) -> bool:
        return self.kind == self.Kind.COMMAND

    def is_being_edited(self) -> bool:
        return self.held_at is not None and abs(timezone.now() - self.held_at) < EDIT_HOLD

    @property
    def typing_key(self) -> str:
        """The holder types each key once."""
        return f"{self.pk}:{self.attempt}"


class Turn(models.Model):
    """All that an agent and its sub-agents did for one prompt. It is written once, when it has ended."""

    class Outcome(models.TextChoices):
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns")
    launch = models.ForeignKey(Launch, models.CASCADE, related_name="turns")
    origin = models.ForeignKey(
        QueuedPrompt,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="turns",
        help_text="The queued prompt that it works on. Null if a person typed its prompt.",
    )

    # Where it is in the transcript. It has no offsets if the transcript has nothing of it.
    conversation_id = models.CharField(max_length=36, db_index=True)
    key = models.CharField(max_length=64)
    start_offset = models.BigIntegerField(null=True, blank=True)
    end_offset = models.BigIntegerField(null=True, blank=True)

    prompt = models.TextField(blank=True, help_text="Of a boot prompt, only the task.")
    answer = models.TextField(blank=True)
    summary = models.CharField(max_length=300, blank=True, help_text="The answer's start, masked.")
    has_output = models.BooleanField(default=False, help_text="The model has responded to its prompt.")
    outcome = models.CharField(max_length=16, choices=Outcome)
    error = models.TextField(blank=True, help_text="Masked.")
    cause = models.CharField(max_length=16, blank=True, choices=[(one.value, one.value) for one in Cause])
    # By the node's clock. The order of turns is that of their ids.
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField()

    news_at = models.DateTimeField(
        null=True, blank=True, help_text="When it was stored, by the server's clock. Null if it is no news."
    )
    awaits_notifying = models.BooleanField(default=False, db_index=True)

    class Meta:
        db_table = "turns"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="one_row_a_turn")]

    def __str__(self) -> str:
        return f"{self.outcome} turn of session {self.session_id}"

    @property
    def error_summary(self) -> str:
        return textwrap.shorten(self.error, 200, placeholder="…")


class ReadMark(models.Model):
    """How far one person has read one session's turns."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    read_until = models.BigIntegerField(default=0, help_text="The id of the latest turn that they have seen.")

    class Meta:
        db_table = "read_marks"
        constraints = [models.UniqueConstraint(fields=["user", "session"], name="one_read_mark_a_reader")]

    def __str__(self) -> str:
        return f"session {self.session_id}, as user {self.user_id} has read it"


class LaunchChoices(models.Model):
    """What one person last chose in the launcher for one project."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    choices = models.JSONField(default=dict)
    chosen_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "launch_choices"
        ordering = ["-chosen_at"]
        verbose_name_plural = "launch choices"
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_row_of_launch_choices")]

    def __str__(self) -> str:
        return f"Choices of user {self.user_id} in project {self.project_id}"
