"""Where a session's diff starts."""

import uuid

from django.db import models

from node.git.data import Snapshot, Workspace
from sessions_app.models.sessions import Session
from worktrees.models import Worktree


class Baseline(models.Model):
    """Where a session works, and what the files there were when the work began. Its diff starts here."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="baseline")
    worktree = models.ForeignKey(Worktree, models.CASCADE, null=True, blank=True, related_name="baselines")
    folder = models.TextField()
    commit = models.CharField(max_length=64, blank=True, help_text="Empty if there was none yet.")
    tree = models.CharField(max_length=64, blank=True, help_text="With the changes that were not committed.")
    stamps = models.TextField(default="{}", help_text="JSON: the size and time of those files.")
    store_id = models.UUIDField(default=uuid.uuid4)
    is_handed_over = models.BooleanField(default=False, help_text="Another session began this work.")
    parents_commit = models.CharField(
        max_length=64, blank=True, db_default="", help_text="In a child's own worktree: what it was given."
    )
    is_shell_tab = models.BooleanField(
        default=False, db_default=False, help_text="It ends with its worktree."
    )

    class Meta:
        db_table = "session_baselines"

    def __str__(self) -> str:
        return self.commit

    @property
    def workspace(self) -> Workspace:
        start = Snapshot(self.commit, self.tree, self.stamps, self.store_id.hex)
        if worktree := self.worktree:
            base = worktree.base
            return Workspace(self.folder, start, worktree.place, base.branch, base.remote, worktree.landed)
        return Workspace(self.folder, start)
