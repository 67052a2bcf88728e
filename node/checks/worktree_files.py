"""Reads a worktree's files before and after its check."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from node.checks import scripts
from node.checks.data import CheckedWork, CheckRequest, CheckResult, WorktreeFiles, WorktreeResult
from node.git import bases, snapshots, trees
from node.git.repository import Repository, legible


def look(work: CheckedWork, request: CheckRequest) -> WorktreeFiles:
    with _store() as store:
        return _files(trees.checkout_at(work.place), store, work, request)


def edited_scripts(work: CheckedWork, request: CheckRequest, commit: str) -> list[str]:
    """The check's own scripts that a commit of the worktree's has changed since it left the base."""
    checkout = trees.checkout_at(work.place)
    base = _merge_base(checkout, work, commit)
    return scripts.edited_between(checkout, request.subfolder, request.command, base, commit)


def around(
    work: CheckedWork, request: CheckRequest, run: Callable[[CheckRequest], CheckResult]
) -> WorktreeResult:
    """Runs the check, and notes which files changed meanwhile."""
    checkout = trees.checkout_at(work.place)
    with _store() as store:
        before = trees.exact(checkout, store)
        result = run(request)
        files = _files(checkout, store, work, request)
        with snapshots.aside(checkout, store=store) as reader:
            changed = reader.git("diff-tree", "-r", "--name-only", "-z", before, files.tree).fields
    tracked = set(checkout.git("ls-files", "-z").fields) if changed else set()
    return WorktreeResult(result, files, list(map(legible, changed)), not tracked.isdisjoint(changed))


@contextlib.contextmanager
def _store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="commander-git-") as folder:
        yield Path(folder)


def _files(checkout: Repository, store: Path, work: CheckedWork, request: CheckRequest) -> WorktreeFiles:
    tree = trees.exact(checkout, store)
    base = _merge_base(checkout, work, "HEAD")
    with snapshots.aside(checkout, store=store) as reader:
        edited = scripts.edited_between(reader, request.subfolder, request.command, base, tree)
    first_tree = checkout.answer("rev-parse", "--verify", "--quiet", f"{work.start_commit}^{{tree}}")
    return WorktreeFiles(tree, tree == first_tree, edited)


def _merge_base(checkout: Repository, work: CheckedWork, commit: str) -> str:
    tips = bases.tips(checkout, work.base).both
    return (tips and checkout.answer("merge-base", "--end-of-options", commit, *tips)) or work.base_commit
