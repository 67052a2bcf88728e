from claude_code.program.scripted_model import text
from tests.delegation.calls import own, tool_results


def test_an_agent_in_plan_mode_with_one_tool_gives_a_verdict_unasked(commander, lab):
    commander.api.ok(
        "POST", "/personas", {"id": "judge", "name": "Judge", "commander_tools": True, "tools": ["Read"]}
    )
    lab.model.scripts["judge"] = [
        [own("give_verdict", decision="request_changes")],
        [own("give_verdict", decision="request_changes", comments="Name the constant.")],
        [text("Reviewed.")],
    ]
    agent = commander.launch("judge", task="RUN:judge", permission_mode="plan")
    agent.wait(lambda: agent.row()["last_turn"], "its turn")

    refused, recorded = tool_results(lab, "RUN:judge")
    assert "what must change" in refused
    assert "recorded" in recorded
    receipt = agent.row()["receipt"]
    assert len(receipt["commander_tools"]) == 5
    assert "--strict-mcp-config" not in receipt["flags"]
