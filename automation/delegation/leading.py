"""What a parent does with the children that it has: sends to them, waits for them and stops them."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from django.db import connection, transaction

from automation import facts, leftovers, progress
from automation.delegation import children
from automation.delegation.models import ParentCall
from automation.models import Task
from automation.progress import Progress
from claude_code.terminal import paste
from claude_code.transcript.failures import ApiFailure
from common.errors import Conflict, NotFound
from core import changes
from sessions_app import locks
from sessions_app.launch import confinement, confining, ending
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, QueuedPrompt, Session, Turn
from sessions_app.queue import prompt_queue

Kind = QueuedPrompt.Kind

CANCEL_SEEN_WITHIN_S = 0.5
LOOK_AGAIN_S = 5.0  # no topic tells of a session's lock being freed
BUSY = (Session.Activity.WORKING, Session.Activity.WAITING)
RUNNING = Progress(Task.State.RUNNING)


def child_of(parent: Session, child_id: int) -> Session:
    """A session reaches its own children alone, and not even theirs."""
    if child := parent.children.filter(pk=child_id).first():
        return child
    raise NotFound(f"You have no child {child_id}. A person may have deleted it.")


def send(*, parent: Session, child_id: int, text: str, key: str) -> None:
    """Queues a message. The queue types only into an empty input box, and never as a command."""
    prompt_queue.check_text(text)
    child, ceiling = child_of(parent, child_id), children.rights_of(parent)
    with locks.holding(child.pk) as child, transaction.atomic():
        if ParentCall.objects.filter(key=key).exists():
            return
        rights = confining.of_session(child)
        if not child.is_running or rights is None:
            raise Conflict(
                f"Child {child.pk} is not running, and only a person can resume it. Start another."
            )
        if confinement.within_rights(rights, ceiling) != rights:
            raise Conflict(
                f"Child {child.pk} may now do more than you, so it takes no message from you. Start another.",
                code="LESS_CONFINED",
            )
        prompt = prompt_queue.enqueue(actor=children.actor_of(parent), session=child, text=paste.inert(text))
        ParentCall.objects.create(key=key, child=child, prompt=prompt)


def last_prompt(child: Session) -> QueuedPrompt | None:
    return child.prompts.filter(kind__in=[Kind.BOOT, Kind.MESSAGE]).defer("text").order_by("id").last()


def progress_of(child_id: int) -> Progress:
    """How far a child has got with all that it has been given, by its parent or by a person."""
    try:
        with locks.holding(child_id, wait=False) as child:
            return RUNNING if child.is_preparing() else _progress(child)
    except locks.Busy:
        return RUNNING
    except NotFound:
        return Progress(Task.State.CANCELLED, "A person has deleted it.")


def _progress(child: Session) -> Progress:
    known = facts.of(Task(prompt=last_prompt(child), launch_id=child.launch_id), child)
    child.refresh_from_db()  # last, since its turn may have ended meanwhile
    if known.turn and not known.is_under_way:
        known = replace(known, turn=child.last_turn or known.turn, is_under_way=child.activity in BUSY)
    elif child.paused_after and child.activity == Session.Activity.IDLE:  # the rest of its queue waits
        known = replace(known, turn=child.paused_after, is_under_way=False)
    return progress.of(known)


def wait(
    child_ids: Sequence[int], *, for_all: bool, timeout_s: float, is_cancelled: Callable[[], bool]
) -> dict[int, Progress]:
    """Returns once all of the children, or one, have finished, or the time is up."""
    deadline, changed = time.monotonic() + timeout_s, threading.Event()

    def on_change(topics: frozenset[str]) -> None:
        if topics & {SESSIONS_TOPIC, PROMPTS_TOPIC}:
            changed.set()

    with changes.feed.listening(on_change):
        while True:
            changed.clear()
            found = {child_id: progress_of(child_id) for child_id in child_ids}
            finished = [one.is_final for one in found.values()]
            if all(finished) or (any(finished) and not for_all) or time.monotonic() >= deadline:
                return found
            connection.close()  # a wait can last hours, and a database has few connections
            next_look = min(deadline, time.monotonic() + LOOK_AGAIN_S)
            while True:
                time.sleep(CANCEL_SEEN_WITHIN_S)
                if is_cancelled():
                    return found
                if changed.is_set() or time.monotonic() >= next_look:
                    break


def stop(*, parent: Session, child: Session) -> None:
    actor = children.actor_of(parent)
    ending.stop_with_children(actor=actor, session_id=child.pk)
    leftovers.remove_worktrees(actor, child)


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """A child's answer is for its parent, so no person is called to read it while that one works."""
    is_awaited = session.parent and session.parent.activity in BUSY
    if not (is_awaited and turn.origin and turn.outcome == Turn.Outcome.DONE):
        return
    if turn.origin.kind == Kind.BOOT or ParentCall.objects.filter(prompt=turn.origin).exists():
        Turn.objects.filter(pk=turn.pk).update(news_at=None, awaits_notifying=False)
