"""What each person has seen of a diff."""

import uuid

from django.conf import settings
from django.db import models

from node.git.data import Seen, Snapshot
from sessions_app.models import Session
from worktrees.models import Worktree


class Reading(models.Model):
    """Belongs to a person, and to a worktree or else to a session that works in none."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    worktree = models.ForeignKey(Worktree, models.CASCADE, null=True, blank=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True


class ViewedMark(Reading):
    """Says that a person has read one file's change. Another change to that file has no mark."""

    fingerprint = models.CharField(max_length=32)

    class Meta:
        db_table = "diff_viewed_marks"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.fingerprint


class DiffLook(Reading):
    """The files as they were when a person looked at the diff."""

    looked_at = models.DateTimeField(auto_now_add=True)
    merge_base = models.CharField(max_length=64, blank=True)
    commit = models.CharField(max_length=64)
    tree = models.CharField(max_length=64, blank=True, help_text="With the changes that were not committed.")
    stamps = models.TextField(default="{}", help_text="JSON: the size and time of those files.")
    store_id = models.UUIDField(default=uuid.uuid4)

    class Meta:
        db_table = "diff_looks"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.commit

    @property
    def seen(self) -> Seen:
        return Seen(Snapshot(self.commit, self.tree, self.stamps, self.store_id.hex), self.merge_base)
