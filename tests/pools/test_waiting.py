"""A launch whose pod the cluster cannot place."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.waiting import wait_for

pytestmark = [pytest.mark.engines, pytest.mark.parametrize("real", ["kubernetes"], indirect=True)]


def waiting_launch(pooled, threads, reason):
    agent = pooled.commander.create()
    answer = threads.submit(pooled.api.post, f"{agent.path}/launch", json={"pool_id": pooled.id}, timeout=120)
    wait_for(lambda: reason in (agent.row()["waiting_for"] or ""), "the scheduler's reason", 60)
    return agent, answer


def test_it_shows_the_schedulers_reason_and_neither_a_stop_nor_a_crash_leaves_anything(pooled):
    pooled.change(memory_mb=1 << 22)
    with ThreadPoolExecutor() as threads:
        agent, answer = waiting_launch(pooled, threads, "Insufficient memory")
        agent.stop()
        assert answer.result().json()["code"] == "LAUNCH_STOPPED"
        pooled.wait_until_empty()

        waiting_launch(pooled, threads, "Insufficient memory")
        pooled.commander.kill()
    assert pooled.engine.made()

    pooled.commander.start()

    pooled.wait_until_empty()
    assert not pooled.api.results("/worktrees")


def test_it_starts_once_a_node_takes_it(pooled):
    pooled.engine("cordon", "node1", "node2")
    with ThreadPoolExecutor() as threads:
        agent, answer = waiting_launch(pooled, threads, "were unschedulable")

        pooled.engine("uncordon", "node2")

        assert answer.result().is_success
    assert agent.wait_until(activity="idle")["waiting_for"] is None


def test_it_gives_up_with_the_reason_when_the_pools_wait_is_over(pooled):
    pooled.change(wait_s=1, memory_mb=1 << 22)
    agent = pooled.commander.create()

    refusal = pooled.api.post(f"{agent.path}/launch", json={"pool_id": pooled.id})

    assert (refusal.status_code, refusal.json()["code"]) == (503, "POOL_TIMEOUT")
    pooled.wait_until_empty()
