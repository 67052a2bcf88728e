"""`commander run`, `sessions` and `attach`, as real processes."""

import json
import re
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pexpect
import pytest

from claude_code.program.scripted_model import ANSWER, SCRIPT_ENDED, error, hold, text, tool
from tests.automation.spending import FOREVER, costs, delegate, set_prices
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for


def run(commander, *arguments, **options):
    return commander.run("run", "developer", "--project", commander.lab.project, *arguments, **options)


def started(commander, *arguments):
    command = [*commander.program, "run", "developer", "--project", commander.lab.project, *arguments]
    return subprocess.Popen(
        command, env=commander.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def has_rested(lab):
    return any(b"turn_duration" in path.read_bytes() for path in lab.config_dir.glob("projects/*/*.jsonl"))


def session_of(commander, report):
    return commander.api.ok("GET", f"/sessions/{report['session_id']}")


def test_the_examples_in_the_docs_run(commander, lab, repository):
    shim = lab.write("bin/commander", f'#!/bin/sh\nexec {shlex.join(commander.program)} "$@"\n', 0o755)
    env = commander.env | {"PATH": f"{shim.parent}:{commander.env['PATH']}"}
    guides = CHECKOUT / "docs/guides/automation"
    pages = [(guides / name).read_text() for name in ("scripts.md", "tasks.md", "caps.md")]
    examples = re.findall(r"^```sh\n(.*?)^```", "\n".join(pages), re.M | re.S)
    outputs = []
    for example in examples:
        remote = (
            {"COMMANDER_URL": commander.url, "COMMANDER_TOKEN": commander.token} if "curl" in example else {}
        )
        result = subprocess.run(
            ["sh", "-ec", example],
            env=env | remote,
            cwd=repository,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"{example}\n{result.stdout}\n{result.stderr}"
        outputs.append(result.stdout)

    assert outputs[0] == f"{ANSWER}\n"
    report = json.loads((repository / "report.json").read_text())
    assert (report["answer"], report["changed_files"], report["denied"]) == (ANSWER, [], [])
    assert not Path(report["cwd"]).exists()
    session = session_of(commander, report)
    assert (session["status"], session["budget_usd"], session["owner"]) == ("stopped", 2, None)
    assert re.search(r"^1 +idle +developer +project +Summarise the README\.$", outputs[2], re.M)
    prompts = [prompt["text"] for prompt in commander.api.results("/sessions/1/prompts")]
    assert prompts[1:] == ["Now make it shorter.", "Say what is left to do.\n"]
    assert [task["task_owner"] for task in commander.api.results("/tasks")] == ["tester", "developer"]


@pytest.mark.parametrize("restarts", [False, True])
def test_an_unattended_run_denies_waits_for_its_sub_agent_and_reports(commander, lab, repository, restarts):
    set_prices(commander)
    release = threading.Event()
    lab.model.scripts["helper"] = [[hold(release), tool("Bash", command="touch forbidden")]]
    lab.model.scripts["boss"] = [
        [tool("Write", file_path="plan.md", content="# Plan\n"), delegate("RUN:helper")],
        [text("Only started.")],
    ]
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Write", "Edit"]}})
    tolerance, outcome = (["--tolerate-denials"], (0, "done")) if restarts else ([], (7, "denied"))
    process = started(commander, "--unattended", *tolerance, "--worktree", "--json", "RUN:boss")
    wait_for(lambda: has_rested(lab), "the first turn's end", 60)
    if restarts:
        commander.kill()
        commander.start()
    assert process.poll() is None
    release.set()
    output, errors = process.communicate(timeout=60)

    report = json.loads(output)
    assert (process.returncode, report["state"], report["answer"]) == (*outcome, SCRIPT_ENDED), errors
    assert report["denied"] == [{"tool": "Bash", "summary": "touch forbidden"}]
    assert "Denied Bash: touch forbidden" in errors
    assert report["cost_usd"] == pytest.approx(sum(costs(lab)))
    assert report["changed_files"] == ["plan.md"]
    assert [artifact["local_path"] for artifact in report["artifacts"]] == [f"{report['cwd']}/plan.md"]
    assert Path(report["cwd"], "plan.md").exists()
    assert session_of(commander, report)["status"] == "stopped"
    assert lab.processes("claude") == []


def test_bad_input_and_an_api_error_each_say_what_is_wrong(make_commander, lab):
    commander = make_commander()
    importing = [sys.executable, "-X", "importtime", *commander.program[1:], "sessions", "list"]
    absent = subprocess.run(importing, env=commander.env, capture_output=True, text=True)
    assert absent.returncode == 6
    assert "commander serve" in absent.stderr
    assert "django" not in absent.stderr

    commander.start().use_scripted_model()
    assert "No agent is running" in commander.run("sessions", "send", "--all", "Hello.").stderr
    lab.model.scripts["fail"] = [[error(400, "invalid_request_error")]]
    failing = started(commander, "--wait", "RUN:fail")
    elsewhere = commander.env | {"COMMANDER_URL": lab.model.url}
    too_deep = commander.env | {"COMMANDER_URL": f"{commander.url}/api/", "COMMANDER_TOKEN": commander.token}
    for result, expected in [
        (commander.run("sessions", "list", env=too_deep), "Leave /api off"),
        (commander.run("run", "devloper", "Hello."), "The known ones are: developer, tester"),
        (run(commander, "--budget", "-1", "Hello."), "--budget"),
        (run(commander, "--account", "nobody", "Hello."), "The known ones are"),
        (run(commander, input=" \n"), "empty"),
        (run(commander, "--account", "nobody", "Review this.", input="a diff"), "standard input is not sent"),
        (run(commander, "Hello.", env=elsewhere), "Set COMMANDER_TOKEN"),  # the home's token stays at home
        (commander.run("sessions", "stop", "77"), "no session '77'"),
    ]:
        assert (result.returncode, result.stdout) == (2, "")
        assert expected in result.stderr
    refused = run(commander, "--worktree", "--json", "Hello.")
    report = json.loads(refused.stdout)
    assert (refused.returncode, report["state"], report["session_id"]) == (1, "failed", None)
    assert "git" in refused.stderr
    assert "git" in report["detail"]

    output, errors = failing.communicate(timeout=60)
    assert (failing.returncode, output) == (1, "")
    assert "API Error: 400 scripted failure" in errors
    assert len(commander.api.results("/sessions")) == 1


@pytest.mark.parametrize("unattended", [False, True])
def test_exit_codes_tell_a_timeout_a_cap_and_a_dialog_apart(commander, lab, unattended):
    set_prices(commander)
    lab.model.scripts |= {"loop": FOREVER, "slow": [[hold(threading.Event())]]}
    mode = "--unattended" if unattended else "--wait"
    for arguments, code, state in [
        (["--timeout", "6", "RUN:slow"], 3, "timed_out"),
        (["--budget", "0.25", "RUN:loop"], 4, "over_budget"),
        (["--budget", "0", "Hello."], 4, "over_budget"),
        (["--project", lab.folder("untrusted"), "Hello."], 5, "waiting"),
    ]:
        result = run(commander, mode, "--json", *arguments)
        report = json.loads(result.stdout)
        assert (result.returncode, report["state"]) == (code, state), result.stderr
        assert session_of(commander, report)["status"] == ("stopped" if unattended else "running")
    assert "folder trust" in result.stderr


def test_a_logged_out_account_ends_an_unattended_run(commander):
    commander.set_variables(ANTHROPIC_AUTH_TOKEN=None)
    result = run(commander, "--unattended", "Hello.")
    assert result.returncode == 5
    assert "login" in result.stderr


@pytest.mark.smoke
def test_a_person_answers_and_the_same_key_joins_the_run(commander, lab):
    lab.model.scripts["ask"] = [[tool("Bash", command="touch asked")], [text("Touched.\x1b]0;title\x07")]]
    arguments = ["--wait", "--idempotency-key", "monday", "RUN:ask"]
    assert run(commander, *arguments).returncode == 5

    joined = started(commander, "--timeout", "60", *arguments)
    assert "needs a person" in joined.stderr.readline()
    (card,) = commander.api.results("/approvals")
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "allow"})
    output, _ = joined.communicate(timeout=60)
    assert (joined.returncode, output) == (0, "Touched.]0;title\n")
    assert len(commander.api.results("/sessions")) == 1


