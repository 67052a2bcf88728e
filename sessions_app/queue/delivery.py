"""Types a session's queued prompts, one at a time, and only into an empty input box."""

import time
from pathlib import Path

from django.utils import timezone

from claude_code.config_folder.status import Status
from claude_code.terminal import paste, screen
from node.accounts import config_files
from node.holder.client import Holder
from sessions_app.models import QueuedPrompt
from sessions_app.options import CONFIRM_TIMEOUT_MS, SETTLE_MS
from sessions_app.queue import prompt_queue
from sessions_app.queue.prompt_queue import State

PERSON_QUIET_S = 0.75  # a key that a person just pressed may not be on the screen yet
SECOND_ENTER_AFTER_S = 1.5
TURN_STARTS_WITHIN_S = 5.0
BLOCKED_BY_DRAFT = "Waiting for the text in the input box to be sent or cleared."
NO_SUBMIT_KEY = (
    "The account's keybindings.json leaves no key that Commander can press to send a message. "
    "Bind chat:submit to one, such as meta+enter."
)
UNCONFIRMED = (
    "It was typed, but Claude Code did not confirm it. Look at the terminal before you send it again."
)


class Courier:
    def __init__(self, holder: Holder, config_dir: Path) -> None:
        self._holder = holder
        self._config_dir = config_dir
        self._typed_at = 0.0

    def turn_is_due(self, status: Status) -> bool:
        """The status file says idle for a moment after Enter."""
        return status.changed_at < self._typed_at and time.time() - self._typed_at < TURN_STARTS_WITHIN_S

    def step(self, pending: list[QueuedPrompt], status: Status | None, *, is_ready: bool) -> None:
        """`pending` holds the queued and sending prompts, in order."""
        idle = status if is_ready and status and status.activity == "idle" else None
        if sending := next((prompt for prompt in pending if prompt.state == State.SENDING), None):
            self._follow_up(sending, status, idle)
        elif pending and pending[0].state == State.QUEUED and idle and not self.turn_is_due(idle):
            self._send(pending[0])

    def _draft(self) -> str | None:
        shown = self._holder.screen()
        return screen.draft(shown.text, shown.bright)

    def _send(self, prompt: QueuedPrompt) -> None:
        draft = self._draft()
        submit = config_files.submit_keys(self._config_dir)
        obstacle = NO_SUBMIT_KEY if submit is None else BLOCKED_BY_DRAFT if draft else ""
        if obstacle and prompt.detail != obstacle:
            prompt_queue.move(prompt, State.QUEUED, detail=obstacle)
        if draft != "" or submit is None:
            return
        spell = paste.command_keystrokes if prompt.is_command else paste.message_keystrokes
        keystrokes = spell(prompt.text, submit)
        if prompt_queue.move(prompt, State.SENDING, sent_at=timezone.now()):
            typed_at = time.time()
            if self._holder.type_once(prompt.typing_key, keystrokes, quiet_s=PERSON_QUIET_S) == "busy":
                prompt_queue.move(prompt, State.QUEUED, sent_at=None)
            elif not prompt.is_command:  # a command starts no turn
                self._typed_at = typed_at

    def _follow_up(self, prompt: QueuedPrompt, status: Status | None, idle: Status | None) -> None:
        sent_at = prompt.sent_at.timestamp() if prompt.sent_at else 0.0
        waited = time.time() - sent_at
        if waited < (SETTLE_MS.get() if prompt.is_command else CONFIRM_TIMEOUT_MS.minimum) / 1000:
            return
        if not self._holder.has_typed(prompt.typing_key):  # the server died just before typing it
            prompt_queue.move(prompt, State.QUEUED, sent_at=None)
        elif prompt.is_command and idle and self._draft() == "":  # no hook reports a command
            prompt_queue.move(prompt, State.CONFIRMED)
        elif prompt.is_command and status and status.activity == "working" and status.changed_at >= sent_at:
            prompt_queue.move(prompt, State.CONFIRMED)  # a compaction may take minutes
        elif waited > CONFIRM_TIMEOUT_MS.get() / 1000:
            prompt_queue.move(prompt, State.UNKNOWN, detail=UNCONFIRMED)
        elif idle and idle.changed_at < sent_at and waited > SECOND_ENTER_AFTER_S:
            self._press_enter_again(prompt, waited)

    def _press_enter_again(self, prompt: QueuedPrompt, waited: float) -> None:
        """The CLI swallows Enter while it reads an image, or when it has removed an invisible character."""
        draft = self._draft()
        submit = config_files.submit_keys(self._config_dir)
        if submit and draft and (prompt.is_command or draft.startswith(" !") or not paste.is_command(draft)):
            # Quiet since the paste, so the draft is ours alone.
            self._holder.type_once(f"{prompt.typing_key}:enter", submit, quiet_s=waited)
