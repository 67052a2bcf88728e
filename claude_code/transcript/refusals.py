"""How the CLI shows that the API refuses an account: at its limit, or with a login that has expired."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import section
from claude_code.hooks.status_line import LATEST_TIME, WINDOWS
from claude_code.terminal.screen import INPUT_MARK
from claude_code.transcript import messages
from claude_code.transcript.transcript_tail import TranscriptTail

EVENT = "StopFailure"
LIMIT, LOGIN = "limit", "login"
CAUSES = {"rate_limit": LIMIT, "authentication_failed": LOGIN}

# Without a subscription the CLI tries ten times, for minutes, and tells only its screen.
RETRYING = re.compile(r"[^\w\s●❯] (?:429 |.*limit reached).* · [Rr]etrying in .*attempt (\d+)/\d+")
PERSISTENT_ATTEMPT = 4
LINES_ABOVE_BOX = 6


@dataclass(frozen=True)
class Outcome:
    """Of one request of the main agent."""

    at: float
    is_error: bool
    resets_at: float | None = None
    is_model_limit: bool = False  # other models may still be used


def cause(payload: Mapping[str, Any]) -> str | None:
    """Of a turn that failed, if the account is to blame."""
    return CAUSES.get(str(payload.get("error")))


def is_retrying_at_limit(screen: str) -> bool:
    lines = [line for line in screen.split("\n") if line.strip()]
    box = max((row for row, line in enumerate(lines) if line.startswith(INPUT_MARK[0])), default=0)
    notes = (RETRYING.match(line) for line in lines[max(box - LINES_ABOVE_BOX, 0) : box])
    return any(note and int(note[1]) >= PERSISTENT_ATTEMPT for note in notes)


class Outcomes:
    """Follows a transcript for what became of its latest request."""

    def __init__(self, transcript: Path) -> None:
        self._tail = TranscriptTail(transcript)
        self._latest: Outcome | None = None

    def latest(self) -> Outcome | None:
        for record in self._tail.new_records():
            if record.get("type") == "assistant" and not record.get("isSidechain"):
                self._latest = _outcome(record) or self._latest
        return self._latest


def _outcome(record: dict[str, Any]) -> Outcome | None:
    moment = messages.written_at(record)
    is_error = bool(record.get("isApiErrorMessage"))
    if moment is None or (section(record, "message").get("model") == "<synthetic>" and not is_error):
        return None
    quota = section(record, "quotaLimits")
    resets_at = quota.get("resetsAt") if quota.get("status") == "rejected" else None
    if not isinstance(resets_at, int | float) or not 0 < resets_at < LATEST_TIME:
        return Outcome(moment.timestamp(), is_error)
    return Outcome(
        moment.timestamp(), is_error, resets_at, quota.get("rateLimitType") not in (*WINDOWS, None)
    )
