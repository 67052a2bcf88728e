"""The real Podman and Kubernetes that scripts/test-hosts starts, as their administrator sees them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.support.lab import CHECKOUT
from worktrees.pooled.engines.containers import FILTER_SUFFIX

IMAGE = "localhost/commander-agent:latest"
OWN_ADDRESS = "10.77.1.1"  # of the sealed network, where containers and pods reach the tests
NAMESPACE = "commander-agents"
VOLUMES = 30


def run(*command, stdin=None):
    result = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


class Podman:
    def __init__(self):
        self.fields = {"engine": "podman", "image": IMAGE, "command": [shutil.which("podman")]}

    def __call__(self, *arguments):
        return run("podman", *arguments)

    def made(self):
        """The name of every container and volume. One that is setting a filter counts as its host."""
        names = [
            *self("ps", "--all", "--format={{.Names}}").split(),
            *self("volume", "ls", "--quiet").split(),
        ]
        return {name.removesuffix(FILTER_SUFFIX) for name in names}

    def knock_out(self, name):
        self("rm", "--force", "--depend", name)

    def clear(self):
        for name in self("ps", "--all", "--quiet").split():
            self("rm", "--force", "--ignore", "--depend", name)
        self("volume", "rm", "--all")


class Kubernetes:
    """Commander gets the shipped role. Each volume is a folder that both nodes have."""

    def __init__(self):
        self.folder = Path(os.environ["COMMANDER_TEST_CLUSTER"])
        if not (own := self.folder / "commander.kubeconfig").exists():
            self("apply", "--filename", CHECKOUT / "deploy/kubernetes/pool.yaml")
            self._add_volumes()
            config = json.loads(self("config", "view", "--raw", "--output=json"))
            token = self("create", "token", "commander", "--namespace=commander", "--duration=24h")
            config["users"][0]["user"] = {"token": token}
            own.write_text(json.dumps(config))
            self("config", "set-context", "--current", f"--namespace={NAMESPACE}")
        command = [shutil.which("kubectl"), f"--kubeconfig={own}"]
        self.fields = {"engine": "kubernetes", "image": IMAGE, "command": command}

    def __call__(self, *arguments, stdin=None):
        as_admin = f"--kubeconfig={self.folder / 'kubeconfig'}"
        return run("kubectl", as_admin, *arguments, stdin=stdin)

    def _add_volumes(self):
        volumes = []
        for number in range(VOLUMES):
            (path := self.folder / f"volumes/{number}").mkdir(parents=True)
            path.chmod(0o777)  # a hostPath gets no fsGroup
            spec = {"capacity": {"storage": "20Gi"}, "accessModes": ["ReadWriteOnce"]}
            kind = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"volume-{number}"}}
            volumes.append(kind | {"spec": spec | {"hostPath": {"path": str(path)}}})
        self(
            "create", "--filename=-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": volumes})
        )

    def made(self):
        """The name of every stateful set, claim and pod."""
        listed = self("get", "statefulsets,persistentvolumeclaims,pods", "--output=name").split()
        return {line.partition("/")[2].removesuffix("-0") for line in listed}

    def node_of(self, name):
        return self("get", "pod", f"{name}-0", "--output=jsonpath={.spec.nodeName}")

    def knock_out(self, name):
        """Evicts the pod from its node, as a drain does."""
        self("drain", self.node_of(name))

    def clear(self):
        self("uncordon", "node1", "node2")
        self("delete", "statefulsets,persistentvolumeclaims,pods,resourcequotas", "--all")
