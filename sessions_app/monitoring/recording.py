"""Writes an observation into the rows of its session, its launch and its turns, in one transaction."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from claude_code.transcript.layout import CONVERSATION_ID
from claude_code.transcript.records import storable
from core import changes
from core.models import Conversation
from node.launches.data import Presence
from node.observing.data import Observation
from node.wire.data import NodeFailed
from sessions_app import conversations, turns
from sessions_app.launch import sandboxed_folders
from sessions_app.models import SESSIONS_TOPIC, Launch, Session
from sessions_app.monitoring import observations
from sessions_app.queue import decisions, pausing, prompt_queue

# Each gives a reason for every session id that something holds. Such a session is `waiting`, and is typed
# no prompt. Announce SESSIONS_TOPIC when a hold begins or ends.
hold_sources: list[Callable[[], Mapping[int, str]]] = []  # set in commander_site.wiring


class ForeignConversation(NodeFailed):
    """The observation is not recorded. The session can still be stopped."""


def holds() -> dict[int, str]:
    return {session_id: reason for source in hold_sources for session_id, reason in source().items()}


def needs_recording(session: Session, seen: Observation, hold: str) -> bool:
    """Whether the rows, as they were last read, lack anything of this observation. It makes no query."""
    prompts = seen.open_turn.prompts if seen.open_turn else ()
    return bool(
        seen.ended_turns
        or (seen.conversation_id and seen.conversation_id != session.claude_session_id)
        or (prompts and (session.paused_after_id or prompt_queue.would_confirm(session.last_launch, prompts)))
        or _session_changes(session, seen, hold)
        or _launch_changes(session.last_launch, seen)
    )


def record(seen: Observation, *, is_last: bool = False) -> None:
    """A turn's outcome, all that follows from it, and the change to idle become visible together."""
    with transaction.atomic():
        running = Session.objects.filter(launch_id=seen.launch_id, status=Session.Status.RUNNING)
        session = running.select_for_update(no_key=True).first()
        if session is None:
            return
        named = {seen.conversation_id, *(turn.conversation_id for turn in seen.ended_turns)}
        _require_own(session.last_launch, named - {"", session.claude_session_id})
        if seen.conversation_id and seen.conversation_id != session.claude_session_id:
            conversations.link(session, seen.conversation_id)
            running.update(claude_session_id=seen.conversation_id)
        if seen.transcript_bytes:
            Conversation.objects.filter(pk=seen.conversation_id, has_messages=False).update(has_messages=True)
        turn_before = session.last_turn_id
        turns.store(session, seen, has_launch_ended=is_last)
        if seen.open_turn and seen.open_turn.prompts:
            prompt_queue.confirm(session.last_launch, seen.open_turn.prompts)
            pausing.lift(session)
        session.refresh_from_db()
        session_changes = _session_changes(session, seen, holds().get(session.pk, ""))
        # On a busy server, a short turn can be over before the session is seen to work.
        has_worked = session.last_turn_id != turn_before and session.activity == Session.Activity.IDLE
        if has_worked or "activity" in session_changes or "waiting_for" in session_changes:
            session_changes["activity_since"] = timezone.now()
        running.update(**session_changes)
        sandboxed_folders.note_move(session.last_launch, storable(seen.cwd))
        Launch.objects.filter(pk=seen.launch_id).update(**_launch_changes(session.last_launch, seen))
        changes.announce(SESSIONS_TOPIC)
    if seen.ended_turns:
        session.last_launch.node.observing.acknowledge(
            seen.launch_id, [turn.key for turn in seen.ended_turns]
        )


def _require_own(launch: Launch, conversation_ids: set[str]) -> None:
    """A node speaks only for its own machine's conversations."""
    if launch.host_id and (
        not all(map(CONVERSATION_ID.fullmatch, conversation_ids))
        or Conversation.objects.filter(pk__in=conversation_ids).exclude(host_id=launch.host_id).exists()
    ):
        raise ForeignConversation("The host named a conversation that is not its own.")


def catch_up(session: Session) -> None:
    """Records what a launch is doing at this moment, such as the permission mode just before a stop."""
    if seen := session.last_launch.node.observing.look(str(session.launch_id)):
        with contextlib.suppress(ForeignConversation):
            record(replace(seen, launch_id=str(session.launch_id)))


def record_last_turns(session: Session) -> None:
    """Records what is left in the transcript of a launch whose program has ended."""
    session.refresh_from_db(fields=["claude_session_id"])
    seen = session.last_launch.node.observing.last_turns(observations.target_of(session))
    with contextlib.suppress(ForeignConversation):
        record(replace(seen, launch_id=str(session.launch_id)), is_last=True)


def _session_changes(session: Session, seen: Observation, hold: str) -> dict[str, Any]:
    fields = {"model": storable(seen.model) or session.model}
    if seen.presence == Presence.ALIVE:
        is_turn_due = prompt_queue.is_turn_due(session.last_launch)
        activity, waiting_for = decisions.shown_activity(seen, hold=hold, is_turn_due=is_turn_due)
        fields |= {"activity": activity, "waiting_for": storable(waiting_for)}
    return _differing(session, **fields)


def _launch_changes(launch: Launch, seen: Observation) -> dict[str, Any]:
    return _differing(
        launch,
        is_reachable=seen.presence != Presence.UNKNOWN,
        current_permission_mode=seen.permission_mode or launch.current_permission_mode,
        current_cwd=storable(seen.cwd) or launch.current_cwd,
    )


def _differing(row: Session | Launch, **fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if getattr(row, name) != value}
