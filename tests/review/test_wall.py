"""The branches and costs of the wall's tiles."""

import os

from django.db import connection
from django.test.utils import CaptureQueriesContext

from claude_code.program.scripted_model import text
from node.git import heads
from review import wall
from sessions_app.models import Session
from tests.support.repositories import git, init


def test_the_wall_has_each_sessions_branch_and_cost_and_a_viewer_only_the_cost(commander, lab):
    init(lab.project, {"README": "x"})
    git(lab.project, "switch", "-qc", "by-hand")
    secret = "sk-ant-api03-" + "madeUp0" * 12
    lab.model.scripts["long"] = [[text("word " * 296 + secret + " and more" * 50)]]
    agent, shell = commander.launch(task="RUN:long", worktree=True), commander.launch(mode="shell")
    agent.settle()
    viewer = commander.client(commander.new_token("watcher", "viewer"))

    def tiles(api):
        return {tile["session_id"]: tile for tile in api.results("/wall")}

    def costs_agree():
        totals = tiles(viewer)[agent.id]["totals"]
        return totals["costUsd"] and totals == viewer.ok("GET", f"{agent.path}/usage").get("totals")

    agent.wait(costs_agree, "the cost")
    assert tiles(commander.api)[agent.id]["branch"] == commander.api.results("/worktrees")[0]["branch"]
    answer = tiles(viewer)[agent.id]["answer"]
    assert (len(answer), answer[-1]) == (wall.ANSWER_CHARS + 1, "…")
    assert "madeUp" not in answer
    assert tiles(commander.api)[shell.id]["branch"] == "by-hand"
    assert tiles(commander.api)[shell.id]["totals"]["requests"] == 0
    assert [tile["branch"] for tile in tiles(viewer).values()] == [None, None]


def test_more_sessions_take_no_more_queries(project, admin_user):
    def queries(added):
        Session.objects.bulk_create(Session(project=project, status="running") for _ in range(added))
        with CaptureQueriesContext(connection) as captured:
            wall.facts(admin_user)
        return len(captured)

    assert queries(1) >= queries(49)


def test_only_a_folder_on_a_branch_has_one(folder, tmp_path):
    git(folder, "switch", "-qc", "fix/größe")
    git(folder, "worktree", "add", "-q", "--detach", str(tmp_path / "detached"))
    for name in ("inner", "piped"):
        (folder / name).mkdir()
    os.mkfifo(folder / "piped/.git")
    asked = [folder / "inner", folder / "piped", folder / "removed", tmp_path / "detached"]

    assert heads.branches([str(one) for one in asked]) == {str(folder / "inner"): "fix/größe"}
