"""What a session has changed."""

import json
from dataclasses import dataclass

from common.errors import Conflict
from review import worktrees
from review.git import diffs, repository
from review.git.repository import Repository
from review.git.snapshots import Snapshot
from review.models import Baseline
from sessions_app.models import Session


@dataclass(frozen=True)
class Work:
    repository: Repository
    baseline: Baseline

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.baseline.commit, self.baseline.tree, json.loads(self.baseline.stamps))

    def diff(self) -> diffs.Diff:
        store = self.baseline.store
        return diffs.since(self.repository, self.snapshot, store if store.is_dir() else None)

    def uncommitted_diff(self) -> diffs.Diff:
        """Everything that differs from HEAD, whenever it was changed."""
        return diffs.since(self.repository, Snapshot(self.repository.commit()))


def of(session: Session) -> Work:
    """Its refusals say why there is no diff."""
    baseline = Baseline.objects.select_related("worktree").filter(session=session).first()
    if baseline and (worktree := baseline.worktree):
        if not worktree.exists:
            raise Conflict(
                "This session's worktree has been removed. Launching the session puts it back.",
                code="NO_WORKTREE",
            )
        worktrees.relink(worktree)
        return Work(Repository(worktree.path), baseline)
    if baseline is None and session.launch_id is None:
        raise Conflict("This session has not been launched, so it has changed nothing.", code="NOT_LAUNCHED")
    checkout = repository.around(baseline.folder if baseline else session.last_launch.cwd)
    head = checkout.require_commit()
    return Work(checkout, baseline or Baseline(session=session, folder=session.last_launch.cwd, commit=head))
