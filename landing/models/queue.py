"""The entries of the landing queue, and the commits that they made."""

import uuid

from django.db import models
from django.db.models import Q

from worktrees.models import Worktree


class Landing(models.Model):
    """One request to put one commit of a worktree on its base."""

    class State(models.TextChoices):
        QUEUED = "queued"
        CHECKING = "checking"  # from the fetch to the end of the check
        PUSHING = "pushing"  # `result` may or may not be on the base
        LANDED = "landed"
        BLOCKED = "blocked"
        CANCELLED = "cancelled"

    class Method(models.TextChoices):
        SQUASH = "squash"
        MERGE = "merge"
        REBASE = "rebase"

    class Cause(models.TextChoices):
        CONFLICT = "conflict"
        CHECK = "check"
        REFUSED = "refused"  # by the remote, the forge or a hook
        OTHER = "other"  # nothing that the agent could fix

    ACTIVE = (State.QUEUED, State.CHECKING, State.PUSHING)

    worktree = models.ForeignKey(Worktree, models.CASCADE, related_name="landings")
    session_id = models.BigIntegerField(
        null=True, blank=True, help_text="The session whose work it is. The number outlives the session."
    )
    requested_by = models.CharField(max_length=150)
    commit = models.CharField(max_length=64, help_text="The worktree's commit that the person saw.")
    method = models.CharField(max_length=10, choices=Method)
    message = models.TextField(blank=True)
    is_through_forge = models.BooleanField(default=False, help_text="Its worktree had a pull request.")
    job = models.UUIDField(default=uuid.uuid4, help_text="Names its scratch checkout and its processes.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    onto = models.CharField(max_length=64, blank=True, help_text="The base's tip that it was merged onto.")
    result = models.CharField(
        max_length=64, blank=True, help_text="The base's next tip. It is stored before it is pushed."
    )
    cause = models.CharField(max_length=10, choices=Cause, blank=True, help_text="Of its being blocked.")
    detail = models.TextField(blank=True, help_text="Why it is blocked, or what it waits for.")
    paths = models.JSONField(default=list, blank=True, help_text="The files that conflict.")
    output = models.TextField(blank=True, help_text="The end of what the check, or git, printed.")
    not_before = models.DateTimeField(null=True, blank=True, help_text="While it waits for its forge.")
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    sent_back_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "landings"
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["worktree"],
                condition=Q(state__in=["queued", "checking", "pushing"]),
                name="one_active_landing_for_a_worktree",
            )
        ]

    def __str__(self) -> str:
        return self.commit[:12]

    @property
    def can_go_back(self) -> bool:
        return self.state == self.State.BLOCKED and self.cause != self.Cause.OTHER


class LandedCommit(models.Model):
    """A commit that a landing put on the base. It leads from a line of code to the session that wrote it."""

    landing = models.ForeignKey(Landing, models.CASCADE, related_name="commits")
    commit = models.CharField(max_length=64, db_index=True)

    class Meta:
        db_table = "landed_commits"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.commit
