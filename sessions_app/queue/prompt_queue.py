"""The prompts that wait for an agent, and what became of each. `delivery` types them."""

import textwrap
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Max

from claude_code.terminal import paste
from common.errors import Conflict, Refusal
from core import audit, changes
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, LaunchMode, QueuedPrompt, Session

State = QueuedPrompt.State
Kind = QueuedPrompt.Kind

MAX_PROMPT_BYTES = 256 * 1024
MAX_QUEUED = 200
BOOT_POSITION = -1
COMMAND_POSITION = -2
COMPACTION_POSITION = -3
CLOCK_SLACK_S = 0.002  # transcripts keep whole milliseconds
UNDELIVERED = (State.QUEUED, State.UNKNOWN)


def check_text(text: str) -> None:
    if (size := len(text.encode())) > MAX_PROMPT_BYTES:
        raise Refusal(
            f"The prompt has {size} bytes, and the limit is {MAX_PROMPT_BYTES}. Put the rest in a file.",
            code="PROMPT_TOO_LARGE",
        )
    if not paste.skeleton(text):
        raise Refusal("The prompt has no visible text.")


def _announce() -> None:
    changes.announce(PROMPTS_TOPIC, SESSIONS_TOPIC)


def label_of(text: str) -> str:
    return textwrap.shorten(text[:400], 80, placeholder="…").removeprefix("…") or f"{text[:79]}…"


def _append(session: Session, text: str) -> QueuedPrompt:
    check_text(text)
    if session.prompts.filter(state=State.QUEUED).count() >= MAX_QUEUED:
        raise Conflict(f"{MAX_QUEUED} prompts are already queued, which is the limit.", code="QUEUE_FULL")
    _announce()
    return session.prompts.create(text=text, label=label_of(text), position=_last_position(session))


def _last_position(session: Session) -> int:
    return max(session.prompts.aggregate(last=Max("position"))["last"] or 0, 0)


@transaction.atomic
def enqueue(*, actor: audit.Actor, session: Session, text: str) -> QueuedPrompt:
    if session.is_shell:
        raise Conflict(
            "A shell takes no prompts, since it would run them. Type in its terminal.", code="SHELL"
        )
    prompt = _append(session, text)
    audit.record(actor, "prompt.queue", session, prompt=prompt.pk)
    return prompt


def put_first(session: Session, text: str) -> None:
    """A message of Commander's own, ahead of the queue. It is there at most once."""
    if not session.prompts.filter(state=State.QUEUED, text=text).exists():
        session.prompts.create(text=text, label=label_of(text), position=BOOT_POSITION)
        _announce()


def prepare_for_launch(session: Session, options: LaunchOptions, briefing: str) -> str:
    """Queues a launch's first message. Returns the task that the session's boot prompt carries."""
    earlier_task = session.last_launch.task
    session.prompts.filter(state=State.QUEUED).update(detail="")
    _announce()
    if not options.mode.has_boot_prompt:
        if options.task:
            _append(session, options.task)
        return earlier_task
    stale, _ = session.prompts.filter(kind=Kind.BOOT, state__in=UNDELIVERED).delete()
    task = options.task or (earlier_task if stale else "")  # a task that never arrived is still owed
    text = f"{briefing}\n\nYour task:\n{task}" if briefing and task else briefing or task
    if text:
        check_text(text)
        label = f"{session.persona}'s boot prompt" if session.persona else "The launch's task"
        if options.mode == LaunchMode.BRIEF:
            label = "The brief"
        session.prompts.create(kind=Kind.BOOT, label=label, text=text, position=BOOT_POSITION)
    return task


def queue_startup_commands(session: Session, lines: Sequence[str]) -> None:
    """They go before the boot prompt. Only lines that the descriptor has passed may come here."""
    session.prompts.filter(kind=Kind.COMMAND, position=COMMAND_POSITION).delete()
    for number, line in enumerate(lines, start=1):
        label = f"Applying startup command {number}/{len(lines)}"
        session.prompts.create(kind=Kind.COMMAND, label=label, text=line, position=COMMAND_POSITION)


