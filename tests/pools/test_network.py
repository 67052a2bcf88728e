"""What a container reaches. Every address here is the sealed network's own."""

import contextlib
import socket
import subprocess

import pytest

from core.models import Pool
from tests.pools.engines import IMAGE, run
from tests.support.waiting import wait_for
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import EngineFailed

pytestmark = pytest.mark.engines

NAME = "commander-0123abcd"
PUBLIC, LOCAL, LINK_LOCAL = "203.0.113.1", "192.168.50.1", "169.254.0.1"
SERVICES = [f"{address}:{port}" for address in (PUBLIC, LOCAL, LINK_LOCAL) for port in (53, 443, 5432)]
USUAL = {f"{PUBLIC}:443", *(service for service in SERVICES if service.endswith(":53"))}
TRY_EACH = """
import socket, sys
for service in sys.argv[1:]:
    address, port = service.split(":")
    with socket.socket() as client:
        client.settimeout(20)
        if client.connect_ex((address, int(port))) == 0:
            print(service)
"""


@pytest.fixture
def services(podman):
    """Listens at addresses on the bridge that only the sealed network has."""
    with contextlib.ExitStack() as stack:
        for address in (PUBLIC, LOCAL, LINK_LOCAL):
            run("ip", "address", "add", address, "dev", "nodes")
            stack.callback(run, "ip", "address", "delete", f"{address}/32", "dev", "nodes")
        for address, port in (service.split(":") for service in SERVICES):
            stack.enter_context(socket.create_server((address, int(port)), backlog=1000))
        yield


def reached(*entrance):
    return set(run(*entrance, "python3", "-c", TRY_EACH, *SERVICES).split())


def test_a_container_reaches_the_public_web_and_what_it_is_given(podman, services):
    engine = engines.of(Pool(**podman.fields))
    engine.start(NAME)
    assert reached(*engine.entrance(NAME)) == USUAL
    unfilter = subprocess.run([*engine.entrance(NAME), "/usr/sbin/nft", "flush ruleset"], capture_output=True)
    assert b"not permitted" in unfilter.stderr

    podman("exec", "--user=0", NAME, "sh", "-c", f"echo {LOCAL} gateway.test >> /etc/hosts")
    engine.filter_network(NAME, ["https://ada:secret@gateway.test/v1", "no URL"])
    engine.pool.reachable = ["169.254.0.0/24:5432", PUBLIC]
    engine.filter_network(NAME)
    assert reached(*engine.entrance(NAME)) == set(SERVICES) - {f"{LOCAL}:5432", f"{LINK_LOCAL}:443"}

    engine.pool.reachable = []
    engine.filter_network(NAME)
    assert reached(*engine.entrance(NAME)) == USUAL | {f"{LOCAL}:443"}
    assert podman("ps", "--all", "--format={{.Names}}") == NAME


def test_nothing_runs_in_a_restarted_container_until_it_is_filtered_again(podman, services):
    engine = engines.of(Pool(**podman.fields))
    engine.start(NAME)
    plant = "mkdir -p ~/.local/bin; cd ~/.local/bin; for name in sleep mkdir python3; do"
    plant += r" printf '#!/bin/sh\necho > ~/ran\n' > $name; chmod +x $name; done"
    run(*engine.entrance(NAME), "sh", "-c", plant)

    podman("stop", NAME)
    podman("start", NAME)

    refused = subprocess.run([*engine.entrance(NAME), "echo", "in"], capture_output=True, text=True)
    assert (refused.stdout, "not filtered" in refused.stderr) == ("", True)
    assert engine.look(NAME).needs_start
    engine.start(NAME)
    assert run(*engine.entrance(NAME), "sh", "-c", "rm -r ~/.local; ls ~") == ""
    assert reached(*engine.entrance(NAME)) == USUAL


def test_what_cannot_be_filtered_runs_only_in_an_open_pool(podman, services):
    without_nft = f"FROM {IMAGE}\nUSER root\nRUN rm /usr/sbin/nft"
    run("podman", "build", "--network=none", "--tag=localhost/no-nft", "-", stdin=without_nft)
    for fields, reason in [
        ({"image": "localhost/no-nft"}, "has no nft"),
        ({"network": "host"}, "of its own"),
    ]:
        engine = engines.of(Pool(**podman.fields | fields))
        with pytest.raises(EngineFailed, match=reason):
            engine.start(NAME)
        assert not engine.look(NAME).is_running
        engine.destroy(NAME)

    engine = engines.of(Pool(**podman.fields | {"image": "localhost/no-nft"}, open_network=True))
    engine.start(NAME)
    assert reached(*engine.entrance(NAME)) == set(SERVICES)


@pytest.mark.parametrize("real", ["podman"], indirect=True)
def test_an_agent_reaches_its_own_services_and_follows_the_pools_list(pooled, podman, services):
    pooled.commander.set_variables(DATABASE_URL=f"postgres://{LINK_LOCAL}/shop")
    named_inside = f"""echo '{{"env": {{"MINE": "https://{LOCAL}"}}}}' > $CLAUDE_CONFIG_DIR/settings.json"""
    agent = pooled.launch(named_inside)
    [name] = podman.made()
    inside = [*podman.fields["command"], "exec", name]
    assert reached(*inside) == USUAL | {f"{LINK_LOCAL}:5432"}
    agent.stop()
    pooled.commander.set_variables(DATABASE_URL=f"postgres://{LOCAL}:5432/shop")
    agent.launch(mode="full")
    agent.settle()
    assert reached(*inside) == USUAL | {f"{LOCAL}:5432"}

    pooled.change(reachable=[f"{PUBLIC}:5432"])
    wait_for(lambda: f"{PUBLIC}:5432" in reached(*inside), "the new list")

    launched_at = agent.row()["launched_at"]
    podman("restart", name)
    agent.wait(lambda: agent.row()["launched_at"] != launched_at, "the resume", 120)
    agent.wait_until(status="running", activity="idle")
    assert "42" in pooled.run(agent, "echo $((6 * 7))")
    assert reached(*inside) == USUAL | {f"{LOCAL}:5432", f"{PUBLIC}:5432"}
