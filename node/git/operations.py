"""`node.git`: diffs, commits, pushes and worktrees."""

import contextlib
import logging
import shutil
import time
from pathlib import Path

from common.errors import Refusal
from node.git import (
    branch_names,
    checkouts,
    diffs,
    fetches,
    forges,
    furnishing,
    heads,
    history,
    jobs,
    landed,
    looks,
    offshoots,
    proposals,
    publishing,
    pull_heads,
    pushing,
    removal,
    repository,
    restoring,
    snapshots,
    starts,
    wary,
    worktrees,
)
from node.git.data import BranchPoint, Diff, ForgeLogin, Pushed, Seen, Snapshot, Workspace
from node.git.logins import Pusher
from node.steps.folders import JobFolder

logger = logging.getLogger(__name__)

KEEP_STORE_S = 3600  # the server does not know yet of a snapshot that is being taken


class Git:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._stores = home / "baselines"
        self._looks = home / "looks"

    entered = staticmethod(checkouts.entered)
    top = staticmethod(checkouts.top)
    branches = staticmethod(heads.branches)
    worktree_branches = staticmethod(heads.of_worktrees)
    start_commit = staticmethod(history.start_commit)
    commits = staticmethod(history.commits)
    describe = staticmethod(publishing.describe)
    commit = staticmethod(publishing.commit)
    restore = staticmethod(restoring.restore)
    proposal = staticmethod(proposals.of)
    remotes = staticmethod(forges.remotes)
    fetch = staticmethod(fetches.fetch)
    fresh_tip = staticmethod(fetches.fresh_tip)
    capture = staticmethod(offshoots.capture)
    take_over = staticmethod(offshoots.take_over)
    project_branches = staticmethod(branch_names.of_project)
    commit_named = staticmethod(starts.commit_named)
    find_pull_head = staticmethod(pull_heads.find)
    settle_start = staticmethod(starts.settle)
    builds_on = staticmethod(starts.builds_on)
    has_worktree = staticmethod(worktrees.exists)
    add_worktree = staticmethod(worktrees.add)
    relink_worktree = staticmethod(worktrees.relink)
    furnish_worktree = staticmethod(furnishing.furnish_worktree)
    worktree_gaps = staticmethod(furnishing.gaps)
    set_up_worktree = staticmethod(worktrees.set_up)
    landed_commits = staticmethod(landed.commits_of)
    require_saved = staticmethod(removal.require_saved)
    remove_worktree = staticmethod(removal.remove)
    end_leftovers = staticmethod(jobs.end_leftovers)

    def push(self, work: Workspace, head: str, bases: list[str], login: ForgeLogin | None = None) -> Pushed:
        return pushing.push(work, head, bases, Pusher(self._home, login))

    def cancel(self, job: str) -> None:
        """Ends what the job is running. If it runs nothing now, its next step is refused."""
        jobs.cancel(job)
        JobFolder(self._home, job).cancel()

    def branch_point(self, project_path: str, branch: str) -> BranchPoint:
        return starts.branch_point(project_path, branch, self._home)

    def take_snapshot(self, folder: str, store: str, *, is_confined: bool = False) -> Snapshot:
        """Notes the files in a folder, as far as that can be done. It never refuses."""
        head = ""
        try:
            checkout = repository.around(folder)
            head = checkout.require_commit()
            return snapshots.take(wary.of(checkout) if is_confined else checkout, self._stores / store)
        except (Refusal, OSError) as problem:
            if head:
                logger.warning("The diff of %s will start at HEAD: %s", folder, problem)
            return Snapshot(head)

    def drop_stores(self, keep: list[str]) -> None:
        """Deletes the object stores of all other snapshots."""
        with contextlib.suppress(OSError):
            for store in self._stores.iterdir():
                if store.name not in keep and time.time() - store.stat().st_mtime > KEEP_STORE_S:
                    shutil.rmtree(store, ignore_errors=True)

    def diff(self, work: Workspace) -> Diff:
        """Everything that has changed since the merge base, or without a base since the work began."""
        checkout = checkouts.of(work)
        start = history.start_of(checkout, work)
        store = self._stores / start.store
        return diffs.since(checkout, start, store if start.tree and store.is_dir() else None)

    def commit_diff(self, work: Workspace, commit: str) -> Diff:
        return diffs.of_commit(checkouts.of(work), commit)

    def note_look(self, work: Workspace, store: str) -> Seen:
        return looks.note(work, self._looks / store)

    def diff_since_look(self, work: Workspace, seen: Seen) -> Diff:
        return looks.changes_since(work, seen, self._looks / seen.snapshot.store)

    def forget_looks(self, gone: list[str], keep: list[str]) -> None:
        looks.forget(self._looks, gone, keep)

    def uncommitted_diff(self, work: Workspace) -> Diff:
        """Everything that differs from HEAD, whenever it was changed."""
        checkout = checkouts.of(work)
        return diffs.since(checkout, Snapshot(checkout.commit()))
