"""A workflow's run in a real container and in a real pod."""

import pytest

from tests.support.repositories import git
from tests.workflows.running import CHECK, DEVELOPER, LAND, REVIEW, REVIEWER, does, judges, start

pytestmark = pytest.mark.engines


def test_a_run_waits_for_room_and_is_built_checked_reviewed_and_landed_there(pooled):
    pooled.change(max_size=0)
    pooled.change_project(check_command="test -d /volume/repository && test -e till.txt")
    pooled.lab.model.tasks = {"Add the till": does("pwd > till.txt"), REVIEW: judges("approve")}

    run = start(pooled.commander, [DEVELOPER, CHECK, REVIEWER, LAND], pool_id=pooled.id)
    run.wait(lambda row: "pool is full" in row["detail"], "it to wait")
    pooled.change(max_size=1)
    run.ended(timeout=200)

    assert git(pooled.remote, "show", "main:till.txt").startswith("/volume/worktrees/")
