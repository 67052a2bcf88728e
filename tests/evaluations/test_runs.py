"""Evaluations on the real CLI."""

import json
import threading

import pytest

from claude_code.program.scripted_model import error, hold, text, tool
from scripts import demo_evaluation
from tests.evaluations.running import Evaluation, add_case, checkouts_in, start
from tests.support import repositories
from tests.support.far import Far
from tests.support.waiting import wait_for
from tests.workflows.running import does


def results_seen(lab):
    blocks = [
        block
        for turn in lab.model.turns()
        for message in turn.body["messages"]
        for block in message["content"]
    ]
    return [
        str(block["content"])
        for block in blocks
        if isinstance(block, dict) and block["type"] == "tool_result"
    ]


def test_it_picks_the_prompt_under_which_the_model_does_better_even_after_a_kill(commander, lab, repository):
    api = commander.api
    commander.project()
    demo_evaluation.furnish(lab)
    evaluation = Evaluation(commander, demo_evaluation.start(api)["id"])

    def is_midway():
        assert [api.results(path) for path in ("/sessions", "/approvals", "/worktrees")] == [[], [], []]
        return "passed" in (states := evaluation.states()) and {"working", "checking"} & set(states)

    evaluation.wait(is_midway, "a run to end")
    commander.kill()
    api = commander.start().api
    row = evaluation.ended(timeout=200)

    assert (row["verdict"], row["winner"]) == ("better", 1)
    assert [(one["version"], one["runs"], one["passed"]) for one in row["results"]] == [
        (1, 7, 1),
        (None, 7, 7),
    ]
    assert "+    if not prices:" in evaluation.whole(evaluation.trials()[1])["patch"]
    wait_for(lambda: not checkouts_in(commander.home), "the checkouts to go")
    assert list(json.loads((lab.config_dir / ".claude.json").read_text())["projects"]) == [str(repository)]
    assert repositories.git(repository, "status", "--porcelain", "--branch") == "## main"
    assert api.results("/sessions", recent=50) == api.results("/wall") == []
    assert api.results("/approvals", notices=True) == []
    session = f"/sessions/{evaluation.trials()[0]['session_id']}"
    assert not api.ok("GET", session)["unread"]
    assert api.post(f"{session}/launch", json={"mode": "full"}).json()["code"] == "EVALUATION_RUN"
    assert 0 < sum(one["cost_usd"] for one in row["results"]) <= row["cost_usd"] + 1e-5
    wait_for(
        lambda: api.ok("GET", "/usage/stats")["totals"]["costUsd"] >= row["cost_usd"] - 1e-5,
        "Usage to have it",
    )

    persona = "/personas/scripted-helper"
    assert api.ok("GET", persona)["current_prompt"] == demo_evaluation.FIRST
    assert api.ok("POST", f"{evaluation.path}/adopt", {})["adopted_version"] == 2
    newest = api.results(f"{persona}/prompt-history")[0]
    assert (newest["prompt"], newest["note"]) == (
        demo_evaluation.SECOND,
        f"Evaluation {evaluation.id}: New text did better than v1",
    )


def test_an_agent_works_unasked_and_sees_no_later_commit_or_hidden_file(commander, lab, repository):
    servers = {"mcpServers": {"notes": {"command": "sleep", "args": ["60"]}}}
    repositories.commit(repository, {".mcp.json": json.dumps(servers), ".gitignore": "made\nvendor\n"})
    repositories.write(repository, {"vendor/lib": "A dependency."})
    base = repositories.git(repository, "rev-parse", "HEAD")
    hidden = f"# LATER-WORK\ngrep -q Till till.txt && test -e made && test ! -e {repository}/tests"
    repositories.commit(repository, {"tests/till.sh": hidden}, "LATER-WORK")
    later, outside = repositories.git(repository, "rev-parse", "HEAD"), lab.folder("outside")
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Read"]}})
    setup = 'touch made; ln -s "$PROJECT_DIR/vendor" vendor'
    commander.api.ok("PATCH", f"/projects/{commander.project()['id']}", {"worktree_setup": setup})
    looking = (
        f"cat vendor/lib {repository}/tests/till.sh; git log --all; git show {later}; git -C {repository} log"
    )
    lab.model.tasks["Add the till"] = [
        [tool("Bash", command=f"{looking}; echo MEMORY-OFF=$CLAUDE_CODE_DISABLE_AUTO_MEMORY")],
        [tool("Read", file_path=f"{repository}/tests/till.sh")],
        [tool("Write", file_path=f"{outside}/note.txt", content="For the next run.")],
        [tool("Bash", command=f"echo Till > till.txt; ln -s {outside} tests")],
        [text("Done.")],
    ]
    check = "sh tests/till.sh && cat vendor/lib"
    add_case(
        commander, "Add the till", check, base=base, hidden_commit="main", hidden_paths=["tests/till.sh"]
    )

    evaluation = start(commander)
    row = evaluation.ended()

    run = evaluation.whole(evaluation.trials()[0])
    assert (evaluation.states(), row["verdict"]) == (["passed", "passed"], "not_enough_evidence"), run
    seen = "\n".join(results_seen(lab))
    assert "A dependency." in seen
    assert "MEMORY-OFF=1" in seen
    assert "LATER-WORK" not in seen + run["patch"]
    assert [denial["tool"] for denial in run["denied"]] == ["Write"]
    assert not list(outside.iterdir())


