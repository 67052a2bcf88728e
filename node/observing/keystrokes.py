"""Types into an agent's terminal. Each function acts on a look that its caller has just taken."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path

from claude_code.terminal import paste, trust_dialogs
from node.accounts import config_files
from node.launches.data import Presence
from node.observing.data import InputBox, Typed, Typing
from node.observing.observer import Observer

PERSON_QUIET_S = 0.75  # a key that a person just pressed may not be on the screen yet
DIALOG_LOOK_S = 0.15
DIALOG_KEY_S = 1.5  # for an arrow to show. A dialog ignores keys for a moment after it opens.
DIALOG_PATIENCE_S = 15.0
CLEARING_KEYS = {InputBox.RETURNED_PROMPT: paste.CLEAR_DRAFT, InputBox.LIMIT_MENU: paste.ESCAPE}


def can_type(observer: Observer) -> Typed:
    """Typing nothing tells whether a person is typing."""
    return _type(observer, f"probe:{uuid.uuid4()}", lambda submit: b"")


def type_if_idle(observer: Observer, typing: Typing) -> Typed:
    spell = paste.command_keystrokes if typing.is_command else paste.message_keystrokes
    typed = _type(observer, typing.key, lambda submit: spell(typing.text, submit))
    if typed == Typed.YES and not typing.is_command:
        observer.drafts.note_typed(typing.text, observer.status)
    return typed


def _type(observer: Observer, key: str, spell: Callable[[bytes], bytes]) -> Typed:
    """A turn that the server has not acknowledged may be a reason not to type, so it counts as one."""
    seen = observer.latest
    if not seen.is_at_rest or seen.ended_turns or seen.input_box != InputBox.EMPTY:
        return Typed.NOT_NOW
    submit = config_files.submit_keys(Path(observer.target.config_dir))
    if submit is None:
        return Typed.NO_SUBMIT_KEY
    outcome = observer.terminal.type_once(key, spell(submit), quiet_s=PERSON_QUIET_S)
    return Typed.NOT_NOW if outcome == "busy" else Typed.YES


def submit_again(observer: Observer, typing: Typing, typed_s_ago: float) -> None:
    """The CLI swallows Enter while it reads an image, or when it has removed an invisible character."""
    seen, draft = observer.latest, observer.draft
    if not seen.is_at_rest or seen.ended_turns or seen.input_box != InputBox.DRAFT or not draft:
        return
    submit = config_files.submit_keys(Path(observer.target.config_dir))
    if submit and (typing.is_command or draft.startswith(" !") or not paste.is_command(draft)):
        # Nobody has typed since the paste, so the draft is Commander's alone.
        observer.terminal.type_once(f"{typing.key}:enter", submit, quiet_s=typed_s_ago)


def clear_the_way(observer: Observer, key: str) -> None:
    """Takes away a returned prompt or the limit's menu. A person's draft stays."""
    seen = observer.latest
    if seen.is_at_rest and seen.input_box in CLEARING_KEYS and observer.status:
        # Each time that the menu opens, the status changes.
        once = f"{key}:{seen.input_box}:{observer.status.changed_at}"
        observer.terminal.type_once(once, CLEARING_KEYS[seen.input_box], quiet_s=PERSON_QUIET_S)


def answer_trust(observer: Observer, digest: str, accepts: bool) -> bool:
    """Answers the trust dialog with this digest, looking again before each key. True once it has closed.

    The last key is pressed only once, since a second one would answer whichever dialog comes next.
    """
    deadline = time.monotonic() + DIALOG_PATIENCE_S
    before = moved_from = None
    moved_at, is_answered = 0.0, False
    while (now := time.monotonic()) < deadline:
        seen, dialog = observer.latest, observer.trust_dialog
        if seen.presence != Presence.ALIVE or not (dialog and seen.trust and seen.trust.digest == digest):
            return is_answered
        is_awaited = dialog == moved_from and now - moved_at < DIALOG_KEY_S
        # The cursor must have stood still, since a new dialog puts it back once.
        if dialog == before and not is_awaited and not is_answered:
            key = dialog.towards_yes if accepts else trust_dialogs.ESCAPE
            if observer.terminal.type_once(f"trust:{uuid.uuid4()}", key, quiet_s=PERSON_QUIET_S) != "busy":
                is_answered = key in (trust_dialogs.ENTER, trust_dialogs.ESCAPE)
                moved_from, moved_at = dialog, now
        before = dialog
        time.sleep(DIALOG_LOOK_S)
        observer.look()
    return False
