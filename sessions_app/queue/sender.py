"""Types a session's queued prompts, one at a time. `decisions` says when."""

import math
from collections.abc import Callable

from common.errors import Refusal
from core import nodes
from node.launches.data import Presence
from node.observing.data import Observation, Typed, Typing
from sessions_app import turns
from sessions_app.models import QueuedPrompt, Session
from sessions_app.options import CONFIRM_TIMEOUT_MS, SETTLE_MS
from sessions_app.queue import decisions, prompt_queue
from sessions_app.queue.decisions import NextPrompt, Queue, Sending, Step

State = QueuedPrompt.State

AT_ONCE, SOON_S, LATER_S = 0.0, 0.1, 1.0
BLOCKED_BY_DRAFT = "Waiting for the text in the input box to be sent or cleared."
NO_SUBMIT_KEY = (
    "The account's keybindings.json leaves no key that Commander can press to send a message. "
    "Bind chat:submit to one, such as meta+enter."
)
UNCONFIRMED = (
    "It was typed, but Claude Code did not confirm it. Look at the terminal before you send it again."
)
FILES_AGAIN_S = 10.0

# Each puts the files that a prompt names on a machine, and returns the text with their paths there.
localisers: list[Callable[[str, int | None], str]] = []  # set in commander_site.wiring


class PromptSender:
    """Sends one launch's prompts. Its times are on the server's steady clock."""

    def __init__(self, host_id: int | None) -> None:
        self._host_id, self._node = host_id, nodes.of(host_id)
        self._files_failed: dict[str, float] = {}  # when, for the prompt with this typing key
        self._has_tried = False
        self._typed_key = ""
        self._typed_at = 0.0
        self._turn_due_since: float | None = None

    def step(
        self, session: Session, unsent: list[QueuedPrompt], seen: Observation, *, is_held: bool, now: float
    ) -> float:
        """Returns the seconds until the next step is due, which is zero if a row has changed."""
        if seen.presence != Presence.ALIVE:  # each call would wait for the terminal, and hold up the others
            return math.inf
        if sending := next((prompt for prompt in unsent if prompt.state == State.SENDING), None):
            self._turn_due_since = None
            return self._follow_up(sending, seen, now)
        prompt = unsent[0] if unsent else None
        step = decisions.next_step(seen, self._queue(session, prompt, seen, is_held, now))
        if step == Step.GIVE_UP_TURN:
            turns.give_up_due_turn(session, has_transcript=bool(seen.transcript_bytes))
            return AT_ONCE
        if step == Step.CLEAR_THE_WAY:
            self._node.observing.clear_the_way(seen.launch_id, f"clear:{session.last_turn_id}")
            return LATER_S
        if prompt and step == Step.TYPE:
            return self._type(session, prompt, seen, now)
        if prompt and step == Step.REPORT_DRAFT:
            return _explain(prompt, BLOCKED_BY_DRAFT)
        return math.inf if step == Step.NOTHING else LATER_S

    def _queue(
        self, session: Session, prompt: QueuedPrompt | None, seen: Observation, is_held: bool, now: float
    ) -> Queue:
        is_due = seen.is_at_rest and not is_held and prompt_queue.is_turn_due(session.last_launch)
        self._turn_due_since = (self._turn_due_since or now) if is_due else None
        return Queue(
            next=NextPrompt(prompt.is_being_edited(), passes_pause=prompt.position < 0) if prompt else None,
            is_held=is_held,
            is_paused=session.is_queue_paused,
            has_unknown_prompt=session.last_launch.typed_prompt_id is not None,
            turn_due_for_s=None if self._turn_due_since is None else now - self._turn_due_since,
        )

    def _type(self, session: Session, prompt: QueuedPrompt, seen: Observation, now: float) -> float:
        observing = self._node.observing
        # Asked first, so that a prompt does not show as being sent again and again while it cannot be.
        # A new agent should not wait for that, and nothing is in its way yet.
        is_first_try, self._has_tried = not self._has_tried, True
        is_new = is_first_try and session.activity == Session.Activity.STARTING
        outlook = Typed.YES if is_new else observing.can_type(seen.launch_id)
        if outlook == Typed.NO_SUBMIT_KEY:
            return _explain(prompt, NO_SUBMIT_KEY)
        if outlook == Typed.NOT_NOW:
            return SOON_S
        if not self._localise(prompt, now):
            return LATER_S
        if prompt_queue.claim(session, prompt):
            if observing.type_if_idle(seen.launch_id, _typing(prompt)) == Typed.YES:
                self._typed_key, self._typed_at = prompt.typing_key, now
            else:
                prompt_queue.unclaim(prompt)
        return AT_ONCE

    def _localise(self, prompt: QueuedPrompt, now: float) -> bool:
        """Whether the prompt's files are on the agent's machine, and its text names them there."""
        if now < self._files_failed.get(prompt.typing_key, -math.inf) + FILES_AGAIN_S:
            return False
        text = prompt.text
        try:
            for localise in localisers:
                text = localise(text, self._host_id)
        except Refusal as refusal:
            self._files_failed = {prompt.typing_key: now}
            _explain(prompt, f"Its files could not be put where the agent runs. {refusal}")
            return False
        return text == prompt.text or prompt_queue.move(prompt, State.QUEUED, text=text)

    def _follow_up(self, prompt: QueuedPrompt, seen: Observation, now: float) -> float:
        observing = self._node.observing
        if prompt.typing_key != self._typed_key:  # the server stopped, or the terminal did not answer
            if not observing.has_typed(seen.launch_id, prompt.typing_key):
                prompt_queue.unclaim(prompt)
                return AT_ONCE
            self._typed_key, self._typed_at = prompt.typing_key, now
        sending = Sending(
            now - self._typed_at, prompt.is_command, SETTLE_MS.get() / 1000, CONFIRM_TIMEOUT_MS.get() / 1000
        )
        step = decisions.follow_up(seen, sending)
        if step == Step.CONFIRM:
            prompt_queue.move(prompt, State.CONFIRMED)
        elif step == Step.GIVE_UP_PROMPT:
            prompt_queue.move(prompt, State.UNKNOWN, detail=UNCONFIRMED)
        elif step == Step.SUBMIT_AGAIN:
            observing.submit_again(seen.launch_id, _typing(prompt), sending.typed_s_ago)
        return AT_ONCE if step in (Step.CONFIRM, Step.GIVE_UP_PROMPT) else SOON_S


def _typing(prompt: QueuedPrompt) -> Typing:
    return Typing(prompt.typing_key, prompt.text, prompt.is_command)


def _explain(prompt: QueuedPrompt, obstacle: str) -> float:
    if prompt.detail != obstacle:
        prompt_queue.move(prompt, State.QUEUED, detail=obstacle)
    return LATER_S
