"""Each worktree's latest check."""

from django.db import models

from review.models.comparisons import Comparison
from sessions_app.models import QueuedPrompt, Turn
from worktrees.models import Worktree


class CheckState(models.Model):
    """A worktree's latest check: one that waits or runs, or the result of one for an exact tree."""

    class Phase(models.TextChoices):
        NONE = "none"  # never asked for, or stopped
        WAITING = "waiting"
        RUNNING = "running"
        PASSED = "passed"
        FAILED = "failed"
        REFUSED = "refused"  # it could not be run

    ACTIVE = (Phase.WAITING, Phase.RUNNING)

    worktree = models.OneToOneField(Worktree, models.CASCADE, primary_key=True, related_name="check_state")
    phase = models.CharField(max_length=16, choices=Phase, default=Phase.NONE, db_index=True)
    job = models.CharField(max_length=32, blank=True, help_text="Names this run to the node.")
    asked_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    command = models.TextField(blank=True)
    is_confined = models.BooleanField(default=False)
    tree = models.CharField(max_length=64, blank=True, help_text="Empty if the files changed while it ran.")
    summary = models.TextField(blank=True)
    output = models.TextField(blank=True, help_text="Its end, masked.")

    # The worktree's files, when they were last read.
    seen_at = models.DateTimeField(null=True, blank=True)
    seen_tree = models.CharField(max_length=64, blank=True)
    edited_scripts = models.JSONField(default=list, blank=True)

    # For checks that follow turns.
    due_turn = models.ForeignKey(
        Turn, models.SET_NULL, null=True, blank=True, related_name="+", help_text="One not yet looked at."
    )
    turn = models.ForeignKey(
        Turn, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The one that it follows."
    )
    turn_tree = models.CharField(max_length=64, blank=True, help_text="The files after the last turn.")
    rounds = models.PositiveSmallIntegerField(
        default=0, help_text="Failures in a row that went back unasked."
    )
    prompt = models.ForeignKey(
        QueuedPrompt, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The last failure."
    )
    sent_at = models.DateTimeField(null=True, blank=True, help_text="When this result went to the agent.")

    class Meta:
        db_table = "worktree_checks"

    def __str__(self) -> str:
        return self.phase

    @classmethod
    def of(cls, worktree: Worktree) -> "CheckState":
        """The worktree's own, or a blank one if it was never checked."""
        return getattr(worktree, "check_state", None) or cls(worktree=worktree)

    @property
    def is_active(self) -> bool:
        return self.phase in self.ACTIVE

    @property
    def has_result(self) -> bool:
        return self.phase in (self.Phase.PASSED, self.Phase.FAILED)

    @property
    def is_out_of_date(self) -> bool:
        """Whether its result is for another command, or for other files than those that were last read."""
        comparison, present = Comparison.of(self.worktree), self.seen_tree
        if comparison.tree and comparison.looked_at and self.seen_at and comparison.looked_at > self.seen_at:
            present = comparison.tree
        is_same = self.tree == present and self.command == self.worktree.project.check_command.strip()
        return self.has_result and not is_same
