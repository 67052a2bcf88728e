"""A host with a scratch machine of its own, reached over a pipe that a test can cut."""

import json
import shlex
import sys

import psutil

from tests.support.commander import Agent
from tests.support.lab import CHECKOUT, Lab
from tests.support.waiting import wait_for

ADD_HOST = """
import json
from core import accounts, changes
from core.models import HOSTS_TOPIC, Account, Host, Project
name, command, config_dir, variables, path = json.loads({given!r})
host = Host.objects.create(name=name, command=command)
account = Account.objects.create(name=name, host=host, config_dir=config_dir)
from core import sealing
sealing.seal(account, "env_enc", json.dumps(variables))
account.env_names = sorted(variables)
account.save()
project = Project.objects.create(name=name, host=host, path=path)
changes.announce(HOSTS_TOPIC)
print(json.dumps([host.pk, account.pk, project.pk]))
"""


class Far:
    """It has an account on the server's scripted model, and a project."""

    def __init__(self, commander, name="far", env=None):
        self.commander, self.name = commander, name
        self.lab = Lab(commander.lab.model)
        self._gate = self.lab.root / "link-is-cut"
        variables = {**self.lab.env, "COMMANDER_CLAUDE_BIN": str(self.lab.claude), **(env or {})}
        node = [
            "env",
            "-i",
            *map("=".join, variables.items()),
            sys.executable,
            str(CHECKOUT / "manage.py"),
            "node",
        ]
        guard = f"[ -e {self._gate} ] && echo 'No route to host' >&2 && exit 255"
        self.command = ["/bin/sh", "-c", f"{guard}; exec {shlex.join(node)}"]

    def add(self):
        given = [
            self.name,
            self.command,
            str(self.lab.config_dir),
            self.lab.account_env,
            str(self.lab.project),
        ]
        made = self.commander.run("shell", "-v0", "-c", ADD_HOST.format(given=json.dumps(given)))
        assert made.returncode == 0, made.stderr
        self.id, self.account_id, self.project_id = json.loads(made.stdout)
        wait_for(
            lambda: (
                self.commander.api.post(f"/projects/{self.project_id}/launch-preview", json={}).is_success
            ),
            "the link",
        )
        return self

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