def set_compaction(session: Session, *, is_wanted: bool) -> None:
    """One that an earlier launch never typed is not owed to this one."""
    session.prompts.filter(kind=Kind.COMMAND, position=COMPACTION_POSITION).delete()
    if is_wanted:
        session.prompts.create(
            kind=Kind.COMMAND, label="Compacting", text="/compact", position=COMPACTION_POSITION
        )


def move(prompt: QueuedPrompt, state: str, *, detail: str = "", **fields: Any) -> bool:
    """False if the prompt has changed since it was read."""
    unchanged = QueuedPrompt.objects.filter(
        pk=prompt.pk, state=prompt.state, attempt=prompt.attempt, position=prompt.position
    )
    fields |= {"state": state, "detail": detail}
    if not unchanged.update(**fields):
        return False
    for name, value in fields.items():
        setattr(prompt, name, value)
    _announce()
    return True


def confirm(session_id: int, received: str, *, at: float) -> None:
    """The CLI reported a message. Only the last prompt typed before then can be that one."""
    moment = datetime.fromtimestamp(at + CLOCK_SLACK_S, UTC)
    typed = (
        QueuedPrompt.objects.filter(session_id=session_id, sent_at__lte=moment).order_by("-sent_at").first()
    )
    if typed and typed.state != State.CONFIRMED and paste.arrived_as(typed.text, received):
        # The supervisor may be giving it up at this moment.
        same_attempt = QueuedPrompt.objects.filter(pk=typed.pk, attempt=typed.attempt)
        same_attempt.update(state=State.CONFIRMED, detail="")
        _announce()


def on_prompt_submitted(call: HookCall) -> None:
    confirm(call.session.pk, str(call.payload.get("prompt", "")), at=time.time())


@transaction.atomic
def resend(*, actor: audit.Actor, prompt: QueuedPrompt) -> QueuedPrompt:
    # `sent_at` stays: if the first attempt is still in the input box, an Enter there confirms this one.
    if prompt.state != State.UNKNOWN or not move(prompt, State.QUEUED, attempt=prompt.attempt + 1):
        raise Conflict("Only a prompt whose arrival is unknown can be sent again.")
    audit.record(actor, "prompt.resend", prompt.session, prompt=prompt.pk)
    return prompt


@transaction.atomic
def edit(*, actor: audit.Actor, prompt: QueuedPrompt, text: str) -> QueuedPrompt:
    if prompt.is_command:
        raise Conflict("A startup command cannot be edited. Remove it instead.")
    check_text(text)
    label = label_of(text) if prompt.kind == Kind.MESSAGE else prompt.label
    # A new attempt, so that a courier which has read the old text cannot type it.
    queued = QueuedPrompt.objects.filter(pk=prompt.pk, state=State.QUEUED)
    if not queued.update(text=text, label=label, attempt=F("attempt") + 1):
        raise Conflict("This prompt has already been typed. Queue your change as a new one.", code="TYPED")
    audit.record(actor, "prompt.edit", prompt.session, prompt=prompt.pk)
    _announce()
    prompt.refresh_from_db()
    return prompt


@transaction.atomic
def reorder(*, actor: audit.Actor, session: Session, ids: Sequence[int]) -> None:
    """`ids` names each queued message once. Startup commands and the boot prompt stay ahead of them."""
    queued = session.prompts.filter(state=State.QUEUED, kind=Kind.MESSAGE)
    if sorted(ids) != sorted(queued.select_for_update().values_list("pk", flat=True)):
        raise Conflict(
            "The queue has changed. Read it again, and name each queued message once.", code="QUEUE_CHANGED"
        )
    for position, prompt_id in enumerate(ids, start=_last_position(session) + 1):
        queued.filter(pk=prompt_id).update(position=position)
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
    """For a launch that has ended. Returns the labels of the prompts that have not arrived."""
    session.prompts.filter(state=State.SENDING).update(
        state=State.UNKNOWN, detail="The session ended before Claude Code confirmed it."
    )
    session.prompts.filter(state=State.QUEUED).update(
        detail="The session ended first. It is sent when the session is launched again."
    )
    _announce()
    return list(session.prompts.filter(state__in=UNDELIVERED).values_list("label", flat=True))
