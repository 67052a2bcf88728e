"""What Commander is for, in a real container and in a real pod."""

import pytest

from claude_code.program.scripted_model import text, tool
from tests.automation.spending import set_prices
from tests.hosts.test_main_job import card_of
from tests.support import bills
from tests.support.repositories import commit, git

pytestmark = pytest.mark.engines

IN_THE_POOL = "test -d /volume/repository && test -e a.txt"


def test_work_is_approved_capped_diffed_checked_landed_and_kept_after_its_host_has_gone(pooled):
    api, model = pooled.api, pooled.lab.model
    pooled.change_project(check_command=f"{IN_THE_POOL} && grep hi note.txt")
    set_prices(pooled.commander)
    agent = pooled.commander.create(budget_usd=100)
    agent.launch(pool_id=pooled.id)
    report = f"{agent.row()['cwd']}/report.md"
    model.scripts["write"] = [
        [tool("Bash", command="echo hi > note.txt")],
        [tool("Write", file_path=report, content="# Narwhals\n")],
        [text("A walrus was here.")],
    ]
    agent.send("RUN:write")
    api.ok("POST", f"/approvals/{card_of(agent)['id']}", {"decision": "allow"})
    agent.wait(lambda: "Narwhals" in str(card_of(agent)), "the second card")
    api.ok("POST", f"/approvals/{card_of(agent)['id']}", {"decision": "allow"})
    conversation_id, worktree = agent.settle()["claude_session_id"], pooled.worktree_of(agent)

    api.ok("PATCH", agent.path, {"budget_usd": 0.01})
    agent.send("More")
    agent.wait_until(waiting_for="spend cap")
    api.ok("PATCH", agent.path, {"budget_usd": None})
    agent.settle()

    assert [file["path"] for file in api.results(f"{agent.path}/diff")] == [
        "note.txt",
        "report.md",
    ]
    api.ok("POST", f"{worktree}/check")
    agent.wait(lambda: (api.ok("GET", worktree)["check"] or {}).get("state") == "passed", "the check")
    api.ok("POST", f"{agent.path}/commit", {"message": "Add a note"})
    commit(pooled.project, {"b.txt": "a teammate's\n"})
    git(pooled.project, "push", "origin", "main")
    api.ok("POST", f"{worktree}/land", {"message": "Add a note"})
    agent.wait(lambda: api.ok("GET", f"{worktree}?compare=false")["state"] != "landing", "the landing")
    assert api.ok("GET", worktree)["state"] == "landed", api.ok("GET", f"{worktree}/land")
    assert {"note.txt", "b.txt"} <= set(git(pooled.remote, "ls-tree", "--name-only", "main").split())

    agent.ask("The last word is okapi")
    agent.stop()
    api.ok("DELETE", worktree)
    pooled.wait_until_empty()
    assert git(pooled.project, "branch", "--format=%(refname:short)") == "main"
    assert (agent.screen(), api.get(f"{agent.path}/commands").status_code) == ("", 200)
    assert api.results("/search", q="okapi")
    [artifact] = api.results("/artifacts")
    assert api.get(f"/artifacts/{artifact['id']}/raw").text == "# Narwhals\n"
    assert bills.counted_in_full(pooled.commander)

    agent.launch(mode="full")
    assert agent.ask("Hello again")["claude_session_id"] == conversation_id
    assert model.turns()[-1].prompts[-2:] == ["The last word is okapi", "Hello again"]


def test_a_container_that_is_lost_comes_back_on_its_volume_and_its_conversation_goes_on(pooled):
    agent = pooled.launch("echo kept > uncommitted.txt")
    before, [name] = agent.row(), pooled.engine.made()

    pooled.engine.knock_out(name)

    def is_resumed():
        row = agent.row()
        return row["launched_at"] != before["launched_at"] and row["activity"] == "idle"

    agent.wait(is_resumed, "the resume", 120)
    assert pooled.run(agent, "cat uncommitted.txt") == "kept"
    assert agent.row()["claude_session_id"] == before["claude_session_id"]
    assert len(pooled.lab.model.turns()[-1].prompts) == 2
