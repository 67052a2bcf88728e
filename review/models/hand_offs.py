"""The links between sessions that have passed work on."""

from django.db import models


class HandOff(models.Model):
    """One session's work, passed to another. It outlives both, so that a chain's cost stays whole."""

    receiver_id = models.BigIntegerField(primary_key=True)
    sender_id = models.BigIntegerField(db_index=True)
    chain_id = models.BigIntegerField(db_index=True, help_text="The session that all of it began with.")
    task = models.TextField(blank=True)
    sent_back_at = models.DateTimeField(null=True, blank=True)
    sent_turn_id = models.BigIntegerField(
        null=True, blank=True, help_text="The turn that was last sent back."
    )

    class Meta:
        db_table = "hand_offs"
        ordering = ["receiver_id"]

    def __str__(self) -> str:
        return self.task[:80]
