"""Commander puts its own code on a host, and replaces an older node."""

import re

import pytest

from core.installing import lacks_code
from core.models import Host
from node.wire import installing
from node.wire.data import HostUnreachable, InstallFailed
from tests.hosts.bare import Bare
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for


@pytest.fixture
def bare(commander):
    host = Bare(commander)
    yield host
    host.close()


def test_the_command_installs_checks_and_adds_a_host_with_no_server(make_commander):
    commander = make_commander()
    bare = Bare(commander)
    try:
        bare.cut()
        unreached = commander.run("hosts", "add", "build", bare.command)
        assert (unreached.returncode, commander.run("hosts", "list").stdout) == (1, "")
        assert "build was not added" in unreached.stderr
        assert "No route to host" in unreached.stderr

        bare.restore()
        (bare.lab.root / "bin/claude").unlink()
        added = commander.run("hosts", "add", "build", bare.entrance, "commander", "node")
        assert added.returncode == 1, added.stderr
        assert "Added build." in added.stdout
        assert "failed   Claude Code: Claude Code was not found" in added.stdout
        assert re.search(r"ok +git: 2\.\d+", added.stdout)

        (bare.lab.root / "bin/claude").symlink_to(bare.lab.claude)
        assert "ok       Host build, Claude Code: " in commander.run("doctor").stdout
        assert not bare.installed("python-*"), "its Python has the libraries"
        assert not bare.nodes()
    finally:
        bare.close()


def test_an_older_node_is_replaced_and_its_agents_go_on(bare, commander):
    agent = bare.add().launch(task="Hello")
    pid = agent.settle()["pid"]
    assert bare.row()["command"] == [str(bare.entrance), "commander", "node"]
    bare.cut()
    bare.wait_until("offline")
    (code,), (program,) = bare.installed("code-*"), bare.installed("commander")
    older = code.rename(code.with_name("code-older"))
    program.write_text(program.read_text().replace(code.name, older.name))
    (older / "node/__init__.py").write_text('"""An earlier release."""')

    bare.restore()
    commander.api.ok("POST", f"{bare.path}/retry")

    assert agent.ask("Still there?")["pid"] == pid
    assert bare.installed("code-*") == sorted([code, older])
    assert len(commander.api.results("/audit", action="host.install")) == 2


def test_what_stops_an_installation_is_named_and_it_is_tried_again_on_request(bare, commander):
    blocker = bare.lab.write(bare.data / "claude-commander-node", "A file, where a folder must go.")
    bare.path = "/hosts/{id}".format(
        **commander.api.ok("POST", "/hosts", {"name": "b", "command": bare.command})
    )
    wait_for(lambda: "Not a directory" in bare.row()["problem"], "the reason")
    assert commander.api.post(f"{bare.path}/install").json()["code"] == "INSTALL_FAILED"
    (link,) = commander.api.results(f"{bare.path}/checks")
    assert (link["state"], str(blocker) in link["detail"]) == ("failed", True)

    blocker.unlink()
    commander.api.ok("POST", f"{bare.path}/retry")
    bare.wait_until("online")


@pytest.mark.parametrize(
    ("printed", "is_missing"),
    [
        ("bash: Zeile 1: commander: Kommando nicht gefunden.", True),
        ("zsh:1: command not found: commander", True),
        ('exec: "commander": executable file not found in $PATH', True),
        ("Error: crun: executable file `commander` not found in $PATH", True),
        ("Unknown command: 'node'", True),
        ("ssh: connect to host build port 22: No route to host", False),
        ("commander@build: Permission denied (publickey).", False),
        ('pods "commander-1" not found', False),
    ],
)
def test_only_a_missing_program_leads_to_installing(printed, is_missing):
    assert lacks_code(Host(), HostUnreachable(f"It printed: {printed}")) == is_missing


def test_a_machine_without_python_is_told_so(lab):
    for name in ("python3", *(f"python3.{minor}" for minor in range(11, 15))):
        lab.write(f"bin/{name}", "#!/bin/sh\nexit 1\n", 0o755)
    with pytest.raises(InstallFailed, match=r"no Python 3\.11"):
        installing.install([], lab.env | {"PATH": f"{lab.root}/bin:/usr/bin:/bin"}, key="0123abcd")


def test_a_host_cannot_name_an_option_as_its_program(lab):
    answering = lab.write("enter", "#!/bin/sh\necho 'commander-install done -v'\n", 0o755)
    with pytest.raises(InstallFailed, match="no full path"):
        installing.install([str(answering)], lab.env, key="0123abcd")


def test_the_pools_image_has_the_libraries_that_a_node_needs():
    recipe = (CHECKOUT / "deploy/agent.Containerfile").read_text().replace("httpx[http2]", "httpx h2")
    assert set(installing.LIBRARIES) <= set(re.findall(r"[\w-]+", recipe))
