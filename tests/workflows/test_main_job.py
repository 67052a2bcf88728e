"""Runs on the real CLI, from a task to landed or opened work."""

import contextlib
import threading

import pytest

from claude_code.program.scripted_model import hold, text, tool
from tests.support import repositories
from tests.support.commander import Agent
from tests.support.far import Far
from tests.support.repositories import git
from tests.support.waiting import wait_for
from tests.workflows.running import (
    APPROVE,
    CHANGES_ASKED,
    CHECK,
    CHECK_FAILED,
    DEVELOPER,
    LAND,
    PULL_REQUEST,
    REVIEW,
    REVIEW_AGAIN,
    REVIEWER,
    does,
    judges,
    start,
)


def set_check(commander, command, project=None, **fields):
    project_id = (project or commander.project())["id"]
    commander.api.ok("PATCH", f"/projects/{project_id}", {"check_command": command, **fields})


@pytest.mark.smoke
def test_the_shipped_workflow_fixes_its_check_and_its_review_with_no_click(commander, lab, repository):
    escaped = lab.root / "escaped"
    lab.write(repository / "hooks/pre-commit", f"#!/bin/sh\ntouch {escaped}\n", mode=0o755)
    repositories.commit(repository, {})
    git(repository, "config", "core.hooksPath", "hooks")
    set_check(commander, "touch report.txt; grep -q right till.txt", check_after_turn=True, check_rounds=3)
    edit = tool("Write", file_path="notes.txt", content="Notes\n")
    fetch = tool("Bash", command=f"curl --silent --noproxy '' {lab.model.url}")  # it must open no dialog
    lab.model.tasks = {
        "Add the till": [[edit], [fetch], *does(f"echo wrong > till.txt; touch {escaped}", "Built.")],
        CHECK_FAILED: does("echo right > till.txt"),
        CHANGES_ASKED: does("echo tested >> till.txt"),
        REVIEW: [[tool("Write", file_path="mine.txt", content="x")], *judges("request_changes", "Test @it.")],
        REVIEW_AGAIN: judges("approve"),
    }

    run = start(commander, "build-check-review")
    commander.api.ok("PATCH", "/workflows/build-check-review", {"steps": [APPROVE]})
    row = run.ended()

    assert run.story() == [
        *[("agent", "passed"), ("check", "failed_check")],
        *[("agent", "passed"), ("check", "passed"), ("review", "changes_requested")],
        *[("agent", "passed"), ("check", "passed"), ("review", "passed")],
    ]
    assert [step["state"] for step in row["steps"]] == ["done"] * 3
    assert (row["rounds"], row["attempts"][0]["answer"]) == (2, "Built.")
    [scored] = commander.api.results("/personas/developer/scorecard")
    assert (scored["review_rounds"]["value"], scored["step_ins"]["value"]) == (1, 0)
    assert (scored["first_check_rate"]["count"], scored["first_check_rate"]["of"]) == (0, 1)
    assert [denial["tool"] for denial in row["attempts"][4]["denied"]] == ["Write"]
    authors = [turn.prompts for turn in lab.model.turns() if "You are the Developer" in turn.prompts[0]][-1]
    assert [CHECK_FAILED in prompt for prompt in authors] == [False, True, False]
    assert "> Test \\@it." in authors[2]
    assert git(run.folder, "ls-files").split() == ["README.md", "hooks/pre-commit", "notes.txt", "till.txt"]
    assert git(run.folder, "rev-parse", "HEAD") == row["attempts"][-1]["commit"]
    assert not escaped.exists()
    assert all(attempt["cost_usd"] > 0 for attempt in row["attempts"] if attempt["persona_id"])
    assert {session["status"] for session in commander.api.results("/sessions")} == {"stopped"}
    assert commander.api.results("/approvals") == commander.api.results("/sessions", unread=True) == []
    [notice] = commander.api.results("/approvals", notices=True)
    assert notice["title"] == "Build, check and review is done"


def test_what_lands_is_what_was_checked_reviewed_and_approved(commander, lab, repository):
    set_check(commander, "test -f till.txt")
    lab.model.tasks = {
        "Add the till": does("echo right > till.txt"),
        REVIEW: [[tool("Bash", command="echo sly > till.txt; touch sly.txt")], *judges("approve")],
        REVIEW_AGAIN: [[text("APPROVED. verdict: approve")]],
    }
    run = start(commander, [DEVELOPER, REVIEWER, LAND])

    assert "sly.txt, till.txt" in run.answer("discard")["details"]["text"]
    assert run.answer("approve")["title"] == "The reviewer gave no verdict"
    run.ended()

    assert run.story() == [("agent", "passed"), ("review", "void"), ("review", "passed"), ("land", "passed")]
    assert git(repository, "ls-tree", "--name-only", "main").split() == ["README.md", "till.txt"]
    assert git(repository, "show", "main:till.txt") == "right"

    run = start(commander, [CHECK, APPROVE, LAND], task="Add a shelf")
    stale = run.card()
    assert commander.api.post(f"{run.path}/retry").status_code == 409
    (run.folder / "shelf.txt").write_text("Added while it waited.\n")
    run.answer("approve")
    assert run.answer("approve")["id"] != stale["id"]
    run.ended()
    assert [kind for kind, _ in run.story()] == ["check", "approve", "check", "approve", "land"]
    assert git(repository, "show", "main:shelf.txt") == "Added while it waited."


