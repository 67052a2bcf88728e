"""Commits and pushes a session's work, and records who did."""

import dataclasses
from collections.abc import Callable

from core import audit, changes, nodes, people
from forges import personal
from node.git.data import CommitRequest, Pushed, Workspace
from review import authors, work
from review.conflicts import comparing
from sessions_app.models import Session
from worktrees.models import Worktree
from worktrees.pooled import exchange

COMMITS_TOPIC = "commits"  # apart from the busy `review`, since each open Diff tab runs git for it

# Each is told who asked, where, as which session's work, and the commit.
commit_listeners: list[Callable[[str, Session | Worktree, Session | None, str], None]] = []  # set in wiring


def commit(*, actor: audit.Actor, session: Session, request: CommitRequest) -> list[str]:
    """Makes the commit, and returns any warnings. Its author is the session's owner, whoever commits."""
    committer = people.git_identity(authors.acting(actor, session))
    author = people.git_identity(session.owner) or committer
    request = dataclasses.replace(request, author=author, committer=committer)
    made = work.node_of(session).git.commit(work.of(session), request, session.pk)
    audit.record(actor, "review.commit", session, commit=made.commit, files=made.file_count)
    for listener in commit_listeners:
        listener(audit.name_of(actor), session, session, made.commit)
    if worktree := Worktree.objects.filter(baselines__session=session).first():
        comparing.compare(worktree.project, fresh=[worktree.pk])  # so that it is offered for landing
    changes.announce(COMMITS_TOPIC)
    return made.warnings


def commit_worktree(
    *, actor: audit.Actor, worktree: Worktree, session: Session | None, request: CommitRequest
) -> None:
    """As `commit`, in the actor's name. The commit names a session only if one did the work."""
    identity = people.git_identity(actor)
    request = dataclasses.replace(request, author=identity, committer=identity)
    made = worktree.node.git.commit(work.of_worktree(worktree), request, session.pk if session else None)
    audit.record(actor, "review.commit", session or worktree, commit=made.commit, files=made.file_count)
    for listener in commit_listeners:
        listener(audit.name_of(actor), worktree, session, made.commit)
    comparing.compare(worktree.project, fresh=[worktree.pk])
    changes.announce(COMMITS_TOPIC)


def push(*, actor: audit.Actor, session: Session, head: str = "") -> Pushed:
    """Pushes the current branch, with a lease after a rebase. `head` is the commit that was shown."""
    return _push(actor, session, work.of(session), head)


def push_worktree(*, actor: audit.Actor, worktree: Worktree, head: str = "") -> Pushed:
    """As `push`, for a worktree, which may have no session."""
    return _push(actor, worktree, work.of_worktree(worktree), head)


def _push(actor: audit.Actor, owner: Session | Worktree, workspace: Workspace, head: str) -> Pushed:
    own = Worktree.objects.filter(baselines__session=owner).first() if isinstance(owner, Session) else owner
    login = personal.push_login(authors.acting(actor, owner), owner.project.host_id)
    if own and own.is_pooled:
        pushed = exchange.push(own, workspace, head, _bases(owner.project_id), login)
    else:
        pushed = nodes.of(owner.project.host_id).git.push(workspace, head, _bases(owner.project_id), login)
    audit.record(actor, "review.push", owner, **dataclasses.asdict(pushed))
    changes.announce(COMMITS_TOPIC)
    return pushed


def _bases(project_id: int) -> list[str]:
    """The branches that the project's worktrees start from and land on."""
    worktrees = Worktree.objects.filter(project=project_id, removed_at=None)
    return list(worktrees.order_by().values_list("base_branch", flat=True).distinct())
