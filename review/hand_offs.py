"""Passes one session's work to another persona, and its answer back."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from claude_code.terminal import paste
from common.errors import Conflict, Refusal
from core import audit, changes
from core.models import Account, Conversation
from node.git.data import HEAD
from personas.models import Persona
from review import last_turn, work
from review.last_turn import LastTurn
from review.models import HandOff
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.new_session import create_and_launch
from sessions_app.models import Baseline, QueuedPrompt, Session, Turn
from sessions_app.queue import prompt_queue
from usage import reports
from usage.totals import Totals
from worktrees.models import REVIEW_TOPIC


@dataclass(frozen=True)
class ChainLink:
    """One session in a chain of hand-offs."""

    session: Session
    hand_off: HandOff | None  # None for the first
    totals: Totals


@dataclass(frozen=True)
class Chain:
    """The sessions that a piece of work has passed through."""

    links: list[ChainLink]
    totals: Totals  # with those of sessions that have been deleted


@dataclass(frozen=True)
class Reply:
    """What sending a session's work back would send."""

    turn: LastTurn
    problem: str  # why it cannot be sent
    sent_at: datetime | None  # when this turn's answer was sent before


def hand_off(*, actor: audit.Actor, sender: Session, persona: Persona, options: LaunchOptions) -> Session:
    """Launches a persona on a session's work.

    `options.task` is the new task. A refused launch leaves no session behind.
    """
    if sender.launch_id is None:
        raise Conflict(
            "This session has not been launched, so it has nothing to hand over.", code="NOT_LAUNCHED"
        )
    baseline = work.baseline_of(sender)
    briefing = _briefing(sender, baseline, options.task)

    @contextlib.contextmanager
    def linked(receiver: Session) -> Iterator[None]:
        with transaction.atomic():
            baseline.session, baseline.is_handed_over = receiver, True
            baseline.save(force_insert=True)
            link = HandOff.objects.create(
                receiver_id=receiver.pk, sender_id=sender.pk, chain_id=_chain_id(sender), task=options.task
            )
        try:
            yield
        except Refusal:
            link.delete()
            raise

    earlier = sender.last_agent_launch()
    # Work that was sandboxed stays so, unless the request says otherwise.
    sandbox = True if options.sandbox is None and earlier and earlier.sandbox else options.sandbox
    receiver = create_and_launch(
        actor=actor,
        project=sender.project,
        options=dataclasses.replace(options, task=briefing, sandbox=sandbox),
        around=linked,
        persona=persona,
        account=_account(actor, sender),
        env_name=sender.env_name,
        provider_override=sender.provider_override,
    )
    audit.record(actor, "session.hand_off", sender, to=receiver.pk, persona=persona.pk)
    changes.announce(REVIEW_TOPIC)
    return receiver


def _account(actor: audit.Actor, sender: Session) -> Account | None:
    """The sender's account. Work that leaves another person's private one goes on with the new owner's."""
    account = sender.account or sender.resolved_account
    is_anothers = account and account.owner_id and isinstance(actor, User) and actor.pk != account.owner_id
    return None if is_anothers else account


def _briefing(sender: Session, baseline: Baseline, task: str) -> str:
    turn = last_turn.of(sender)
    paragraphs = [
        f'Another agent, "{sender}", has handed you its work, which is in this folder.',
        turn.prompt and f"<its_task>\n{turn.prompt}\n</its_task>",
        f"<its_last_answer>\n{turn.answer}\n</its_last_answer>" if turn.answer else "It gave no answer.",
        _cut_short(turn),
        _how_to_see(sender, baseline),
    ]
    told = paste.inert("\n\n".join(filter(None, paragraphs)))
    return f"{told}\n\nWhat you are to do:\n{task or 'Go on from here, in your own role.'}"


