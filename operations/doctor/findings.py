"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckResult:
    """The result of one check. A warning is about something that only some features need."""

    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""
