"""Everything that differs between a snapshot and the files as they are now, or between two commits."""

import dataclasses
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common.errors import NotFound
from common.processes import CutShort
from node.git import patches, snapshots
from node.git.data import MAX_FILES, Diff, FileDiff, Snapshot
from node.git.patches import Entry
from node.git.repository import STAY_OUT_OF_SUBMODULES, TIMEOUT_S, Repository, failure, listing
from node.git.snapshots import MAX_FILE_BYTES

SHA1_DIGITS = 40
# Each of these undoes a setting of the user's that would change the format.
DIFF = (
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "diff.suppressBlankEmpty=false"),
    *("-c", "diff.autoRefreshIndex=true", "diff", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--find-renames", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", "--unified=3"),
    STAY_OUT_OF_SUBMODULES,
    *patches.FORMAT,
)


def since(repository: Repository, snapshot: Snapshot, store: Path | None = None) -> Diff:
    """Compares the tracked files while the untracked ones are looked for, since each visits every folder."""
    untouched = snapshots.untouched(snapshot, repository.top)
    with ThreadPoolExecutor(1) as pool:
        untracked = pool.submit(repository.untracked)
        with snapshots.aside(repository, store=store) as private:
            base = _base(private, snapshot)
            had: set[str] = set()
            if base == snapshot.tree:  # its untracked files would look deleted if they were left out
                copied = private.git("diff-tree", "-r", "-z", "--name-only", snapshot.commit, base).fields
                had = set(copied).intersection(untracked.result())
                include_untracked(private, sorted(had), base)
            # Otherwise git would visit every file again, to refresh an index that is about to be deleted.
            Path(f"{private.variables['GIT_INDEX_FILE']}.lock").touch()
            entries = _compare(private, base)
            fresh = [
                path
                for path in untracked.result()
                if path not in had and path.removesuffix("/") not in untouched
            ]
            plain = [path for path in fresh if not path.endswith("/")]
            entries = [entry for entry in entries if entry.file.path not in untouched]
            files = _with_untracked(private, entries, plain[:MAX_FILES], base)
    nested = [path.removesuffix("/") for path in fresh if path.endswith("/")]
    files += [FileDiff(path, None, "added", summary="A git repository of its own.") for path in nested]
    return _shown(repository, snapshot.commit, files, unread=max(len(plain) - MAX_FILES, 0))


def of_commit(repository: Repository, name: str) -> Diff:
    """What one commit changed. A merge is compared with its first parent."""
    if not (commit := repository.commit(name)):
        raise NotFound(f"The repository has no commit {name}.", code="NO_SUCH_COMMIT")
    parent = repository.commit(f"{commit}^")
    entries = _compare(repository, parent or _empty("tree", commit), commit)
    return _shown(repository, parent, [entry.file for entry in entries])


def _shown(repository: Repository, base: str, files: list[FileDiff], unread: int = 0) -> Diff:
    omitted = max(len(files) - MAX_FILES, 0) + unread
    return Diff(base, list(patches.within_limits(repository.top, files[:MAX_FILES])), omitted)


def _base(repository: Repository, snapshot: Snapshot) -> str:
    if snapshot.tree and not repository.attempt("cat-file", "-e", snapshot.tree).code:
        return snapshot.tree
    return snapshot.commit or repository.empty_tree()


def _compare(repository: Repository, *sides: str) -> list[Entry]:
    outcome = repository.attempt(*DIFF, *sides, *repository.pathspec)
    if outcome.cut_short is CutShort.TIME or (outcome.code and not outcome.cut_short):
        raise failure("git diff", dataclasses.replace(outcome, output=b""), TIMEOUT_S)
    return patches.parse(outcome.output, is_cut=bool(outcome.cut_short))


def _with_untracked(private: Repository, entries: list[Entry], paths: list[str], base: str) -> list[FileDiff]:
    """Adds untracked files, through an index that holds them alone: writing a large one is slow.

    They are compared with the deleted files, since one may have been moved, or only forgotten by git.
    """
    if not paths:
        return [entry.file for entry in entries]
    old_side = _empty("tree", base)
    if deleted := [entry for entry in entries if entry.file.status == "deleted"]:
        old = _with_empty_index(private, "deleted")
        lines = (f"{entry.before}\t{entry.file.path}" for entry in deleted)
        old.git("update-index", "-z", "--index-info", stdin=listing(lines))
        old_side = old.git("write-tree", "--missing-ok").text
    new = _with_empty_index(private, "untracked")
    include_untracked(new, paths, base)
    kept = [entry for entry in entries if entry.file.status != "deleted"]
    files = [entry.file for entry in kept + _compare(new, old_side)]
    return sorted(files, key=lambda file: os.fsencode(file.path))


def _with_empty_index(private: Repository, name: str) -> Repository:
    index = f"{private.variables['GIT_INDEX_FILE']}.{name}"
    return dataclasses.replace(private, variables={**private.variables, "GIT_INDEX_FILE": index})


def include_untracked(private: Repository, paths: list[str], any_id: str) -> None:
    """Makes untracked files part of a diff. Each is entered as empty, so git reads what is on disk."""
    if paths:
        blob = _empty("blob", any_id)
        lines = (f"100644 {blob}\t{path}" for path in paths)
        private.git("update-index", "-z", "--index-info", stdin=listing(lines))


def _empty(kind: str, any_id: str) -> str:
    """The id of the empty tree or blob, in a repository whose ids look like `any_id`."""
    algorithm = "sha1" if len(any_id) == SHA1_DIGITS else "sha256"
    return hashlib.new(algorithm, f"{kind} 0\0".encode(), usedforsecurity=False).hexdigest()
