"""The prompts in a session's queue."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from sessions_app.models.sessions import Session

PROMPTS_TOPIC = "prompts"
EDIT_HOLD = timedelta(seconds=60)


class QueuedPrompt(models.Model):
    """Text on its way to an agent: typed at most once for each attempt, and never lost in silence."""

    class Kind(models.TextChoices):
        BOOT = "boot"
        MESSAGE = "message"
        COMMAND = "command"
        GO_ON = "go_on"  # Commander's own, which takes up a turn that was cut short

    class Source(models.TextChoices):
        PERSON = "person"
        REVIEW = "review"  # whoever wrote it

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"
        CONFIRMED = "confirmed"
        UNKNOWN = "unknown"

    UNSENT = (State.QUEUED, State.SENDING)

    session = models.ForeignKey(Session, models.CASCADE, related_name="prompts")
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.MESSAGE)
    source = models.CharField(
        max_length=16,
        choices=Source,
        blank=True,
        default="",
        db_default="",
        help_text="Empty for a program's own words.",
    )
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
