"""A worktree's Shell tab, which is a shell session of its own for each person."""

import contextlib
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db.models import QuerySet

from common.errors import Conflict, NotFound
from common.locks import KeyedLocks
from core import audit
from sessions_app import services
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.new_session import create_and_launch
from sessions_app.launch.start import launch
from sessions_app.models import Baseline, LaunchMode, Session
from worktrees.models import Worktree

SHELL = LaunchOptions(LaunchMode.SHELL)

_opening = KeyedLocks()  # by worktree and user, since two windows may open the tab at once


def of(worktree: Worktree) -> QuerySet[Session]:
    return Session.objects.filter(baseline__worktree=worktree, baseline__is_shell_tab=True)


def open_in(*, actor: User, worktree: Worktree) -> Session:
    """The person's running shell in a worktree. It is started if need be."""

    @contextlib.contextmanager
    def placed(session: Session) -> Iterator[None]:
        start = {"folder": str(worktree.cwd), "commit": worktree.base_commit}
        Baseline.objects.create(session=session, worktree=worktree, is_shell_tab=True, **start)
        yield

    if not worktree.exists:
        raise Conflict(
            "This worktree has been removed. Launching its session puts it back.", code="NO_WORKTREE"
        )
    with _opening[worktree.pk, actor.pk]:
        session = of(worktree).filter(owner=actor).first()
        if session is None:
            title = f"Shell in {worktree.name}"  # not its branch, whose words a purge may have to erase
            return create_and_launch(
                actor=actor, project=worktree.project, options=SHELL, around=placed, title=title
            )
        if not session.is_running:
            launch(actor=actor, session_id=session.pk, options=SHELL)
        return session


def close_all(*, actor: audit.Actor, worktree: Worktree) -> None:
    """Ends a worktree's shells, with all that they run, and deletes their sessions."""
    for session_id in of(worktree).values_list("pk", flat=True):
        with contextlib.suppress(NotFound):
            services.delete(actor=actor, session_id=session_id)
