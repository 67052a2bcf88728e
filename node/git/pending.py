"""Lists the changes that a commit could take, judged by the same rules as the diff."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from node.git import diffs, patches, snapshots, wary
from node.git.repository import POINTER_MODE, STAY_OUT_OF_SUBMODULES, Repository

RAW_DIFF = (
    *("-c", "diff.autoRefreshIndex=true", "diff", "--raw", "-z", "--no-abbrev", "--no-renames"),
    *("--no-ext-diff", STAY_OUT_OF_SUBMODULES),
)


@dataclass(frozen=True)
class PendingChange:
    """How one path differs from HEAD."""

    path: str
    status: str  # added, modified or deleted
    staged: str = ""  # "<mode> <object id>", if git's index already holds the new content
    is_nested_repository: bool = False  # and no submodule, so nobody else could fetch its files

    def fingerprint(self, top: Path) -> str:
        """A value that changes whenever committing this path would store something else."""
        content = "" if self.status == "deleted" else _content_mark(top / self.path)
        return hashlib.sha256(os.fsencode(f"{self.status} {content}")).hexdigest()[:16]


def changes(repository: Repository) -> list[PendingChange]:
    """What differs from HEAD. A file that git was told to forget and to ignore counts as deleted."""
    with snapshots.aside(repository) as private:
        head = repository.commit() or repository.empty_tree()
        untracked = private.untracked()
        fields = private.git(*RAW_DIFF, head, *private.pathspec).fields
        # These look deleted, but are only missing from the index.
        if committed := set(fields[1::2]).intersection(untracked):
            diffs.include_untracked(private, sorted(committed), head)
            fields = private.git(*RAW_DIFF, head, *private.pathspec).fields
    tracked = [_tracked(repository, *pair) for pair in zip(fields[::2], fields[1::2], strict=True)]
    new = [
        PendingChange(path.removesuffix("/"), "added", is_nested_repository=path.endswith("/"))
        for path in untracked
        if path not in committed
    ]
    return list({change.path: change for change in [*new, *tracked]}.values())


def _tracked(repository: Repository, header: str, path: str) -> PendingChange:
    old_mode, mode, _, object_id, letter = header.removeprefix(":").split()
    is_new_pointer = mode == POINTER_MODE and old_mode != POINTER_MODE
    return PendingChange(
        path,
        patches.STATUSES.get(letter, "modified"),
        staged=f"{mode} {object_id}" if object_id.strip("0") else "",
        is_nested_repository=is_new_pointer and path not in _submodule_paths(repository),
    )


def _submodule_paths(repository: Repository) -> set[str]:
    settings = repository.attempt("config", "--file=.gitmodules", "-z", "--get-regexp", r"\.path$")
    return {entry.partition("\n")[2] for entry in settings.fields}


def _content_mark(path: Path) -> str:
    try:
        facts = path.lstat()
        if stat.S_ISLNK(facts.st_mode):
            return f"link {os.readlink(path)}"
        if stat.S_ISDIR(facts.st_mode):
            return f"repository {wary.nested(path).commit()}"
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= snapshots.MAX_FILE_BYTES:
            return f"{facts.st_mode} {hashlib.sha256(path.read_bytes()).hexdigest()}"
    except OSError:
        return "unreadable"
    return f"{facts.st_mode} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
