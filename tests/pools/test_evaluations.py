"""An evaluation in a real container and in a real pod."""

import pytest

from tests.evaluations.running import add_case, start
from tests.support import repositories
from tests.workflows.running import does

pytestmark = pytest.mark.engines


def test_runs_wait_for_room_and_each_has_a_host_with_no_later_commit(pooled):
    pooled.change(max_size=0)
    repositories.commit(
        pooled.project, {"check.sh": "grep -q ^/volume/ till.txt && ! grep Later till.txt"}, "Later"
    )
    pooled.lab.model.tasks = {"Add the till": does("pwd > till.txt; git log --all --oneline >> till.txt")}
    hidden = {"hidden_commit": "main", "hidden_paths": ["check.sh"]}
    add_case(pooled.commander, "Add the till", "sh check.sh", base="main~1", **hidden)

    evaluation = start(pooled.commander, pool_id=pooled.id)
    evaluation.wait(lambda: "is full" in evaluation.row()["detail"], "it to wait")
    pooled.change(max_size=1)
    row = evaluation.ended(timeout=200)

    assert evaluation.states() == ["passed", "passed"], evaluation.trials()
    assert all(result["cost_usd"] for result in row["results"])
    pooled.wait_until_empty()
