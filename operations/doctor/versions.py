"""Claude Code updates itself, so each new version is tried, and the inbox is told of a failure."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator

from claude_code.program import installation
from common import processes
from core import cli_program, own_program
from core.background import Loop
from core.findings import CheckResult
from inbox import cards
from node.shell.data import CLI_VARIABLE
from operations.doctor import trial
from operations.doctor.scratch import IN_TRIAL
from operations.models import CliTrial
from operations.options import TRIAL_ENABLED
from personas import descriptor

CARD = "cli_trial"
CHECK_S = 60.0


def how_to_pin() -> str:
    tested = descriptor.get().tested_version
    folder = f"~/claude-{tested}"
    return (
        f"To pin the tested version, run `{installation.install_command(prefix=folder, version=tested)}`, "
        f"set {CLI_VARIABLE} to {folder}/bin/claude, and restart Commander."
    )


def try_installed() -> Iterator[CheckResult]:
    status = cli_program.status()
    if status.problem or not status.path or not status.version:
        yield CheckResult("Claude Code", "failed", status.problem or "Not found", how_to_pin())
        return
    yield CheckResult("Claude Code", "ok", f"{status.version} at {status.path}")
    findings = []
    for finding in trial.run(status.path, remedy=how_to_pin()):
        findings.append(finding)
        yield finding
    _record(status.version, findings)


def _record(version: str, findings: list[CheckResult]) -> None:
    stored = list(map(dataclasses.asdict, findings))
    CliTrial.objects.update_or_create(version=version, defaults={"findings": stored})
    cards.withdraw(kind=CARD, key=version)
    if failed := [finding for finding in findings if finding.state == "failed"]:
        lines = [f"{finding.check}: {finding.detail}" for finding in failed]
        cards.show(
            kind=CARD,
            key=version,
            title=f"Claude Code {version} failed Commander's trial",
            summary=f"What broke: {', '.join(finding.check for finding in failed)}.",
            details={"text": how_to_pin(), "inputs": "\n".join(lines)},
            actions=[cards.Action("dismiss", "Dismiss")],
        )


class VersionTrialLoop(Loop):
    """Starts a trial whenever a version of Claude Code appears that has not been tried."""

    def __init__(self) -> None:
        super().__init__("check of Claude Code's version", self._check)
        self._started: dict[str, processes.Child] = {}

    def _check(self) -> float:
        version = cli_program.status().version
        if version is None or any(process.poll() is None for process in self._started.values()):
            return CHECK_S
        for card in cards.pending().filter(kind=CARD).exclude(key=version):
            cards.close(card)
        known = {
            descriptor.get().tested_version,
            *self._started,
            *CliTrial.objects.values_list("pk", flat=True),
        }
        if TRIAL_ENABLED.get() and version not in known:
            # A process of its own finishes and tidies up, whatever becomes of the server.
            self._started[version] = processes.start(
                [*own_program.COMMAND, "doctor", "--cli"],
                env=os.environ | own_program.search_path(),
                apart=True,
            )
        return CHECK_S


def running() -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if os.environ.get(IN_TRIAL) else VersionTrialLoop().running()
