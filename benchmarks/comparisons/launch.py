"""From the launch to the model's first request, against the CLI started by hand."""

import contextlib
import time
from statistics import median

import pexpect

from tests.support.commander import Commander
from tests.support.lab import Lab
from tests.support.waiting import wait_for

from ..figures import Figure, take_turns
from ..shells import COLS, ROWS
from ..stage import serving

ROUNDS = 21
PERSONA = "developer"


def run() -> list[Figure]:
    with serving() as commander:
        assert commander.api is not None
        persona = commander.api.ok("GET", f"/personas/{PERSONA}")
        ours, theirs = take_turns(
            lambda: _through_commander(commander),
            lambda: _bare(commander.lab, persona["model"], persona["current_prompt"]),
            rounds=ROUNDS,
        )
    return [
        Figure(
            what="launch to first model request",
            unit="s",
            value=median(ours),
            peer="bare CLI",
            peer_value=median(theirs),
            at_most=1.5,
        )
    ]


def _through_commander(commander: Commander) -> float:
    session = commander.create(persona_id=PERSONA)
    commander.lab.model.requests.clear()
    began = time.monotonic()
    session.launch()
    arrived: float = session.wait(commander.lab.model.turns, "the first request")[0].received_at
    session.stop()
    return arrived - began


def _bare(lab: Lab, model: str, prompt: str) -> float:
    """The prompt is an argument, which is the quickest way to give one."""
    arguments = ["--model", model, "--permission-mode", "manual", "--", prompt]
    lab.model.requests.clear()
    began = time.monotonic()
    cli = pexpect.spawn(str(lab.claude), arguments, env=lab.cli_env, cwd=lab.project, dimensions=(ROWS, COLS))

    def has_asked() -> bool:
        with contextlib.suppress(pexpect.TIMEOUT):
            while cli.read_nonblocking(1 << 16, timeout=0.02):  # it would block on a full terminal
                pass
        return bool(lab.model.turns())

    with contextlib.closing(cli):
        wait_for(has_asked, "the bare CLI's first request")
    arrived: float = lab.model.turns()[0].received_at
    return arrived - began
