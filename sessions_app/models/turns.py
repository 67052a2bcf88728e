"""The turns that have ended."""

import textwrap

from django.db import models

from claude_code.transcript.failures import Cause
from sessions_app.models.launches import Launch
from sessions_app.models.prompts import QueuedPrompt
from sessions_app.models.sessions import Session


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
