from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A warning is something that only some features need."""

    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""
