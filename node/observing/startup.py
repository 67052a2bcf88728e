"""Decides when a launch is ready for its first prompt, and says what holds it up until then.

It reads no clock, file or socket. Times are seconds on any one steady clock.
"""

from dataclasses import dataclass

from claude_code.config_folder.status import Activity, Status
from claude_code.terminal import screen
from node.observing.data import STALLED_START

HOOKS_RUN_WITHIN_S = 8.0  # of the CLI having a status
PATIENCE_S = 10.0
BLANK_PATIENCE_S = 20.0  # on a busy machine the CLI takes seconds to draw anything
STILL_FOR_S = 4.0
MAX_QUOTED = 120


@dataclass(frozen=True)
class Doing:
    activity: Activity
    waiting_for: str = ""


@dataclass(frozen=True)
class Sight:
    """What one look at a starting launch has found."""

    status: Status | None
    text: str = ""
    has_input_box: bool = False
    has_limit_menu: bool = False  # so it has had a turn, and was ready before the server restarted
    is_logged_in: bool | None = True  # None until the CLI has said
    hooks_are_unproven: bool = False


class Startup:
    def __init__(self, *, is_ready: bool = False) -> None:
        self.is_ready = is_ready
        self.hooks_failed = False
        self._hooks_due_at: float | None = None
        self._has_worked = False
        self._stall = StallDetector()

    def hindrance(self, sight: Sight, now: float) -> Doing | None:
        """What the launch is doing, for as long as its status file is not the whole truth."""
        status = sight.status
        self.is_ready |= sight.has_limit_menu
        if self.is_ready:
            return None
        if status is None:
            if dialog := screen.startup_dialog(sight.text):
                self._stall = StallDetector()  # the time that a person takes does not count
                return Doing(Activity.WAITING, dialog)
            return self._starting(sight, now)
        if status.activity == Activity.WAITING:  # a dialog comes before the first hook
            self._hooks_due_at, self._stall = None, StallDetector()
            return None
        if sight.hooks_are_unproven:
            self._hooks_due_at = self._hooks_due_at or now + HOOKS_RUN_WITHIN_S
            self.hooks_failed = now > self._hooks_due_at
            return Doing(Activity.STARTING)
        if status.activity == Activity.WORKING:
            self._has_worked = True
            return None
        # A CLI says idle just before some dialogs, and before some failures.
        if sight.is_logged_in is False:
            return Doing(Activity.WAITING, screen.LOGIN)
        self.is_ready = bool(sight.is_logged_in) and sight.has_input_box
        if self.is_ready or self._has_worked:
            return None
        return Doing(Activity.STARTING) if sight.has_input_box else self._starting(sight, now)

    def _starting(self, sight: Sight, now: float) -> Doing:
        reason = self._stall.reason(sight.text, has_status=sight.status is not None, now=now)
        return Doing(Activity.WAITING, reason[:200]) if reason else Doing(Activity.STARTING)


class StallDetector:
    """Explains a launch that shows neither an input box nor a dialog that Commander knows."""

    def __init__(self) -> None:
        self._first_seen_at: float | None = None
        self._changed_at = 0.0
        self._text = ""
        self._reason = ""

    def reason(self, text: str, *, has_status: bool, now: float) -> str:
        """What to tell a person, once the screen has stood still for a while. Empty until then."""
        if self._first_seen_at is None:
            self._first_seen_at = self._changed_at = now
        if text != self._text:
            self._text, self._changed_at = text, now
        waited = now - self._first_seen_at
        is_still = waited >= PATIENCE_S and text.strip() and now - self._changed_at >= STILL_FOR_S
        if is_still or (waited >= BLANK_PATIENCE_S and not self._reason):
            self._reason = f"{STALLED_START} ({_cause(text, has_status)})"
        return self._reason


def _cause(text: str, has_status: bool) -> str:
    if not text.strip():
        return "Claude Code has shown nothing"
    if not has_status and screen.draft(text, text) is not None:
        return (
            "Claude Code writes no status file in the account's folder, so a wrapper may have chosen another"
        )
    last_line = text.strip().splitlines()[-1].strip()
    return f"there is no input box, and the terminal ends with: {last_line[:MAX_QUOTED]}"
