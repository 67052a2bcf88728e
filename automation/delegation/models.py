"""What agents have done with Commander's tools."""

from django.db import models

from sessions_app.models import QueuedPrompt, Session


class Verdict(models.Model):
    """An agent's judgement of the work that a prompt asked it to review. A prompt's last one stands."""

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REQUEST_CHANGES = "request_changes"

    session = models.ForeignKey(Session, models.CASCADE, related_name="verdicts")
    prompt = models.ForeignKey(
        QueuedPrompt,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="verdicts",
        help_text="The queued prompt that it answers. Null if a person typed its prompt.",
    )
    decision = models.CharField(max_length=16, choices=Decision)
    comments = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "verdicts"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.decision} by session {self.session_id}"

    @property
    def is_approval(self) -> bool:
        return self.decision == self.Decision.APPROVE


class ParentCall(models.Model):
    """A parent's call that started a child or sent to it. A restart repeats the call, which finds this."""

    key = models.CharField(primary_key=True, max_length=64)
    child = models.ForeignKey(Session, models.CASCADE, related_name="+")
    prompt = models.ForeignKey(
        QueuedPrompt, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Null for a start."
    )

    class Meta:
        db_table = "parent_calls"

    def __str__(self) -> str:
        return self.key
