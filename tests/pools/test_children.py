"""A child of an agent in a pool."""

import json

import pytest

from claude_code.program.scripted_model import text, tool
from tests.delegation.calls import own, tool_results

pytestmark = pytest.mark.engines


def test_a_child_gets_a_host_in_its_parent_s_pool_and_its_work_comes_back(pooled):
    commander, lab = pooled.commander, pooled.lab
    pooled.api.ok("POST", "/personas", {"id": "lead", "name": "Lead", "commander_tools": True})
    lab.model.scripts["lead"] = [
        [tool("Bash", command="echo draft > plan.txt")],
        [own("start_child", task=pooled.task_that_runs("echo final >> plan.txt"), own_worktree=True)],
        [own("wait_for_children")],
        [own("read_result", child=2)],
        [text("Led.")],
    ]
    lead = commander.launch("lead", pool_id=pooled.id, dangerous=True, task="RUN:lead")
    lead.wait(lambda: lead.row()["last_turn"], "the lead's answer", 240)

    taking = json.loads(tool_results(lab, "RUN:lead")[-1])["changes"]["to_take"]
    assert "draft final" in pooled.run(lead, f"{taking} && xargs < plan.txt")
    (child,) = pooled.api.results("/sessions", under=lead.id)
    assert child["host_id"] not in (None, lead.row()["host_id"])
    assert pooled.api.ok("GET", f"/pools/{pooled.id}")["size"] == 2
