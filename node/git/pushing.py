"""Pushes a branch. After a rebase it replaces the branch's own earlier commits, and nobody else's."""

from common.errors import Conflict
from node.git import checkouts, repository, withheld
from node.git.data import Pushed, Workspace
from node.git.logins import Pusher
from node.git.repository import SLOW_TIMEOUT_S, Repository, legible

USUAL_TRUNKS = ("main", "master")


def remote_of(git: Repository, branch: str) -> str:
    """The remote that a push of the branch goes to, or nothing if the repository has none."""
    remotes = git.answer("remote").split("\n")
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = (git.answer("config", "--get", key) for key in keys) if len(remotes) > 1 else ()
    return next((name for name in (*chosen, "origin") if name and name in remotes), remotes[0])


def default_branch(git: Repository, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    return git.answer("symbolic-ref", "--quiet", f"{prefix}HEAD").removeprefix(prefix)


def push(work: Workspace, head: str, bases: list[str], pusher: Pusher) -> Pushed:
    """Pushes the current branch alone, under its own name.

    `head` is the commit that was shown. If the branch has moved on, nothing is pushed.
    The branches in `bases` are never forced.
    """
    git = checkouts.of(work)
    if not (branch := git.branch()):
        raise Conflict("HEAD is on no branch. Make one with `git switch -c`, then push.", code="NO_BRANCH")
    if not work.is_confined:
        sender = git
    elif work.worktree:  # it is sent from the project, so that the pre-push hook is the user's own
        sender = repository.of_project(work.worktree.project_path)
    else:
        sender = withheld.sender(git)
    return push_ref(
        git, require_remote(git, branch), f"refs/heads/{branch}", branch, head, bases, pusher, sender
    )


def require_remote(git: Repository, branch: str) -> str:
    if remote := remote_of(git, branch):
        return remote
    raise Conflict("The repository has no remote. Add one with `git remote add`.", code="NO_REMOTE")


def push_ref(
    git: Repository,
    remote: str,
    source: str,
    branch: str,
    head: str,
    bases: list[str],
    pusher: Pusher,
    sender: Repository | None = None,
) -> Pushed:
    """Pushes the ref `source` as `branch`. It is the branch itself, or stands for it in a pool."""
    ref = f"refs/heads/{branch}"
    with pusher.towards(git, remote) as asker:
        theirs = _tip_on(asker, remote, ref)
    ours = git.commit(source)
    if head and head != ours:
        raise Conflict(
            "The branch has changed since the diff was shown, so nothing was pushed. Look at the diff again.",
            code="CHANGED",
        )
    replaced = theirs if theirs and not _reaches(git, [ours], theirs) else ""
    if replaced and (problem := why_not_replace(git, remote, branch, replaced, bases, source)):
        raise Conflict(
            f"{problem} Nothing was pushed. Ask the agent to run `git pull --rebase`, then push again.",
            code="REMOTE_AHEAD",
        )
    options = [f"--force-with-lease={ref}:{replaced}"] if replaced else []
    if source == ref and not git.answer("config", "--get", f"branch.{branch}.merge"):
        options.append("--set-upstream")
    with pusher.towards(sender or git, remote) as sending:
        sending.git("push", *options, "--", remote, f"{source}:{ref}", timeout_s=SLOW_TIMEOUT_S)
    return Pushed(legible(remote), legible(branch), ours, replaced)


def why_not_replace(
    git: Repository, remote: str, branch: str, theirs: str, bases: list[str], source: str = ""
) -> str:
    """Why a push must not replace the remote's commit `theirs`, or nothing if it may.

    git's default lease is the last fetch, which any fetch renews without anybody having seen its commits.
    So the remote's commit must have been on this very branch.
    """
    name = legible(f"{remote}/{branch}")
    shared = (*bases, *USUAL_TRUNKS, default_branch(git, remote))
    ref = f"refs/heads/{branch}"
    is_in_projects_folder = source in ("", ref) and not checkouts.is_linked(git)
    if legible(branch) in shared or is_in_projects_folder:
        return f"{name} has commits that this branch lacks, and a shared branch is never forced."
    if not _reaches(git, earlier_tips(git, source or ref), theirs):
        return f"Somebody else has pushed to {name}."
    return ""


def _tip_on(git: Repository, remote: str, ref: str) -> str:
    """The remote's commit now. Nothing if it has none or cannot be asked, and then no push is forced."""
    fetched_from = git.answer("remote", "get-url", "--", remote)
    pushed_to = git.answer("remote", "get-url", "--push", "--", remote)
    listed = git.answer("ls-remote", "--", remote if pushed_to == fetched_from else pushed_to, ref)
    return next((line.partition("\t")[0] for line in listed.split("\n") if line.endswith(f"\t{ref}")), "")


def earlier_tips(git: Repository, ref: str) -> list[str]:
    tips = git.answer("reflog", "show", "--no-show-signature", "--format=%H", ref, "--").split()
    # A bare repository does not log the making of a branch, so the first entry's old value counts too.
    first = git.commit(f"{ref}@{{{len(tips)}}}")
    return [*tips, first] if first else tips


def _reaches(git: Repository, tips: list[str], commit: str) -> bool:
    """Whether the commit is in the history of one of the tips. One that was never fetched is not."""
    excluded = "".join(f"^{tip}\n" for tip in tips).encode()
    outcome = git.attempt("rev-list", "--max-count=1", "--stdin", commit, "--", stdin=excluded)
    return not outcome.failed and not outcome.output
