"""Notes the files as a person saw them, and says what has changed since."""

import contextlib
import shutil
import time
from pathlib import Path

from common.errors import Conflict
from node.git import checkouts, diffs, history, snapshots
from node.git.data import Diff, Seen, Snapshot, Workspace
from node.git.repository import Repository

KEEP_UNKNOWN_S = 3600  # the server does not know yet of a look that is being noted
ANY_DATE = "2000-01-01T00:00:00Z"


def note(work: Workspace, store: Path) -> Seen:
    git = checkouts.of(work)
    return Seen(snapshots.take(git, store), history.start_of(git, work).commit if work.base_branch else "")


def changes_since(work: Workspace, seen: Seen, store: Path) -> Diff:
    """What has changed since, apart from whatever a rebase or a merge has brought from the base."""
    git, snapshot = checkouts.of(work), seen.snapshot
    if not git.commit(snapshot.commit) or (snapshot.tree and not store.is_dir()):
        raise Conflict("What you saw then is no longer kept. Look at all the changes.", code="LOOK_GONE")
    if seen.merge_base and (merge_base := history.start_of(git, work).commit) != seen.merge_base:
        snapshot = _moved_onto(git, seen, merge_base, store)
    return diffs.since(git, snapshot, store if snapshot.tree else None)


def _moved_onto(git: Repository, seen: Seen, merge_base: str, store: Path) -> Snapshot:
    """What was seen, as it would be on the new merge base. A conflict leaves git's markers in it."""
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    with snapshots.aside(git, store=store, keeps=True) as private:
        if not git.commit(seen.merge_base):
            return seen.snapshot
        tree = seen.snapshot.tree or git.tree(seen.snapshot.commit)
        commit = private.stand_in(tree, [seen.merge_base], ANY_DATE)
        merged = private.attempt("merge-tree", "--write-tree", merge_base, commit)
    if merged.code not in (0, 1) or not merged.output:  # as before git 2.38
        return seen.snapshot
    return Snapshot(merge_base, merged.text.partition("\n")[0], seen.snapshot.stamps)


def forget(stores: Path, gone: list[str], keep: list[str]) -> None:
    """Deletes the stores in `gone`, and in time any other that is not in `keep`."""
    with contextlib.suppress(OSError):
        for store in stores.iterdir():
            is_unknown = store.name not in keep and time.time() - store.stat().st_mtime > KEEP_UNKNOWN_S
            if store.name in gone or is_unknown:
                shutil.rmtree(store, ignore_errors=True)
