"""Commits and pushes a session's work, and records who did."""

from core import audit, changes, nodes
from node.git.data import CommitRequest
from review import work
from sessions_app.models import Session
from worktrees.models import REVIEW_TOPIC


def commit(*, actor: audit.Actor, session: Session, request: CommitRequest) -> list[str]:
    """Makes the commit, and returns any warnings."""
    made = nodes.local().git.commit(work.of(session), request)
    audit.record(actor, "review.commit", session, commit=made.commit, files=made.file_count)
    changes.announce(REVIEW_TOPIC)
    return made.warnings


def push(*, actor: audit.Actor, session: Session, head: str = "") -> None:
    """Pushes the current branch. `head` is the commit that was shown."""
    pushed = nodes.local().git.push(work.of(session), head)
    audit.record(actor, "review.push", session, remote=pushed.remote, branch=pushed.branch)
    changes.announce(REVIEW_TOPIC)
