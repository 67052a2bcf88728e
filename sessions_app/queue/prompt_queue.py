"""The prompts that wait for an agent, and what became of each. `sender` types them."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from claude_code.terminal import paste
from claude_code.transcript.messages import readable
from common.errors import Conflict, Refusal
from core import audit, changes
from sessions_app import privacy
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, Launch, LaunchMode, QueuedPrompt, Session, Turn
from sessions_app.queue import pausing

State = QueuedPrompt.State
Kind = QueuedPrompt.Kind
Source = QueuedPrompt.Source

MAX_PROMPT_BYTES = 256 * 1024
MAX_QUEUED = 200
# Commander's own prompts go before all others, and a pause does not hold them.
BOOT_POSITION = -1
COMMAND_POSITION = -2
COMPACTION_POSITION = -3
UNDELIVERED = (State.QUEUED, State.UNKNOWN)
GO_ON = "Your last turn was cut short, through no fault of yours. Go on from where you stopped."
TASK_HEADING = "\n\nYour task:\n"  # between a boot prompt and its task
ALREADY_TYPED = "This prompt has already been typed. Queue your change as a new one."


def check_text(text: str) -> None:
    if (size := len(text.encode())) > MAX_PROMPT_BYTES:
        raise Refusal(
            f"The prompt has {size} bytes, and the limit is {MAX_PROMPT_BYTES}. Put the rest in a file.",
            code="PROMPT_TOO_LARGE",
        )
    if not paste.skeleton(text):
        raise Refusal("The prompt has no visible text.")


def check_command(line: str) -> None:
    if not re.fullmatch(r"/\w[^\n]*", line) or paste.clean(line) != line:
        raise Refusal("A command is one line that starts with a slash and its name, such as /compact.")


def _announce() -> None:
    changes.announce(PROMPTS_TOPIC, SESSIONS_TOPIC)


def label_of(text: str) -> str:
    return textwrap.shorten(text[:400], 80, placeholder="…").removeprefix("…") or f"{text[:79]}…"


def _append(session: Session, text: str, kind: str, source: str) -> QueuedPrompt:
    """After a turn has paused the queue, a new prompt is the answer to that, and so goes first."""
    check_text(text)
    queued = session.prompts.filter(state=State.QUEUED)
    if queued.count() >= MAX_QUEUED:
        raise Conflict(f"{MAX_QUEUED} prompts are already queued, which is the limit.", code="QUEUE_FULL")
    position = _last_position(session)
    if pausing.lift(session):
        behind = queued.filter(position__gte=0).values_list("pk", flat=True)
        for later, prompt_id in enumerate(list(behind), start=position + 1):
            queued.filter(pk=prompt_id).update(position=later)
    _announce()
    return session.prompts.create(
        kind=kind, source=source, text=text, label=label_of(text), position=position
    )


def _last_position(session: Session) -> int:
    return max(session.prompts.aggregate(last=Max("position"))["last"] or 0, 0)


@transaction.atomic
def enqueue(
    *, actor: audit.Actor, session: Session, text: str, kind: str = Kind.MESSAGE, is_review: bool = False
) -> QueuedPrompt:
    privacy.require_may_prompt(actor, session)
    if session.is_shell:
        raise Conflict(
            "A shell takes no prompts, since it would run them. Type in its terminal.", code="SHELL"
        )
    if kind == Kind.COMMAND:
        check_command(text := text.strip())
    sender = Source.PERSON if isinstance(actor, User) else ""
    prompt = _append(session, text, kind, Source.REVIEW if is_review else sender)
    audit.record(actor, "prompt.queue", session, prompt=prompt.pk)
    return prompt


def go_on(session: Session, *, repeats_prompt: bool = False) -> None:
    """Tells the agent to take up its last turn, ahead of the queue. It is told at most once.

    With `repeats_prompt`, a turn that the model never responded to gets its own prompt again.
    """
    current = Session.objects.get(pk=session.pk)
    turn = current.paused_after or current.last_turn
    if turn is None or turn.outcome == Turn.Outcome.DONE:
        turn = Turn()
    pausing.lift(session)
    if session.prompts.filter(state=State.QUEUED, kind=Kind.GO_ON).exists():
        return
    asked = turn.origin.text if turn.origin else turn.prompt
    is_repeatable = asked and not turn.has_output and not paste.is_command(asked)
    # Viewers can read the queue, so a secret that was typed by hand stays out of it.
    may_be_queued = turn.origin or readable(asked, MAX_PROMPT_BYTES // 4) == asked
    text = asked if repeats_prompt and is_repeatable and may_be_queued else GO_ON
    session.prompts.create(
        kind=Kind.GO_ON, text=text, label=label_of(text), position=BOOT_POSITION, continues=turn.origin
    )
    _announce()


def prepare_for_launch(session: Session, options: LaunchOptions, briefing: str) -> str:
    """Queues a launch's first message. Returns the task that the session's boot prompt carries."""
    earlier_task = session.last_launch.task
    session.prompts.filter(state=State.QUEUED).update(detail="")
    _announce()
    if not options.mode.has_boot_prompt:
        if options.task:
            _append(session, options.task, Kind.MESSAGE, Source.PERSON)
        return earlier_task
    pausing.lift(session)
    session.last_turn = None  # of another conversation
    stale, _ = session.prompts.filter(kind=Kind.BOOT, state__in=UNDELIVERED).delete()
    task = options.task or (earlier_task if stale else "")  # a task that never arrived is still owed
    text = f"{briefing}{TASK_HEADING}{task}" if briefing and task else briefing or task
    if text:
        check_text(text)
        label = f"{session.persona}'s boot prompt" if session.persona else "The launch's task"
        if options.mode == LaunchMode.BRIEF:
            label = "The brief"
        session.prompts.create(kind=Kind.BOOT, label=label, text=text, position=BOOT_POSITION)
    return task


def queue_startup_commands(session: Session, lines: Sequence[str]) -> None:
    """Queues commands before the boot prompt. Only lines that the descriptor has passed may come here."""
    session.prompts.filter(kind=Kind.COMMAND, position=COMMAND_POSITION).delete()
    for number, line in enumerate(lines, start=1):
        label = f"Applying startup command {number}/{len(lines)}"
        session.prompts.create(kind=Kind.COMMAND, label=label, text=line, position=COMMAND_POSITION)


def queue_repair(session: Session, command: str, *, then: str = "") -> None:
    """Queues a command of Commander's ahead of the queue, and `then` a message that has the agent go on."""
    queued = session.prompts.filter(state=State.QUEUED)
    if not queued.filter(kind=Kind.COMMAND, text=command).exists():
        session.prompts.create(kind=Kind.COMMAND, label=command, text=command, position=COMMAND_POSITION)
    if then and not queued.filter(kind=Kind.GO_ON).exists():
        session.prompts.create(kind=Kind.GO_ON, text=then, label=label_of(then), position=BOOT_POSITION)
    _announce()


