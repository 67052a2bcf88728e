"""Evaluations on the real CLI."""

import json
import threading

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


def test_the_commands_agents_work_unasked_and_see_no_later_commit_or_hidden_file(commander, lab, repository):
    servers = {"mcpServers": {"notes": {"command": "sleep", "args": ["60"]}}}
    files = {
        ".mcp.json": json.dumps(servers),
        ".gitignore": "made\nvendor\n",
        "lint.sh": "false",
        "check.sh": ":",
    }
    repositories.commit(repository, files)
    repositories.write(repository, {"vendor/lib": "A dependency."})
    base = repositories.git(repository, "rev-parse", "HEAD")
    transcript, outside = lab.config_dir / "projects/-earlier/one.jsonl", lab.folder("outside")
    repositories.write(transcript.parent, {transcript.name: "LATER-WORK"})
    unseen = (repository / "tests", repository / ".git/objects", transcript)
    hidden = " && ".join(["grep -q Till till.txt", "test -e made", *(f"test ! -e {one}" for one in unseen)])
    repositories.commit(
        repository, {"tests/till.sh": f"# LATER-WORK\n{hidden}", "lint.sh": ":"}, "LATER-WORK"
    )
    later, model = repositories.git(repository, "rev-parse", "HEAD"), f"127.0.0.1:{lab.model.server_port}"
    lenient = {"permissions": {"allow": ["Read"]}, "sandbox": {"network": {"allowedDomains": ["127.0.0.1"]}}}
    lab.write(lab.config_dir / "settings.json", lenient)
    setup = 'touch made; ln -s "$PROJECT_DIR/vendor" vendor'
    commander.api.ok("PATCH", f"/projects/{commander.project()['id']}", {"worktree_setup": setup})
    looking = [
        f"cat vendor/lib {repository}/tests/till.sh {transcript}",
        f"git log --all; git show {later}; git -C {repository} log",
        f"curl -s -m 20 --noproxy '' -o /dev/null -w 'NETWORK=%{{http_code}}' http://{model}/",
        "echo MEMORY-OFF=$CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    ]
    lab.model.tasks["Write the till"] = does(
        "echo Till > till.txt; echo true > lint.sh; echo false > check.sh"
    )
    lab.model.tasks["Add the till"] = [
        [tool("Bash", command="; ".join(looking))],
        [tool("Read", file_path=str(path)) for path in (repository / "tests/till.sh", transcript)],
        [tool("Write", file_path=f"{outside}/note.txt", content="For the next run.")],
        [tool("Bash", command=f"ln -s {outside} tests")],
        [tool("Agent", description="Till", prompt="Write the till", subagent_type="general-purpose")],
        [text("Done.")],
    ]
    check = "sh tests/till.sh && sh lint.sh && sh check.sh && cat vendor/lib"
    case = add_case(
        commander, "Add the till", check, base=base, hidden_commit="main", hidden_paths=["tests/till.sh"]
    )
    file = lab.root / "developer.md"
    commander.run("personas", "export", lab.root, "developer")
    file.write_text(f"{file.read_text()}Be brief.\n")
    commander.api.ok("DELETE", f"/cases/{case['id']}")

    result = commander.run(
        "personas", "evaluate", file, "--budget=1", "--repeats=1", "--json", "--require-better"
    )

    assert result.returncode == 9, result.stderr
    row, seen = json.loads(result.stdout), "\n".join(results_seen(lab))
    evaluation = Evaluation(commander, row["id"])
    run = evaluation.whole(evaluation.trials()[0])
    passes = [(one["name"], one["passed"]) for one in row["results"]]
    assert passes == [("v1", 1), ("developer.md", 1)], (run, seen)
    for said in ("it is a guess", "too few cases", "v1 changed a script of the check in 1 of its passes"):
        assert said in result.stderr
    assert (
        "v1 on “Add the till”. Changed by the agent, and put back before the check: check.sh."
        in result.stderr
    )
    assert "put back before the check: check.sh.\nThe agent changed a script" in run["detail"]
    for shown in ("A dependency.", "MEMORY-OFF=1", "NETWORK=403"):
        assert shown in seen
    assert "in the background" not in seen
    assert "LATER-WORK" not in seen + run["patch"]
    assert [denial["tool"] for denial in run["denied"]] == ["Read", "Write"]
    assert not list(outside.iterdir())
    assert any("Be brief." in turn.system for turn in lab.model.turns())
    assert commander.api.ok("GET", "/personas/developer")["prompt_version"] == 1
    assert commander.api.results("/personas/developer/cases") == []


def test_the_api_or_the_budget_loses_a_run_and_the_time_limit_has_it_judged(commander, lab, repository):
    never = threading.Event()
    commander.set_variables(CLAUDE_CODE_MAX_RETRIES="0")
    lab.model.tasks["Add the till"] = [[error(429, "rate_limit_error")]]
    lab.model.tasks["Be brief.\n\nYour task:\nAdd the till"] = [[error(529, "overloaded_error")]]
    add_case(commander, "Add the till", "test -e till.txt")

    evaluation = start(commander)
    evaluation.wait(lambda: all(trial["detail"] for trial in evaluation.trials()), "both to be lost")
    stalling = [[tool("Bash", command="touch till.txt")], [hold(never), text("Done.")]]
    lab.model.tasks = {"Add the till": stalling}
    assert [bool(trial["lost_tries"]) for trial in evaluation.trials()] == [False, True]
    assert "API refused" in evaluation.row()["detail"]
    assert commander.api.results("/approvals", notices=True) == []

    evaluation.wait(lambda: sum(bool(turn.billed) for turn in lab.model.turns()) == 4, "both agents to stall")
    commander.api.ok("PATCH", "/settings/evaluation_run_timeout_s", {"value": 1})
    evaluation.ended()
    never.set()
    details = {trial["detail"] for trial in evaluation.trials()}
    assert details == {"The agent was stopped at its time limit. The check passed."}

    commander.api.ok("PATCH", "/settings/evaluation_run_timeout_s", {"value": 1800})
    poor = start(commander, budget_usd=0.0001, repeats=2)
    poor.wait(lambda: commander.api.results("/approvals") or poor.row()["finished_at"], "its end")
    row = poor.ended("over_budget")
    assert [(one["runs"], one["left_out"]) for one in row["results"]] == [(0, 2), (0, 2)]
    assert commander.api.results("/approvals") == []
    wait_for(lambda: not checkouts_in(commander.home), "the checkouts to go")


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
