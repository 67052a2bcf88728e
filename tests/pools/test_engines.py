"""What a pool asks of Podman and Kubernetes."""

import json

import pytest

from core.models import Pool
from tests.pools.engines import run
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import EngineFailed

pytestmark = pytest.mark.engines

NAME = "commander-0123abcd"
FACTS = """
id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status | cut -f2
cat /sys/fs/cgroup/memory/memory.limit_in_bytes /sys/fs/cgroup/cpu/cpu.cfs_quota_us
ls -d /var/run/secrets/kubernetes.io /root/. 2>/dev/null; echo kept > ~/note
"""


def test_a_container_is_unprivileged_and_limited_and_its_volume_outlives_it(real):
    engine, other = engines.of(Pool(**real.fields, cpus=0.5, memory_mb=512)), engines.of(Pool(**real.fields))
    assert engine.look(NAME).needs_start

    engine.start(NAME)
    engine.start(NAME)
    wait_for(lambda: engine.look(NAME).is_running, "the container", 90)
    facts = run(*engine.entrance(NAME), "sh", "-c", FACTS).split()
    assert facts == ["1000", "0000000000000000", "1", str(512 << 20), "50000"]
    assert (engine.names(), other.names()) == ({NAME}, set())

    real.knock_out(NAME)
    engine.start(NAME)
    wait_for(lambda: engine.look(NAME).is_running, "the next container", 90)
    assert run(*engine.entrance(NAME), "cat", "/volume/home/note") == "kept"

    engine.destroy(NAME)
    engine.destroy(NAME)
    wait_for(lambda: not real.made(), "all of it to go", 60)


def test_podman_says_why_it_cannot_start_a_container(podman):
    engine = engines.of(Pool(**podman.fields, network="nowhere"))
    with pytest.raises(EngineFailed, match="nowhere"):
        engine.start(NAME)

    engine.destroy(NAME)
    assert not podman.made()


def test_kubernetes_says_why_it_makes_no_pod(kubernetes):
    kubernetes("create", "quota", "none", "--hard=pods=0")
    engine = engines.of(Pool(**kubernetes.fields))

    engine.start(NAME)

    wait_for(lambda: "quota" in engine.look(NAME).reason, "the reason")


def test_the_shipped_role_opens_no_secret_and_no_other_namespace(kubernetes):
    engine = engines.of(Pool(**kubernetes.fields))
    with pytest.raises(EngineFailed, match="forbidden"):
        engine.run("get", "secrets")
    with pytest.raises(EngineFailed, match="forbidden"):
        engines.of(Pool(**kubernetes.fields, namespace="commander")).start(NAME)

    namespace = json.loads(kubernetes("get", "namespace", "commander-agents", "--output=json"))
    assert namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] == "restricted"


def test_the_cluster_accepts_the_servers_manifest(kubernetes):
    manifest = CHECKOUT / "deploy/kubernetes/server.yaml"
    answer = kubernetes("apply", "--dry-run=server", "--filename", manifest)
    assert answer.count("created") == 2
