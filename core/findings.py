"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

from django.core.management.base import BaseCommand

State = Literal["ok", "warning", "failed"]

STYLES = {"ok": "SUCCESS", "warning": "WARNING", "failed": "ERROR"}


@dataclass(frozen=True)
class CheckResult:
    """The result of one check. A warning is about something that only some features need."""

    check: str
    state: State
    detail: str
    remedy: str = ""

    @classmethod
    def from_message(cls, check: str, message: str, state: State = "failed") -> "CheckResult":
        """A result made from a refusal: its first sentence is the cause, and the rest is the remedy."""
        cause, stop, remedy = message.replace("\n", ". ").replace(".. ", ". ").partition(". ")
        return cls(check, state, cause + stop.strip(), remedy)


def show(command: BaseCommand, finding: CheckResult) -> None:
    def plain(text: str) -> str:  # a host's words must not steer the terminal
        return "".join(character if character.isprintable() else " " for character in text)

    state = getattr(command.style, STYLES[finding.state])(f"{finding.state:8}")
    command.stdout.write(f"{state} {finding.check}: {plain(finding.detail)}")
    if finding.remedy:
        command.stdout.write(f"{'':8} {plain(finding.remedy)}")
    command.stdout.flush()
