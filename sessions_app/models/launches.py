"""A launch, and the ways to make one."""

import hashlib

from django.db import models
from django.utils import timezone

from core import nodes
from core.models import Host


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


class Launch(models.Model):
    """One run of a session's program, from its preparation to its end."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        RUNNING = "running"
        ENDED = "ended"

    # A launch is also preparing for a moment after it is recorded as started, until the node gives its pid.
    UNSTARTED = models.Q(state="preparing", started_at=None)

    id = models.UUIDField(primary_key=True)
    session = models.ForeignKey("Session", models.CASCADE, related_name="launches")
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="launches")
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
    confinement = models.JSONField(null=True, blank=True, help_text="What its agent may do.")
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

    stop_wanted_by = models.CharField(
        max_length=150, blank=True, help_text="Who stopped it while its host was offline."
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
    def node(self) -> "nodes.Node":
        return nodes.of(self.host_id)

    @property
    def latest_permission_mode(self) -> str:
        return self.current_permission_mode or self.permission_mode
