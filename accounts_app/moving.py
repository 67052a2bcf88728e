"""Continues a session on another account. Nothing calls this but a person's request."""

from collections.abc import Iterable

from django.db import transaction

from accounts_app import logins, stalls
from claude_code.terminal import screen
from common.errors import Conflict, Refusal
from core import accounts, audit, changes
from core.models import Account
from node.observing.data import STALLED_START, InputBox
from sessions_app import locks, privacy
from sessions_app.launch import ending, occupancy, plan, preparation
from sessions_app.launch.context import LaunchContext, LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.launch.start import launch
from sessions_app.models import SESSIONS_TOPIC, Launch, LaunchMode, Session
from sessions_app.monitoring import recording
from sessions_app.queue import prompt_queue
from transcripts.storage import account_moves
from worktrees.pooled import borrowing

RESUME = LaunchOptions(mode=LaunchMode.FULL)


def move(*, actor: audit.Actor, session_id: int, account: Account) -> None:
    """Moves a session. A running one is stopped and resumed, and any other only changes its account."""
    accounts.require_usable(account, actor)
    for session in Session.objects.filter(pk=session_id):  # before the login is checked, which is slow
        _require_may_move(actor, session)
    logins.require(account)
    _move(actor, session_id, account)


def move_all(*, actor: audit.Actor, sessions: Iterable[Session], account: Account) -> list[str]:
    """Moves sessions to an account whose login was checked. Returns the failures, which stop no other."""
    accounts.require_usable(account, actor)
    failures = []
    for session in sessions:
        try:
            _move(actor, session.pk, account)
        except Refusal as refusal:
            failures.append(f"{session}: {refusal}")
    return failures


def _require_may_move(actor: audit.Actor, session: Session) -> None:
    """Anyone may take their own session off an account that has become somebody else's."""
    if actor != session.owner:
        privacy.require_may_steer(actor, session)


def _move(actor: audit.Actor, session_id: int, target: Account) -> None:
    with locks.holding(session_id) as session:
        _require_may_move(actor, session)
        accounts.require_usable(target, session.owner)
        context = _checked(session, target)
        if session.is_running:  # a turn that has only just begun must go on too
            recording.catch_up(session)
            session.refresh_from_db()
        was_running, was_in_turn = session.is_running, _is_in_turn(session)
        ending.stop(actor=actor, session_id=session_id)
        try:
            if context:
                _carry(context, target)
            _record(actor, session, target)
        finally:  # after a failure, it goes on where it was
            if was_running:
                if was_in_turn and context and context.resumes:
                    prompt_queue.go_on(session)
                launch(actor=actor, session_id=session_id, options=RESUME)


def _checked(session: Session, target: Account) -> LaunchContext | None:
    """Makes every check before anything changes. Returns the resume's context, if there is a conversation."""
    preparation.require_none(session)
    if session.is_running and (session.is_shell or session.is_attached):
        raise Conflict(
            "Only an agent that Commander runs can be moved, and this is not one.", code="NOT_MOVABLE"
        )
    if session.provider_override:
        raise Conflict(
            f"This session is billed through the provider {session.provider_override}, whatever its account. "
            "Clear provider_override first.",
            code="NOT_MOVABLE",
        )
    if session.is_running and _has_unsent_text(session):
        raise Conflict(
            "Its input box has unsent text, which a move would lose. Send or clear that first.",
            code="UNSENT_TEXT",
        )
    has_conversation = session.launch_id and session.claude_session_id
    context = plan.of(resolve(session, RESUME, is_leaving=True)).context if has_conversation else None
    host_id = session.project.host_id
    if target == (
        context.account if context else session.account or accounts.default_for(session.owner, host_id)
    ):
        raise Conflict(f"This session is already on {target}.", code="SAME_ACCOUNT")
    if context:
        if context.forks:
            raise Conflict("This fork has no transcript yet. Send it a message first.", code="NOT_MOVABLE")
        if not session.is_running:
            occupancy.require_free(context)
        account_moves.require_room(
            context.conversation_id, source=context.account, target=_beside(context, target)
        )
    elif target.host_id != host_id:
        raise Conflict(
            f"The account {target} is on another machine than the project. Choose one on its host.",
            code="OTHER_HOST",
        )
    return context


def _has_unsent_text(session: Session) -> bool:
    """The screen shows only part of a long text or a paste, so it cannot be typed again afterwards."""
    seen = session.last_launch.node.observing.look(str(session.launch_id))
    return bool(seen and seen.input_box == InputBox.DRAFT)


def _beside(context: LaunchContext, target: Account) -> Account:
    """The target as the conversation's machine has it. A pool's host borrows it."""
    worktree = context.worktree
    if not (worktree and worktree.is_pooled):
        return target
    if not worktree.lives_in_pool:
        raise Conflict("Its pool's host has been destroyed. Resume the session first.", code="NOT_MOVABLE")
    borrowing.require_token(target)
    return target.on(worktree.host_id)


def _is_in_turn(session: Session) -> bool:
    if session.activity == Session.Activity.WAITING:
        has_stalled = session.waiting_for.startswith(STALLED_START)
        return not has_stalled and session.waiting_for not in screen.STARTUP_DIALOGS.values()
    return session.activity == Session.Activity.WORKING or stalls.current().filter(session=session).exists()


def _carry(context: LaunchContext, target: Account) -> None:
    source, there = context.account, _beside(context, target)
    if context.worktree and context.worktree.is_pooled:
        borrowing.lend(target, context.worktree)
    account_moves.relocate(context.conversation_id, source=source, target=there)
    folders = [context.cwd, context.session.project.path]
    context.node.accounts.prepare_move(source.config, there.config, context.conversation_id, folders)


@transaction.atomic
def _record(actor: audit.Actor, session: Session, target: Account) -> None:
    launched = {"resolved_account": target} if session.launch_id else {}
    Session.objects.filter(pk=session.pk).update(account=target, **launched)
    Launch.objects.filter(pk=session.last_launch.pk).update(config_dir=target.on(session.host_id).config_dir)
    audit.record(actor, "session.move", session, left=session.resolved_account_id, joined=target.pk)
    changes.announce(SESSIONS_TOPIC)
