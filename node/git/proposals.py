"""Says what a pull request from a worktree would hold."""

from node.git import bases, checkouts, publishing, pushing
from node.git.data import Base, Proposal, Workspace
from node.git.repository import legible

MAX_MESSAGES = 50


def of(work: Workspace, base: Base) -> Proposal:
    git = checkouts.of(work)
    branch = git.branch()
    remote = pushing.remote_of(git, branch)
    tips = bases.tips(git, base)
    start = tips.remote or tips.local or work.start.commit
    wanted = ("--no-show-signature", "--no-merges", f"--max-count={MAX_MESSAGES}", "--format=%B", "-z")
    messages = git.git("log", *wanted, "HEAD", "--not", start, "--").fields
    is_pushed = bool(remote and branch and git.commit(f"refs/remotes/{remote}/{branch}"))
    return Proposal(
        branch=legible(branch),
        head=git.commit(),
        remote=legible(remote),
        is_pushed=is_pushed,
        messages=[legible(message).strip() for message in reversed(messages)],
        link=publishing.link(git, remote, branch, base.branch) if is_pushed else None,
    )
