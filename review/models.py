"""Worktrees, the starts of diffs, and hand-offs."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from core import nodes
from core.models import Project
from node.git.data import Snapshot, Workspace, WorktreePlace
from sessions_app.models import Session

REVIEW_TOPIC = "review"


class Worktree(models.Model):
    """A checkout of a project's repository on a branch of its own, outside the project.

    The row outlives the folder, so that resuming a conversation can put it back.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="worktrees")
    name = models.CharField(max_length=100, unique=True, help_text="Of its folder.")
    parent = models.TextField(
        blank=True, db_default="", help_text="The folder that holds it. Empty for worktrees/ in the home."
    )
    branch = models.CharField(max_length=200)
    subfolder = models.TextField(blank=True, help_text="Where the project is within its repository.")
    base_commit = models.CharField(max_length=64)
    base_branch = models.TextField(blank=True)
    last_commit = models.CharField(max_length=64, blank=True, help_text="Its HEAD when it was removed.")
    is_set_up = models.BooleanField(default=False)
    set_up_stamps = models.TextField(
        default="{}", help_text="JSON: the ignored files that the set-up command made, as it left them."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "worktrees"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.branch

    @staticmethod
    def home() -> Path:
        return Path(settings.HOME).resolve() / "worktrees"

    @property
    def path(self) -> Path:
        return Path(self.parent or self.home()) / self.name

    @property
    def cwd(self) -> Path:
        return self.path / self.subfolder

    @property
    def exists(self) -> bool:
        return nodes.local().git.has_worktree(str(self.path))

    @property
    def place(self) -> WorktreePlace:
        return WorktreePlace(self.project.path, str(self.path), self.branch)


class Baseline(models.Model):
    """Where a session works, and what the files there were when the work began. Its diff starts here."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="baseline")
    worktree = models.ForeignKey(Worktree, models.CASCADE, null=True, blank=True, related_name="baselines")
    folder = models.TextField()
    commit = models.CharField(max_length=64, blank=True, help_text="Empty if there was none yet.")
    tree = models.CharField(max_length=64, blank=True, help_text="With the changes that were not committed.")
    stamps = models.TextField(default="{}", help_text="JSON: the size and time of those files.")
    store_id = models.UUIDField(default=uuid.uuid4)

    class Meta:
        db_table = "session_baselines"

    def __str__(self) -> str:
        return self.commit

    @property
    def workspace(self) -> Workspace:
        start = Snapshot(self.commit, self.tree, self.stamps, self.store_id.hex)
        if self.worktree:
            return Workspace(self.folder, start, self.worktree.place, self.worktree.base_branch)
        return Workspace(self.folder, start)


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
