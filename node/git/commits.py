"""Makes a commit from a private index, so that a refused one leaves the repository's own as it was."""

import contextlib
import dataclasses
import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from common.errors import Conflict
from node.git.pending import PendingChange
from node.git.repository import SLOW_TIMEOUT_S, GitFailed, Repository, failure, legible, listing

LOCK_WAIT_S = 10
COMPARE = ("-r", "-z", "--no-renames", "--ignore-submodules=none")


@dataclass(frozen=True)
class Draft:
    """A commit that has been staged and not yet made."""

    repository: Repository
    private: Repository  # the same checkout, through the private index
    scratch: Path
    parent: str  # empty on a branch that has no commit
    tree: str

    def commit(self, message: str, *, hooks_may_change: bool, people: Mapping[str, str]) -> None:
        """Runs `git commit` with the repository's hooks, then brings the repository's index up to date."""
        altered = self.scratch / "altered-by-hooks"
        # git opens the editor after the hooks that can change the commit, and gives up if it fails.
        checks = [f'test "$(git rev-parse --verify --quiet HEAD)" = {shlex.quote(self.parent)}']
        if not hooks_may_change:
            report = shlex.quote(str(altered))
            compare = shlex.join(["git", "diff-index", "--cached", "--name-only", *COMPARE, self.tree])
            checks += [f"{compare} > {report}", f"test ! -s {report}"]
        editor = {"GIT_EDITOR": " && ".join([*checks, "true"])}
        guarded = dataclasses.replace(self.private, variables={**self.private.variables, **editor, **people})
        options = ("--edit", "--no-status", "--cleanup=whitespace", f"--message={message}")
        outcome = guarded.attempt("commit", *options, timeout_s=SLOW_TIMEOUT_S)
        if not outcome.code and not outcome.cut_short:
            self._update_index()
        elif altered.exists() and (names := os.fsdecode(altered.read_bytes()).split("\0")[:-1]):
            raise _altered_by_hooks([legible(name) for name in names])
        elif not outcome.cut_short and self.repository.commit() != self.parent:
            raise Conflict("Another commit was made meanwhile. Look at the diff again.", code="CHANGED")
        else:
            if self._is_made():  # a post-commit hook ran out of time
                self._update_index()
            raise failure("git commit", outcome, SLOW_TIMEOUT_S)

    def _is_made(self) -> bool:
        return self.repository.answer("rev-parse", "--verify", "--quiet", "HEAD^{tree}") == self.tree

    def _update_index(self) -> None:
        """Updates only the paths that the commit changed, so that whatever else was staged stays staged."""
        base = self.parent or self.repository.empty_tree()
        fields = self.repository.git("diff-tree", *COMPARE, base, "HEAD", "--").fields
        # An entry that is right already is left alone, so that it keeps a mark such as assume-unchanged.
        compare = ("diff-index", "--cached", "--ita-invisible-in-index", "--name-only", *COMPARE)
        behind = set(self.repository.git(*compare, "HEAD", "--").fields)
        entries = []
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, object_id, _ = header.split()
            if path in behind:
                entries.append(f"{mode} {object_id}\t{path}")
        deadline = time.monotonic() + LOCK_WAIT_S
        while self.repository.attempt("update-index", "-z", "--index-info", stdin=listing(entries)).code:
            if time.monotonic() > deadline:
                raise GitFailed(
                    "The commit was made, but another git program holds the repository's index. "
                    f"When that has ended, run `git reset` in {self.repository.top}."
                )
            time.sleep(0.1)
        self.repository.attempt("update-index", "-q", "--refresh")


@contextlib.contextmanager
def draft(repository: Repository, parent: str, chosen: Sequence[PendingChange]) -> Iterator[Draft]:
    """Stages `chosen`, and nothing else, on top of `parent`."""
    own_index = repository.own_file("index")
    if (lock := own_index.with_name("index.lock")).exists():
        raise GitFailed(f"Another git program is at work here. Try again; if none is, delete {lock}.")
    with tempfile.TemporaryDirectory(prefix="commander-commit-") as scratch:
        index = Path(scratch) / "index"
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(own_index, index)  # hooks need its marks for a sparse checkout
        variables = {**repository.variables, "GIT_INDEX_FILE": str(index)}
        private = dataclasses.replace(repository, variables=variables)
        base = parent or repository.empty_tree()
        private.git("read-tree", "--reset", "-i", base)  # -i: whatever the files on disk hold
        _stage(private, chosen)
        tree = private.git("write-tree").text
        changed = private.git("diff-tree", "--name-only", *COMPARE, base, tree).fields
        if displaced := set(changed) - {change.path for change in chosen}:
            raise Conflict(
                f"A chosen file takes the place of {legible(min(displaced))}. Choose that deletion too.",
                code="INCOMPLETE",
            )
        yield Draft(repository, private, Path(scratch), parent, tree)


def _stage(private: Repository, chosen: Sequence[PendingChange]) -> None:
    deleted = [change.path for change in chosen if change.status == "deleted"]
    kept = [change for change in chosen if change.status != "deleted"]
    from_index = [f"{change.staged}\t{change.path}" for change in kept if change.staged]
    from_disk = [change.path for change in kept if not change.staged]
    private.git("update-index", "--force-remove", "-z", "--stdin", stdin=listing(deleted))
    private.git("update-index", "-z", "--index-info", stdin=listing(from_index))
    private.git("update-index", "--add", "--replace", "-z", "--stdin", stdin=listing(from_disk))


def _altered_by_hooks(paths: list[str]) -> Conflict:
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return Conflict(
        f"The repository's hooks changed {paths[0]}{more} in the commit, so it was not made. "
        "Look at the diff again, or let the hooks change the commit.",
        code="CHANGED_BY_HOOKS",
        paths=paths[:200],
    )