def test_a_command_inside_a_session_finds_its_own_server(commander, lab):
    lab.model.scripts["look"] = [[tool("Bash", command="commander sessions list > listed.txt")]]
    agent = commander.create(title="Looking around")
    agent.launch(permission_mode="manual", task="RUN:look")
    card = agent.wait(lambda: commander.api.results("/approvals"), "the request")[0]
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "allow"})
    agent.settle()
    assert "Looking around" in (lab.project / "listed.txt").read_text()


def test_attach_types_resizes_reconnects_and_detaches(commander):
    shell = commander.launch(mode="shell")
    program, *arguments = [*commander.program, "attach", str(shell.id)]
    assert "needs a terminal" in commander.run("attach", shell.id).stderr
    terminal = pexpect.spawn(program, arguments, env=commander.env, dimensions=(30, 91), timeout=30)
    terminal.expect_exact(b"\x1bc")

    terminal.send("stty size; printf 'é%s\\033[c.\\n' 42\r".encode())
    terminal.expect_exact("30 91")
    terminal.expect_exact("é42.".encode())  # without the query, which the holder has answered
    terminal.setwinsize(25, 70)
    terminal.expect_exact(b"\x1bc")
    commander.kill()
    terminal.expect_exact("Reconnecting")
    commander.start()
    terminal.expect_exact(b"\x1bc")
    terminal.send("\x15stty size\r\x1d")

    terminal.expect_exact("Detached")
    assert terminal.wait() == 0
    shell.wait_for_screen("25 70")


def test_launches_that_share_a_key_start_one_program(commander):
    shell = commander.create()

    def launch(key):
        headers = {"Idempotency-Key": key}
        return commander.api.post(f"{shell.path}/launch", json={"mode": "shell"}, headers=headers).status_code

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(launch, ["once"] * 4)) == [200] * 4
    assert launch("another") == 409
    shell.stop()
    assert (launch("once"), shell.row()["status"]) == (200, "stopped")
    assert (launch("another"), shell.row()["status"]) == (200, "running")
