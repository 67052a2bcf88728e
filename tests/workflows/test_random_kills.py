"""Kills the server at random while it takes 20 tasks and 3 workflows to their ends."""

import random
from collections import Counter, defaultdict

import pytest

from tests.automation.spending import FOREVER, set_prices
from tests.support.repositories import git
from tests.support.waiting import wait_for
from tests.workflows.running import (
    CHECK,
    CHECK_FAILED,
    DEVELOPER,
    LAND,
    REVIEW,
    REVIEWER,
    does,
    judges,
    start,
)

TASKS, KILLS = 20, 6
CAPPED = (3, 11)  # these tasks never stop by themselves, and nor does the third run's reviewer
CAP_USD, RUN_BUDGET_USD = 0.4, 1.0


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(2, 6))])
def test_each_step_runs_once_and_no_budget_is_passed_by_more_than_a_response(
    commander, lab, repository, seed
):
    chance, project = random.Random(seed), commander.project()
    set_prices(commander)
    limits = {"check_command": "! grep -s wrong *.txt", "max_running_tasks": 5}
    commander.api.ok("PATCH", f"/projects/{project['id']}", limits)
    lab.model.tasks = {
        "Chore": does("echo done >> chore.txt"),
        "Endless chore": FOREVER,
        "Flow one": does("echo wrong >> one.txt"),
        "Flow two": does("echo right >> two.txt"),
        "Flow three": does("echo right >> three.txt"),
        CHECK_FAILED: does("sed -i s/wrong/right/ one.txt"),
        REVIEW: judges("approve"),
        "Read for ever": FOREVER,
    }
    runs = [
        start(commander, [DEVELOPER, CHECK, REVIEWER, LAND], task="Flow one", budget_usd=50),
        start(commander, [DEVELOPER, CHECK, LAND], task="Flow two", budget_usd=50),
        start(
            commander,
            [DEVELOPER, REVIEWER | {"task": "Read for ever"}],
            task="Flow three",
            budget_usd=RUN_BUDGET_USD,
        ),
    ]
    texts = [f"{'Endless chore' if number in CAPPED else 'Chore'} {number:02}" for number in range(TASKS)]
    for number, text in enumerate(texts):
        task = {"project_id": project["id"], "persona_id": "developer", "launch": True, "text": text}
        limited = {"budget_usd": CAP_USD if number in CAPPED else 50, "sandbox_auto_allow": True}
        commander.api.ok("POST", "/tasks", task | limited)

    # Kills follow the work's progress and not the clock, so a slow machine spreads them just as widely.
    for moment in sorted(chance.sample(range(1, progress_in_all := 2 * TASKS + 14), KILLS)):
        wait_for(lambda: progress(commander, runs) >= moment, f"{moment} of {progress_in_all} events", 300)  # noqa: B023
        commander.kill()
        assert "Traceback" not in commander.output()
        commander.start()

    runs[0].ended(timeout=400)
    runs[1].ended(timeout=400)
    runs[2].wait(lambda row: row["state"] == "over_budget", "its budget to hold it", 400)
    wait_for(lambda: sum(map(is_at_rest, commander.api.results("/tasks"))) == TASKS, "the tasks", 400)

    tasks = commander.api.results("/tasks")
    assert [task["finished_at"] and task["state"] for task in tasks] == [
        None if number in CAPPED else "done" for number in range(TASKS)
    ]
    checked = [("agent", "passed"), ("check", "passed")]
    assert [run.story() for run in runs] == [
        [("agent", "passed"), ("check", "failed_check"), *checked, ("review", "passed"), ("land", "passed")],
        [*checked, ("land", "passed")],
        [("agent", "passed"), ("review", "")],
    ]
    assert sorted(git(repository, "log", "--format=%s", "main").splitlines()) == [
        "Begin",
        "Flow one",
        "Flow two",
    ]
    assert [git(repository, "show", f"main:{name}.txt") for name in ("one", "two")] == ["right", "right"]
    assert (
        len(commander.api.results("/sessions")) == len(commander.api.results("/worktrees")) + 2 == TASKS + 5
    )

    asked = Counter((tuple(turn.prompts), len(turn.body["messages"])) for turn in lab.model.turns())
    assert set(asked.values()) == {1}
    assert all(len(set(prompts)) == len(prompts) for prompts, _ in asked)
    spent = defaultdict(list)
    for turn in lab.model.turns():
        work = next(
            name for name in (*texts, "Flow one", "Flow two", "Flow three") if name in turn.prompts[0]
        )
        spent[work].append(turn.billed["input_tokens"] / 1000)
    assert [len(spent[text]) for text in texts if text.startswith("Chore")] == [2] * (TASKS - len(CAPPED))
    for work, budget in [*((texts[number], CAP_USD) for number in CAPPED), ("Flow three", RUN_BUDGET_USD)]:
        assert sum(spent[work][:-1]) < budget <= sum(spent[work]), work


def is_at_rest(task):
    return bool(task["finished_at"]) or task["state"] == "over_budget" or "spend cap" in task["detail"]


def progress(commander, runs):
    """How many tasks and steps have begun, and how many have ended."""
    tasks = commander.api.results("/tasks")
    steps = [outcome for run in runs for _, outcome in run.story()]
    return (
        sum(bool(task["started_at"]) + is_at_rest(task) for task in tasks)
        + len(steps)
        + sum(map(bool, steps))
    )
