"""Puts a Claude Code through everything that Commander relies on, with the scripted model."""

import contextlib
import shlex
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from claude_code.program.scripted_model import SEARCHES_A_CALL, Json, hold, text, tool
from core.findings import CheckResult
from operations.doctor import scratch, trial_tools
from operations.doctor.scratch import Scratch, TrialFailed, expect

MODEL = "claude-sonnet-5"
LOOP_TURNS = 12


class TrialAgent:
    """A session of the throwaway Commander, driven through its API."""

    def __init__(self, stage: Scratch, **fields: Any) -> None:
        self.stage = stage
        self.id = stage.call("POST", "/projects/1/sessions", model_override=MODEL, **fields)["id"]
        self.path = f"/sessions/{self.id}"
        stage.model.requests.clear()
        stage.call("POST", f"{self.path}/launch")
        self.becomes("idle", "It never showed as idle with an empty input box")

    def becomes(self, activity: str, otherwise: str) -> None:
        def has_become() -> bool:
            row = self.stage.call("GET", self.path)
            if row["status"] != "running":
                raise TrialFailed(f"{otherwise}. {row['exit_message'][:300]}")
            return bool(row["activity"] == activity)

        expect(has_become, otherwise)

    def say(self, words: str) -> None:
        def is_confirmed() -> bool:
            prompts = self.stage.call("GET", f"{self.path}/prompts")["results"]
            return all(prompt["state"] == "confirmed" for prompt in prompts)

        self.stage.call("POST", f"{self.path}/prompts", text=words)
        expect(is_confirmed, "A typed prompt was not confirmed")

    def play(self, *turns: list[Json]) -> None:
        self.stage.model.scripts["trial"] = list(turns)
        self.say("RUN:trial")

    def finish(self, turns: int) -> None:
        expect(lambda: len(self.stage.model.turns()) >= turns, "The agent did not go on")
        self.becomes("idle", "The agent did not finish its turn")

    def answer(self, decision: str) -> None:
        cards = expect(
            lambda: self.stage.call("GET", "/approvals")["results"], "A permission request made no card"
        )
        self.stage.call("POST", f"/approvals/{cards[0]['id']}", decision=decision)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise TrialFailed(otherwise)


def status(stage: Scratch) -> str:
    agent, release = TrialAgent(stage), threading.Event()
    try:
        agent.play([hold(release), text("Done")])
        expect(stage.model.turns, "No request reached the model")
        agent.becomes("working", "It did not show as working during a turn")
    finally:
        release.set()
    agent.finish(turns=1)
    return "Idle and working are reported"


def delivery(stage: Scratch) -> str:
    agent, lines = TrialAgent(stage), [f"Line {number} of a long prompt, with 漢字." for number in range(200)]
    agent.say("\n".join(lines))
    agent.finish(turns=1)
    received = "".join(stage.model.turns()[-1].prompts)
    _require(all(received.count(line) == 1 for line in lines), "A long prompt did not arrive once and whole")
    agent.say("!touch ran")
    agent.finish(turns=2)
    _require(not (stage.project / "ran").exists(), "A prompt that starts with ! was run as a command")
    return "Prompts arrive once, whole and as text"


def approvals(stage: Scratch) -> str:
    agent, allowed, denied = TrialAgent(stage), stage.project / "allowed.txt", stage.project / "denied.txt"
    agent.play(*([tool("Write", file_path=str(path), content="Written")] for path in (allowed, denied)))
    agent.answer("allow")
    expect(allowed.exists, "A request that the inbox allowed was not carried out")
    agent.answer("deny")
    agent.finish(turns=3)
    _require(not denied.exists(), "A request that the inbox denied was carried out")
    return "The inbox can allow and deny"


def tool_denial(stage: Scratch) -> str:
    command = shlex.join([sys.executable, "-I", trial_tools.__file__, str(stage.project)])
    stage.call("POST", "/mcp/local", slug="trial", command=command, trust="trusted")
    stage.call("POST", "/personas", id="narrow", name="Narrow")
    binding = {"server_slug": "trial", "tool_allow": ["allowed"], "require_approval": False}
    stage.call("PUT", "/personas/narrow/mcp-bindings", bindings=[binding])
    # Approved beforehand, so that nothing but the limit stands in their way.
    agent = TrialAgent(stage, persona_id="narrow", cc_config={"allowed_tools": ["mcp__trial"]})
    names, before = ("allowed", "forbidden", "unlisted"), len(stage.model.turns())
    expect((stage.project / trial_tools.CONNECTED).exists, "It did not ask an MCP server for its tools")
    agent.play(*([tool(f"mcp__trial__{name}")] for name in names))
    agent.finish(turns=before + len(names) + 1)
    ran = [name for name in names if (stage.project / name).exists()]
    _require("allowed" in ran, "An MCP tool in tool_allow did not run")
    _require(ran == ["allowed"], "An MCP tool outside tool_allow ran")
    return "Only the tools in tool_allow run"


def caps(stage: Scratch) -> str:
    agent = TrialAgent(stage, budget_usd=0.005)
    agent.play(*([tool("Bash", command="true")] for _ in range(LOOP_TURNS)))
    agent.becomes("waiting", "An agent did not pause at its cap")
    _require(len(stage.model.turns()) < LOOP_TURNS // 2, "An agent went on past its cap")
    stage.call("PATCH", agent.path, budget_usd=100)
    agent.finish(turns=LOOP_TURNS + 1)
    return "An agent pauses at its cap, and goes on when it is raised"


def counting(stage: Scratch) -> str:
    """Checks that a search is counted.

    The agent is still running, so only its events can have told of the search.
    """
    agent = TrialAgent(stage, cc_config={"allowed_tools": ["WebSearch"]})
    agent.play([text("Looking"), tool("WebSearch", query="trial")], [text("Done")])
    agent.finish(turns=2)

    def is_counted() -> bool:
        bills = [request.billed for request in stage.model.requests]
        billed = {
            "input": sum(bill["input_tokens"] for bill in bills),
            "output": sum(bill["output_tokens"] for bill in bills),
            "cacheRead": sum(bill["cache_read_input_tokens"] for bill in bills),
            "webSearches": SEARCHES_A_CALL,
        }
        return bool(billed.items() <= stage.call("GET", f"{agent.path}/usage").get("totals", {}).items())

    expect(is_counted, "The ledger differs from what the model billed for a turn with a web search")
    return "The ledger equals what the model billed, side requests included"


STEPS: dict[str, Callable[[Scratch], str]] = {
    "Status": status,
    "Delivery": delivery,
    "Approvals": approvals,
    "Tool denial": tool_denial,
    "Caps": caps,
    "Counting": counting,
}


def run(program: str, *, remedy: str) -> Iterator[CheckResult]:
    try:
        with scratch.commander(program) as stage:
            for name, step in STEPS.items():
                try:
                    yield CheckResult(name, "ok", step(stage))
                except TrialFailed as fault:
                    yield CheckResult(name, "failed", str(fault), remedy)
                    if step is status:  # every other step would only wait for it
                        return
                _stop_agents(stage)
    except TrialFailed as fault:
        yield CheckResult("Trial", "failed", str(fault), "Run `commander doctor`, then try again.")


def _stop_agents(stage: Scratch) -> None:
    for session in stage.call("GET", "/sessions?status=running")["results"]:
        with contextlib.suppress(TrialFailed):
            stage.call("POST", f"/sessions/{session['id']}/stop")
