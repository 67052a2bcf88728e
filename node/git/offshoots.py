"""Copies a checkout's work into a new worktree, and that one's back. No code of either checkout runs."""

from pathlib import PurePosixPath

from node.git import checkouts, snapshots, trees, wary, worktrees
from node.git.data import Captured, Workspace, WorktreePlace
from node.git.repository import SLOW_TIMEOUT_S, Repository, listing

# These can name hooks, servers and permissions. An agent may not edit them unasked, but it can commit them.
CLI_SETTINGS = {".claude", ".mcp.json"}


def capture(work: Workspace, since: str) -> Captured:
    """Stores the files as they are in a commit that is on no branch. It has `since`, if any, as a parent."""
    checkout = wary.of(checkouts.of(work))
    head, tree = checkout.require_commit(), trees.exact(checkout, checkout.own_file("objects"))
    commit = checkout.stand_in(tree, filter(None, [since, head]))
    return Captured(head, commit, is_changed=tree != checkout.tree(since or head))


def take_over(place: WorktreePlace, start: str, work: Captured) -> str:
    """Gives a worktree that is new at `start` the captured commits and edits. Returns what it then holds."""
    checkout = wary.of(worktrees.checkout(place))
    tree = _with_settings_of(checkout, start, work.commit)
    checkout.git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree, timeout_s=SLOW_TIMEOUT_S)
    checkout.git("reset", "--quiet", "--mixed", work.head, "--")
    return checkout.stand_in(tree, [work.head])


def _with_settings_of(checkout: Repository, start: str, commit: str) -> str:
    """A commit's tree, with the CLI's settings as they were at `start`."""
    changed = checkout.git("diff-tree", "-r", "-z", "--name-only", start, commit).fields
    settings = [path for path in changed if CLI_SETTINGS & set(PurePosixPath(path.casefold()).parts)]
    if not settings:
        return checkout.tree(commit)
    with snapshots.aside(checkout, store=checkout.own_file("objects"), keeps=True) as private:
        private.git("read-tree", commit)
        paths = ("--pathspec-from-file=-", "--pathspec-file-nul")
        private.git("--literal-pathspecs", "reset", "--quiet", start, *paths, stdin=listing(settings))
        return private.git("write-tree").text
