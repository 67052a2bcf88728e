"""Explains a launch that shows neither an input box nor a dialog that Commander knows."""

from claude_code.terminal import screen

PATIENCE_S = 10.0
BLANK_PATIENCE_S = 20.0  # on a busy machine the CLI takes seconds to draw anything
STILL_FOR_S = 4.0
MAX_QUOTED = 120
PREFIX = "a start that has stalled"


class SlowStart:
    """Watches the screen of a launch that is not ready. Times are seconds on any one steady clock."""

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
            self._reason = f"{PREFIX} ({_cause(text, has_status)})"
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
