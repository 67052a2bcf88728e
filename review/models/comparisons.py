"""What git last said of each worktree."""

from django.db import models

from worktrees.models import Worktree


class Comparison(models.Model):
    """How a worktree stood against its base and the other worktrees. Lists read this, and run no git."""

    worktree = models.OneToOneField(Worktree, models.CASCADE, primary_key=True, related_name="comparison")
    turn_ended_at = models.DateTimeField(null=True, blank=True, help_text="It is read after each turn.")
    looked_at = models.DateTimeField(null=True, blank=True, help_text="When its files were last read.")
    compared_at = models.DateTimeField(null=True, blank=True)
    problem = models.TextField(blank=True, help_text="Why the last comparison failed.")

    head = models.CharField(max_length=64, blank=True)
    tree = models.CharField(max_length=64, blank=True, help_text="With the edits that are not committed.")
    snapshot = models.CharField(max_length=64, blank=True, help_text="A commit of that tree, on the head.")
    own_commit = models.CharField(max_length=64, blank=True, help_text="The last one that is its own work.")
    uncommitted = models.PositiveIntegerField(default=0)

    base_name = models.TextField(blank=True, help_text="The name by which git knew the base's tip.")
    ahead = models.PositiveIntegerField(default=0)
    behind = models.PositiveIntegerField(default=0)
    files = models.PositiveIntegerField(default=0)
    additions = models.PositiveIntegerField(default=0)
    deletions = models.PositiveIntegerField(default=0)
    conflicts = models.JSONField(default=list, help_text="Each has worktree_id and paths.")

    class Meta:
        db_table = "worktree_comparisons"

    def __str__(self) -> str:
        return self.head

    @classmethod
    def of(cls, worktree: Worktree) -> "Comparison":
        """The worktree's own, or a blank one if it was never compared."""
        return getattr(worktree, "comparison", None) or cls(worktree_id=worktree.pk)