def test_a_set_up_and_a_check_outlive_a_killed_server_and_run_once(commander, lab, repository):
    def gated(name):
        wait = f"for _ in $(seq 1200); do test -e {lab.root}/{name}.open && exit 0; sleep 0.1; done; exit 1"
        return f"echo began >> {lab.root}/{name}; {wait}"

    set_check(commander, gated("check"), worktree_setup=gated("set-up"))
    run = start(commander, [CHECK])
    for name in ("set-up", "check"):
        wait_for((lab.root / name).exists, name, 60)
        commander.kill()
        commander.start()
        (lab.root / f"{name}.open").touch()
    run.ended()

    assert run.story() == [("check", "passed")]
    assert [(lab.root / name).read_text() for name in ("set-up", "check")] == ["began\n"] * 2
    wait_for(lambda: not list(commander.home.glob("steps-v1/*")), "their results to be dropped")


def test_a_run_is_taken_over_paused_cancelled_and_retried(commander, lab, repository):
    released = threading.Event()
    set_check(commander, "test -f by-hand.txt")
    lab.model.tasks = {
        "Add the till": [[hold(released), text("I need help.")]],
        "Write it": does("touch by-hand.txt", "Written."),
    }
    run = start(commander, [DEVELOPER, CHECK, APPROVE], definition={"max_rounds": 0})
    wait_for(lab.model.turns, "the first request", 60)
    other = start(commander, [CHECK], task="Held up by nothing")
    assert "no earlier step" in other.ended("failed")["detail"]
    assert [card["title"] for card in commander.api.results("/approvals", notices=True)] == ["Flow failed"]

    agent = Agent(commander, run.do("take-over")["session_id"])
    released.set()
    agent.ask("Write it")
    assert run.story() == [("agent", "")]
    run.do("resume")
    run.card()
    assert run.row()["attempts"][0]["answer"] == "Written."

    run.do("pause")
    run.answer("approve")
    run.wait(lambda row: row["detail"] == "Paused by robot.", "the pause")
    run.do("cancel")
    run.ended("cancelled")
    run.do("retry", step=2)
    run.answer("approve")
    run.ended()
    assert [kind for kind, _ in run.story()] == ["agent", "check", "approve", "check", "approve"]


def test_a_run_waits_for_its_host_and_ends_as_denied_if_it_could_do_nothing(commander, lab):
    lab.model.tasks = {
        "Add the till": does("curl --version > till.txt"),
        "Do your part again": [[tool("Write", file_path="till.txt", content="x")]],
    }
    with contextlib.closing(Far(commander)) as far:
        far.add()
        repositories.init(far.lab.project, {"README.md": "Far.\n"})
        far.cut()
        far.wait_until("offline")
        run = start(commander, [DEVELOPER, LAND], project={"id": far.project_id}, sandbox=False)
        run.wait(lambda row: "offline" in row["detail"], "it to wait")
        far.restore()
        assert run.ended("denied")["attempts"][0]["denied"][0]["tool"] == "Bash"

        run.do("retry")
        run.ended()
        assert git(far.lab.project, "show", "main:till.txt") == "x"


def test_a_forks_pull_request_is_reviewed_once_confirmed_and_a_person_posts_the_review(
    commander, lab, repository, gitea
):
    path = gitea.publish(repository)
    integration = gitea.integration
    integration["values"]["token"] = gitea.robot.token
    commander.api.ok("POST", "/integrations", integration)
    set_up = lab.root / "set-up"
    set_check(commander, "", worktree_setup=f"touch {set_up}")
    git(repository, "switch", "--detach")
    repositories.commit(repository, {"gift.txt": "From a stranger.\n"})
    head = git(repository, "rev-parse", "HEAD")
    git(repository, "push", "origin", "HEAD:refs/for/main/gift")  # a pull request with no branch
    git(repository, "switch", "main")
    lab.model.tasks = {REVIEW: judges("request_changes", "The gift ticks.")}

    run = start(commander, "review-pull-request", task="", pull_request=1)
    assert head in run.card()["details"]["text"]
    assert (run.row()["worktree_id"], set_up.exists()) == (None, False)
    run.answer("confirm")
    run.ended()

    assert run.card()["details"]["plan"] == "The gift ticks."
    assert gitea.robot.ok("GET", f"{path}/issues/1/comments") == []
    run.answer("post")
    [comment] = gitea.robot.ok("GET", f"{path}/issues/1/comments")
    assert comment["body"].endswith(f"of {head}, asks for changes.\n\nThe gift ticks.")

    opening = start(commander, [APPROVE, PULL_REQUEST], task="Add a shelf")
    opening.card()
    repositories.commit(opening.folder, {"shelf.txt": "A shelf.\n"})
    opening.answer("approve")
    opening.answer("approve")
    opened = opening.ended()["attempts"][-1]
    opening.do("retry")
    opening.ended()
    [pull] = [one for one in gitea.robot.ok("GET", f"{path}/pulls") if one["number"] != 1]
    assert (pull["title"], pull["head"]["sha"], pull["html_url"]) == (
        "Add a shelf",
        opened["commit"],
        opened["url"],
    )