def set_compaction(session: Session, *, is_wanted: bool) -> None:
    """Queues a launch's /compact. One that an earlier launch never typed is dropped."""
    session.prompts.filter(kind=Kind.COMMAND, position=COMPACTION_POSITION).delete()
    if is_wanted:
        session.prompts.create(
            kind=Kind.COMMAND, label="Compacting", text="/compact", position=COMPACTION_POSITION
        )


def move(prompt: QueuedPrompt, state: str, *, detail: str = "", **fields: Any) -> bool:
    """Changes a prompt's state. False if the prompt has changed since it was read."""
    unchanged = QueuedPrompt.objects.filter(
        pk=prompt.pk,
        state=prompt.state,
        attempt=prompt.attempt,
        position=prompt.position,
        held_at=prompt.held_at,
    )
    fields |= {"state": state, "detail": detail}
    if not unchanged.update(**fields):
        return False
    for name, value in fields.items():
        setattr(prompt, name, value)
    _announce()
    return True


@transaction.atomic
def claim(session: Session, prompt: QueuedPrompt) -> bool:
    """Marks a prompt as being typed. False if it, or the queue, has changed since they were read."""
    unchanged = Session.objects.filter(
        pk=session.pk,
        status=Session.Status.RUNNING,
        launch=session.launch_id,
        paused_by=session.paused_by,
        paused_after=session.paused_after_id,
    )
    if not unchanged.select_for_update(no_key=True).exists():
        return False
    first = session.prompts.filter(state=State.QUEUED).values_list("pk", flat=True).first()
    if first != prompt.pk or not move(prompt, State.SENDING, sent_at=timezone.now()):
        return False
    Launch.objects.filter(pk=session.last_launch.pk).update(typed_prompt=prompt)
    return True


@transaction.atomic
def unclaim(prompt: QueuedPrompt) -> None:
    """Puts back a prompt that turned out not to have been typed."""
    if move(prompt, State.QUEUED, sent_at=None):
        Launch.objects.filter(typed_prompt=prompt).update(typed_prompt=None)


def is_turn_due(launch: Launch) -> bool:
    """Whether a message has been typed whose turn has not ended."""
    typed = launch.typed_prompt
    return typed is not None and not typed.is_command and typed.state not in UNDELIVERED


def would_confirm(launch: Launch, received: Sequence[str]) -> bool:
    """Whether messages that the CLI reports include the last one typed, which is not confirmed yet."""
    typed = launch.typed_prompt
    if typed is None or typed.state == State.CONFIRMED:
        return False
    return any(paste.arrived_as(typed.text, text) for text in received)


