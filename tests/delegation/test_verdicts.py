import pytest

from claude_code.program.scripted_model import text, tool
from tests.delegation.calls import tool_results

VERDICT = "mcp__commander__give_verdict"


@pytest.mark.parametrize(
    ("limits", "options"),
    [
        ({"tools": ["Read"]}, {"permission_mode": "plan"}),
        ({"disallowed_tools": ["mcp__*"]}, {"permission_mode": "dontAsk", "sandbox": True}),
    ],
)
def test_a_confined_agent_gives_a_verdict_unasked(commander, lab, limits, options):
    commander.api.ok("POST", "/personas", {"id": "judge", "name": "Judge", "commander_tools": True, **limits})
    lab.model.scripts["judge"] = [
        [tool(VERDICT, decision="request_changes")],
        [tool(VERDICT, decision="request_changes", comments="Name the constant.")],
        [text("Reviewed.")],
    ]
    agent = commander.launch("judge", task="RUN:judge", **options)
    agent.wait(lambda: agent.row()["last_turn"], "its turn")
    refused, recorded = tool_results(lab, "RUN:judge")
    assert "what must change" in refused
    assert "recorded" in recorded
    receipt = agent.row()["receipt"]
    assert "give_verdict" in receipt["commander_tools"]
    assert "--strict-mcp-config" not in receipt["flags"]