def _how_to_see(sender: Session, baseline: Baseline) -> str:
    if baseline.commit in ("", HEAD):
        return ""
    caution = " Some files had uncommitted changes before it began." if baseline.stamps != "{}" else ""
    commit = baseline.commit
    if baseline.worktree:  # it may have been rebased
        with contextlib.suppress(Conflict):
            commit = work.node_of(sender).git.start_commit(baseline.workspace)
    return (
        f"It began from commit {commit}. `git diff {commit}` shows its changes, "
        f"and `git status` lists the new files that the diff leaves out.{caution}"
    )


def _cut_short(turn: LastTurn) -> str:
    """Says that a turn did not finish, or nothing if it did."""
    if turn.outcome == Turn.Outcome.FAILED:
        return f"The agent's last turn failed, so its work may be unfinished. {turn.error}".strip()
    if turn.outcome == Turn.Outcome.INTERRUPTED:
        return "The agent's last turn was interrupted, so its work may be unfinished."
    return ""


def reply_of(session: Session) -> Reply:
    link, turn = HandOff.objects.filter(pk=session.pk).first(), last_turn.of(session)
    if session.activity == Session.Activity.WORKING:
        problem = "The agent is still working. Wait for its answer."
    elif session.activity == Session.Activity.WAITING:
        problem = "The agent is waiting for a person, so its answer is not final."
    elif turn.outcome == Turn.Outcome.FAILED:
        problem = f"The agent's last turn failed ({turn.error}), so it has no answer to send. Ask it again."
    elif turn.outcome == Turn.Outcome.INTERRUPTED:
        problem = "The agent's last turn was interrupted, so it has no answer to send. Ask it again."
    else:
        problem = "" if turn.answer else "The agent has not answered yet."
    return Reply(turn, problem, link.sent_back_at if link and link.sent_turn_id == turn.turn_id else None)


def send_back(
    *, actor: audit.Actor, session: Session, note: str = "", turn_id: int | None = None
) -> QueuedPrompt:
    """Queues the last turn's answer on the session that handed the work over. `turn_id` is the one shown."""
    link = HandOff.objects.filter(pk=session.pk).first()
    sender = Session.objects.filter(pk=link.sender_id).first() if link else None
    if link is None or sender is None:
        why = "The session that handed it over has been deleted." if link else "Nobody handed it over."
        raise Conflict(f"This work cannot be sent back. {why}", code="NO_SENDER")
    reply = reply_of(session)
    if reply.problem:
        raise Conflict(reply.problem, code="NO_ANSWER")
    if turn_id not in (None, reply.turn.turn_id):
        raise Conflict(
            "The agent has answered again, so nothing was sent. Read its new answer.", code="CHANGED"
        )
    paragraphs = [
        paste.inert(f'Your work was handed to another agent, "{session}". Here is its answer.'),
        f"<its_answer>\n{paste.inert(reply.turn.answer)}\n</its_answer>",
        note or "Act on it.",
    ]
    with transaction.atomic():
        prompt = prompt_queue.enqueue(
            actor=actor, session=sender, text="\n\n".join(paragraphs), is_review=True
        )
        HandOff.objects.filter(pk=link.pk).update(
            sent_back_at=timezone.now(), sent_turn_id=reply.turn.turn_id
        )
        audit.record(actor, "session.send_back", session, to=sender.pk)
        changes.announce(REVIEW_TOPIC)
    return prompt


def _chain_id(session: Session) -> int:
    link = HandOff.objects.filter(pk=session.pk).first()
    return link.chain_id if link else session.pk


def chain(session: Session) -> Chain:
    """A session's chain, oldest first. One that was never part of a hand-off is a chain of one."""
    first_id = _chain_id(session)
    links = HandOff.objects.filter(chain_id=first_id).in_bulk()
    members = Session.objects.filter(Q(pk=first_id) | Q(pk__in=links)).select_related("persona")
    held = Conversation.objects.filter(session_id__in=[first_id, *links]).values_list("pk", flat=True)
    return Chain(
        [
            ChainLink(row, links.get(row.pk), reports.of_session(row.pk).totals)
            for row in members.order_by("id")
        ],
        reports.of_conversations(held).totals,
    )
