"""Says where a branch's own work begins, and lists its commits."""

import dataclasses

from node.git import bases, checkouts, heads, landed, trailers
from node.git.data import HEAD, MAX_COMMITS, Base, Commit, Commits, Snapshot, Workspace
from node.git.repository import Repository, legible

FIELDS = ("%H", "%P", "%an", "%ct", "%s", "%B")


def start_of(git: Repository, work: Workspace) -> Snapshot:
    """What the work's diff starts from: the merge base if it has a base, and else the files at its launch."""
    if work.start.commit == HEAD:
        return Snapshot(git.commit())
    tips = _base_tips(git, work)
    if not tips or not (start := git.answer("merge-base", "HEAD", *tips)):
        return work.start
    if work.landed.within:
        head = git.commit()
        start = landed.start_of_rest(git, start, head, landed.earlier_part(git, tips[0], head, work.landed))
    if heads.is_merging(git.top):  # the files have the other side's changes already
        incoming = git.answer("merge-base", "MERGE_HEAD", *tips)
        start = incoming if incoming and bases.is_ancestor(git, start, incoming) else start
    return Snapshot(start)


def start_commit(work: Workspace) -> str:
    return start_of(checkouts.of(work), work).commit


def _base_tips(git: Repository, work: Workspace) -> list[str]:
    """The base's local and remote tips, since an agent may rebase on either."""
    found = bases.tips(git, Base(work.base_branch, work.base_remote))
    if found.local and heads.of_worktree(git.top) == work.base_branch:
        found = dataclasses.replace(found, local="")
    # A worktree that an agent made may have started from anywhere.
    return [*found.both, work.start.commit] if found.both and not work.worktree else found.both


def commits(work: Workspace) -> Commits:
    """The work's own commits, newest first."""
    git = checkouts.of(work)
    own = ["HEAD", "--not", *filter(None, [start_of(git, work).commit, *_base_tips(git, work)]), "--"]
    options = ("-z", "--no-show-signature", "--encoding=UTF-8", "--topo-order", f"--max-count={MAX_COMMITS}")
    fields = git.git("log", *options, f"--format={'%x00'.join(FIELDS)}", *own).fields
    listed = [_commit(*fields[at : at + len(FIELDS)]) for at in range(0, len(fields), len(FIELDS))]
    count = int(git.git("rev-list", "--count", *own).text) if len(listed) == MAX_COMMITS else len(listed)
    return Commits(listed, omitted=count - len(listed))


def _commit(commit_id: str, parents: str, author: str, time: str, subject: str, message: str) -> Commit:
    return Commit(
        id=commit_id,
        subject=legible(subject)[:300],
        author=legible(author)[:200],
        committed_at=int(time or 0),
        is_merge=" " in parents,
        session_ids=trailers.sessions_in(message),
    )
