"""Agents that never stop, at a price that is easy to add up."""

import time

from claude_code.program.scripted_model import tool
from tests.support.processes import has_argument

# Only fresh input costs anything, so a scripted response is a little over ten cents.
RATES = {"input": 1000, "output": 0, "cacheRead": 0, "cacheWrite5m": 0, "cacheWrite1h": 0}
FOREVER = [[tool("Bash", command=f"echo {number}")] for number in range(500)]
QUIET_S = 1.0


def set_prices(commander, model="claude"):
    """Later launches ask for no title, which would be billed at any moment of their first turn."""
    commander.set_variables(CLAUDE_CODE_DISABLE_TERMINAL_TITLE="1")
    commander.api.ok("PATCH", "/settings/model_pricing_json", {"value": {model: RATES}})


def costs(lab):
    return [turn.billed["input_tokens"] / 1000 for turn in lab.model.turns() if turn.billed]


def delegate(prompt):
    return tool("Agent", description="Help", prompt=prompt, subagent_type="general-purpose")


def waiting_hooks(lab):
    """The pids of hook scripts that have been waiting for a while, so that no request is under way."""
    return {
        process.pid
        for process in lab.processes()
        if has_argument(process, "SpendCheck")
        and time.time() - _born.setdefault(process.pid, time.time()) > QUIET_S
    }


_born = {}