def confirm(launch: Launch, received: Sequence[str]) -> None:
    if launch.typed_prompt and would_confirm(launch, received):
        # Whatever its state is by now: the sender may be giving it up at this moment.
        typed = QueuedPrompt.objects.filter(pk=launch.typed_prompt.pk, attempt=launch.typed_prompt.attempt)
        typed.update(state=State.CONFIRMED, detail="")
        _announce()


def on_prompt_submitted(call: HookCall) -> None:
    confirm(call.session.last_launch, [str(call.payload.get("prompt", ""))])


@transaction.atomic
def resend(*, actor: audit.Actor, prompt: QueuedPrompt) -> QueuedPrompt:
    privacy.require_may_prompt(actor, prompt.session)
    # If the first attempt is still in the input box, an Enter there confirms this one.
    if prompt.state != State.UNKNOWN or not move(prompt, State.QUEUED, attempt=prompt.attempt + 1):
        raise Conflict("Only a prompt whose arrival is unknown can be sent again.")
    pausing.lift(prompt.session)
    audit.record(actor, "prompt.resend", prompt.session, prompt=prompt.pk)
    return prompt


@transaction.atomic
def edit(*, actor: audit.Actor, prompt: QueuedPrompt, text: str) -> QueuedPrompt:
    privacy.require_may_prompt(actor, prompt.session)
    if prompt.is_command:
        raise Conflict("A command cannot be edited. Remove it instead.")
    check_text(text)
    label = label_of(text) if prompt.kind == Kind.MESSAGE else prompt.label
    # A new attempt, so that a sender which has read the old text cannot type it.
    queued = QueuedPrompt.objects.filter(pk=prompt.pk, state=State.QUEUED)
    if not queued.update(text=text, label=label, attempt=F("attempt") + 1, held_at=None):
        raise Conflict(ALREADY_TYPED, code="TYPED")
    audit.record(actor, "prompt.edit", prompt.session, prompt=prompt.pk)
    _announce()
    prompt.refresh_from_db()
    return prompt


def hold_for_edit(prompt: QueuedPrompt) -> None:
    """Makes the queue wait at this prompt for a minute, so that its old text is not sent."""
    if not QueuedPrompt.objects.filter(pk=prompt.pk, state=State.QUEUED).update(held_at=timezone.now()):
        raise Conflict(ALREADY_TYPED, code="TYPED")
    changes.announce(PROMPTS_TOPIC)


def release(prompt: QueuedPrompt) -> None:
    QueuedPrompt.objects.filter(pk=prompt.pk).update(held_at=None)
    changes.announce(PROMPTS_TOPIC)


@transaction.atomic
def reorder(*, actor: audit.Actor, session: Session, ids: Sequence[int]) -> None:
    """Orders the queue. `ids` names each queued message once. A command that it omits keeps its place."""
    privacy.require_may_steer(actor, session)
    movable = session.prompts.filter(state=State.QUEUED, position__gte=0)
    kinds = dict(movable.select_for_update().values_list("pk", "kind"))
    messages = {prompt_id for prompt_id, kind in kinds.items() if kind == Kind.MESSAGE}
    if len(set(ids)) != len(ids) or not messages <= set(ids) <= kinds.keys():
        raise Conflict(
            "The queue has changed. Read it again, and name each queued message once.", code="QUEUE_CHANGED"
        )
    named = iter(ids)
    for position, prompt_id in enumerate(kinds, start=_last_position(session) + 1):
        movable.filter(pk=next(named) if prompt_id in ids else prompt_id).update(position=position)
    audit.record(actor, "prompt.reorder", session, prompts=list(ids))
    _announce()


@transaction.atomic
def withdraw(*, actor: audit.Actor, prompt: QueuedPrompt) -> None:
    removed, _ = QueuedPrompt.objects.filter(pk=prompt.pk, state__in=UNDELIVERED).delete()
    if not removed:
        raise Conflict("This prompt has already been typed.")
    audit.record(actor, "prompt.withdraw", prompt.session, prompt=prompt.pk)
    _announce()


def settle(session: Session) -> list[str]:
    """Tidies the queue of a launch that has ended. Returns the labels of undelivered prompts."""
    session.prompts.filter(state=State.SENDING).update(
        state=State.UNKNOWN, detail="The session ended before Claude Code confirmed it."
    )
    session.prompts.filter(state=State.QUEUED).update(
        detail="The session ended first. It is sent when the session is launched again."
    )
    _announce()
    return list(session.prompts.filter(state__in=UNDELIVERED).values_list("label", flat=True))
