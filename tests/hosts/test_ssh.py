"""What only a real OpenSSH can show. test_main_job.py runs over it too."""

import contextlib
import shlex

import pytest

from claude_code.program.scripted_model import tool
from tests.mcp.agents import ToolUser, bind, register
from tests.support.ssh import SshHost
from tests.support.waiting import wait_for

pytestmark = pytest.mark.ssh

SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("small")
server.add_tool(lambda: "seen", name="look")
server.run()
"""


def test_a_machine_with_only_python_is_installed_on_and_runs_an_agent(commander):
    with contextlib.closing(SshHost(commander, has_libraries=False)) as far:
        pip_conf = far.lab.home / ".config/pip/pip.conf"
        with_wheels = pip_conf.read_text()
        pip_conf.write_text("[global]\nno-index = true\n")
        refused = commander.run("hosts", "add", "far", far.command)
        assert "far was not added. pip could not install" in refused.stderr

        pip_conf.write_text(with_wheels)
        added = commander.run("hosts", "add", "far", *shlex.split(far.command), timeout=200)
        assert added.returncode == 0, added.stdout + added.stderr
        far.furnish(commander.api.results("/hosts")[0]["id"])

        (python,) = far.lab.home.glob(".local/share/claude-commander-node/programs/*/python-*/bin/python")
        register(commander, "small", command=f"{python} {far.lab.write('small.py', SERVER)}")
        bind(commander, "user", {"server_slug": "small", "require_approval": False, "tool_allow": ["look"]})
        agent = far.create(persona_id="user")
        assert "failed its last test" not in " ".join(agent.launch()["warnings"])
        assert "seen" in ToolUser(commander, agent).connected("small").results(tool("mcp__small__look"))[0]


def test_an_unknown_host_key_is_refused_and_named(commander):
    with contextlib.closing(SshHost(commander)) as far:
        far.lab.write("known_hosts", "")
        assert "Host key verification failed" in commander.run("hosts", "add", "far", far.command).stderr


def test_a_link_that_falls_silent_is_noticed_and_ends_nothing(ssh_host):
    agent = ssh_host.launch(task="Hello")
    pid = agent.settle()["pid"]

    ssh_host.cut()
    wait_for(lambda: not agent.row()["reachable"], "the session to be unreachable")
    agent.send("Meanwhile")
    ssh_host.restore()

    assert agent.settle()["pid"] == pid
    assert ssh_host.lab.model.turns()[-1].prompts == ["Hello", "Meanwhile"]
