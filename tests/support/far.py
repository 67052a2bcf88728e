"""A host with a scratch machine of its own, reached over a pipe that a test can cut."""

import shlex
import sys

import psutil

from tests.support.commander import Agent
from tests.support.lab import CHECKOUT, Lab
from tests.support.waiting import wait_for


class Far:
    """It has an account on the server's scripted model, and a project."""

    def __init__(self, commander, name="far", env=None, program=CHECKOUT / "manage.py"):
        self.commander, self.name = commander, name
        self.lab = Lab(commander.lab.model)
        self._gate = self.lab.root / "link-is-cut"
        variables = {**self.lab.env, "COMMANDER_CLAUDE_BIN": str(self.lab.claude), **(env or {})}
        node = [
            "env",
            "-i",
            *map("=".join, variables.items()),
            sys.executable,
            str(program),
            "node",
        ]
        guard = f"[ -e {self._gate} ] && echo 'No route to host' >&2 && exit 255"
        self.command = ["/bin/sh", "-c", f"{guard}; exec {shlex.join(node)}"]

    def add(self):
        """Adds the host, an account and a project, as an admin would."""
        row = self.commander.api.ok("POST", "/hosts", {"name": self.name, "command": self.command})
        return self.furnish(row["id"])

    def furnish(self, host_id):
        api, self.id, self.path = self.commander.api, host_id, f"/hosts/{host_id}"
        self.wait_until("online")
        place = {"name": self.name, "host_id": self.id}
        account = {"config_dir": str(self.lab.config_dir), "env": self.lab.account_env}
        self.account_id = api.ok("POST", "/accounts", place | account)["id"]
        self.project_id = api.ok("POST", "/projects", place | {"path": str(self.lab.project)})["id"]
        return self

    def row(self):
        return self.commander.api.ok("GET", self.path)

    def wait_until(self, state):
        try:
            wait_for(lambda: self.row()["state"] == state, f"the host to be {state}", 60)
        except TimeoutError as error:
            error.add_note(f"{self.row()}\n{self.commander.output()}")
            raise

    def create(self, **fields):
        row = self.commander.api.ok("POST", f"/projects/{self.project_id}/sessions", fields)
        return Agent(self.commander, row["id"])

    def launch(self, **options):
        agent = self.create()
        agent.launch(**options)
        return agent

    def nodes(self):
        return [process for process in self.lab.processes() if _is_node(process)]

    def cut(self):
        """Ends the link, and lets no new one be made."""
        self._gate.touch()
        self.kill_nodes()

    def kill_nodes(self):
        for process in self.nodes():
            try:
                process.kill()
            except psutil.NoSuchProcess:
                continue

    def restore(self):
        self._gate.unlink(missing_ok=True)

    def close(self):
        self._gate.touch()
        self.lab.close()


def _is_node(process):
    try:
        return process.cmdline()[-1:] == ["node"]
    except psutil.Error:
        return False