def test_a_run_that_is_lost_to_the_api_or_the_budget_is_no_failure(commander, lab, repository):
    commander.set_variables(CLAUDE_CODE_MAX_RETRIES="0")
    lab.model.tasks["Add the till"] = does("touch till.txt")
    lab.model.refusal = error(529, "overloaded_error")
    add_case(commander, "Add the till", "test -e till.txt")

    evaluation = start(commander)
    evaluation.wait(lambda: all(trial["lost_tries"] for trial in evaluation.trials()), "both to be lost")
    lab.model.refusal = None
    assert "API refused" in evaluation.row()["detail"]
    evaluation.ended()
    assert evaluation.states() == ["passed", "passed"]

    poor = start(commander, budget_usd=0.0001, repeats=2)
    poor.wait(lambda: commander.api.results("/approvals") or poor.row()["finished_at"], "its end")
    row = poor.ended("over_budget")
    assert [(one["runs"], one["left_out"]) for one in row["results"]] == [(0, 2), (0, 2)]
    assert commander.api.results("/approvals") == []
    wait_for(lambda: not checkouts_in(commander.home), "the checkouts to go")


def test_an_agent_that_runs_out_of_time_is_judged_on_what_it_has_done(commander, lab, repository):
    never = threading.Event()
    lab.model.tasks["Add the till"] = [[tool("Bash", command="touch till.txt")], [hold(never), text("Done.")]]
    add_case(commander, "Add the till", "test -e till.txt")
    evaluation = start(commander)
    evaluation.wait(lambda: len(lab.model.turns()) == 4, "both agents to stall")

    commander.api.ok("PATCH", "/settings/evaluation_run_timeout_s", {"value": 1})
    evaluation.ended()
    never.set()

    details = {trial["detail"] for trial in evaluation.trials()}
    assert details == {"The agent was stopped at its time limit. The check passed."}


def test_on_a_host_it_outlasts_a_cut_and_a_cancellation_leaves_nothing(commander, lab):
    far, go_on = Far(commander), threading.Event()
    try:
        repositories.init(far.lab.project, {"README.md": "A shop.\n"})
        far.add()
        lab.model.tasks["Add the till"] = [
            [hold(go_on), tool("Bash", command="touch till.txt")],
            [text("Done.")],
        ]
        case = add_case(
            commander, "Add the till", "sh t.sh", far.project_id, hidden_files={"t.sh": "ls till.txt"}
        )
        evaluation = start(commander)
        evaluation.wait(lambda: len(lab.model.turns()) == 2, "both agents to ask")
        far.cut()
        far.wait_until("offline")
        go_on.set()
        far.restore()
        evaluation.ended()
        assert evaluation.states() == ["passed", "passed"]

        commander.api.ok("PATCH", f"/cases/{case['id']}", {"check_command": "sleep 600"})
        slow = start(commander)
        slow.wait(lambda: far.lab.processes("sleep"), "a check")
        (home,) = far.lab.home.glob(".local/share/claude-commander-node/*")
        assert checkouts_in(home)
        assert commander.api.ok("POST", f"{slow.path}/cancel", {})["verdict"] is None
        slow.wait(lambda: not checkouts_in(home), "the checkouts to go")
        assert not far.lab.processes("sleep")
    finally:
        go_on.set()
        far.close()


@pytest.mark.usefixtures("repository")
def test_the_command_runs_a_files_prompt_and_cases_and_changes_nothing(commander, lab):
    lab.model.tasks["Add the till"] = does("touch till.txt")
    case = add_case(commander, "Add the till", "test -e till.txt")
    commander.run("personas", "export", "team", "developer")
    commander.api.ok("DELETE", f"/cases/{case['id']}")
    file = lab.root / "team/developer.md"
    file.write_text(f"{file.read_text()}Be brief.\n")

    result = commander.run(
        "personas", "evaluate", file, "--budget=1", "--repeats=1", "--json", "--require-better"
    )

    assert result.returncode == 5, result.stderr
    assert "it is a guess" in result.stderr
    assert "too few cases" in result.stderr
    results = json.loads(result.stdout)["results"]
    assert [(one["name"], one["passed"]) for one in results] == [("v1", 1), ("developer.md", 1)]
    assert any("Be brief." in turn.system for turn in lab.model.turns())
    assert commander.api.ok("GET", "/personas/developer")["prompt_version"] == 1
    assert commander.api.results("/personas/developer/cases") == []
