"""A running Commander with a pool on a real engine, and a project with a remote."""

import contextlib
import socket
import subprocess

from claude_code.program.scripted_model import text, tool
from tests.pools.engines import OWN_ADDRESS
from tests.support import repositories
from tests.support.waiting import wait_for


class Pooled:
    def __init__(self, commander, engine):
        self.commander, self.engine, self.lab = commander, engine, commander.lab
        self.project = repositories.init(self.lab.project, {"a.txt": "one\n", ".gitignore": ".env\n"})
        self.remote = repositories.add_remote(self.project, self.lab.root / "remote.git")
        self.project_id = commander.project()["id"]
        self.id = self.api.ok("POST", "/pools", {"name": "Builds", "cpus": 1, **engine.fields})["id"]

    @property
    def api(self):
        return self.commander.api

    @property
    def model_url(self):
        return f"http://{OWN_ADDRESS}:{self.lab.model.server_port}"

    @contextlib.contextmanager
    def reaching_the_model(self):
        """The scripted model listens on loopback, which a container does not share."""
        port = self.lab.model.server_port
        relay = ["socat", f"TCP-LISTEN:{port},bind={OWN_ADDRESS},fork,reuseaddr", f"TCP:127.0.0.1:{port}"]
        with subprocess.Popen(relay) as process:
            try:
                wait_for(lambda: _is_open(port), "the relay")
                self.commander.set_variables(ANTHROPIC_BASE_URL=self.model_url)
                yield self
            finally:
                process.kill()

    def change(self, **fields):
        return self.api.ok("PATCH", f"/pools/{self.id}", fields)

    def change_project(self, **fields):
        return self.api.ok("PATCH", f"/projects/{self.project_id}", fields)

    def task_that_runs(self, command):
        name = f"run{len(self.lab.model.scripts)}"
        self.lab.model.scripts[name] = [[tool("Bash", command=command)], [text("Done.")]]
        return f"RUN:{name}"

    def launch(self, command):
        """An agent that skips permissions, and has run this command."""
        agent = self.commander.launch(pool_id=self.id, dangerous=True, task=self.task_that_runs(command))
        agent.settle()
        return agent

    def run(self, agent, command):
        """Has an agent run a command, and returns what that printed."""
        agent.ask(self.task_that_runs(command))
        blocks = self.lab.model.turns()[-1].body["messages"][-1]["content"]
        return next(str(block["content"]) for block in blocks if block["type"] == "tool_result")

    def worktree_of(self, agent):
        return f"/worktrees/{agent.row()['worktree_id']}"

    def remove(self, agent):
        """Removes an agent's worktree, whatever is lost."""
        agent.stop()
        refusal = self.api.delete(self.worktree_of(agent))
        if not refusal.is_success:
            self.api.ok("DELETE", self.worktree_of(agent), params={"confirm": refusal.json()["confirm"]})

    def wait_until_empty(self):
        wait_for(lambda: not self.api.ok("GET", f"/pools/{self.id}")["size"], "the pool to be empty", 90)
        assert not self.engine.made()


def _is_open(port):
    with socket.socket() as client:
        return client.connect_ex((OWN_ADDRESS, port)) == 0
