"""Podman and Docker, which take the same commands."""

from core.models import POOL_VOLUME, Pool
from worktrees.pooled.engines.engine import (
    HOST_LABEL,
    IDLE_SCRIPT,
    POOL_LABEL,
    TIMEOUT_S,
    USER_ID,
    VARIABLES,
    ContainerState,
    Engine,
    plain,
)

MAX_TASKS = 8192  # processes and their threads
STOPPED = ("configured", "created", "exited", "initialized", "stopped")


class ContainerEngine(Engine):
    @property
    def client(self) -> list[str]:
        return list(self.pool.command or [self.pool.engine])

    def entrance(self, name: str) -> list[str]:
        # Podman would take Ctrl+P and Ctrl+Q out of the stream, even with no terminal.
        keys = ["--detach-keys="] if self.pool.engine == Pool.Engine.PODMAN else []
        return [*self.client, "exec", "--interactive", *keys, name]

    def start(self, name: str, timeout_s: float = TIMEOUT_S) -> None:
        labels = [f"--label={key}={value}" for key, value in self.labels(name).items()]
        if not self._volumes(HOST_LABEL, name):
            self.run("volume", "create", *labels, name)
        if not self._containers(HOST_LABEL, name):
            what = [self.pool.image, "-c", IDLE_SCRIPT]
            self.run("create", *labels, *self._options(name), *what, timeout_s=timeout_s)
        self.run("start", name)

    def _options(self, name: str) -> list[str]:
        pool = self.pool
        return [
            *(f"--name={name}", f"--hostname={name}", "--entrypoint=/bin/sh", "--restart=always"),
            *(f"--user={USER_ID}:{USER_ID}", "--cap-drop=all", "--security-opt=no-new-privileges"),
            *(f"--cpus={pool.cpus:.3f}", f"--pids-limit={MAX_TASKS}"),
            *(f"--memory={pool.memory_mb}m", f"--memory-swap={pool.memory_mb}m"),
            f"--volume={name}:{POOL_VOLUME}",
            *(f"--env={key}={value}" for key, value in VARIABLES.items()),
            *([f"--network={pool.network}"] if pool.network else []),
        ]

    def look(self, name: str) -> ContainerState:
        if not self._containers(HOST_LABEL, name):
            return ContainerState(needs_start=True, reason="Its container is missing.")
        state = self.read("container", "inspect", "--format={{json .State}}", name)
        if state["Status"] == "running":
            return ContainerState(is_running=True)
        code = f", with code {state['ExitCode']}" if state.get("ExitCode") else ""
        reason = plain(f"Its container's state is {state['Status']}{code}. {state.get('Error', '')}")
        return ContainerState(needs_start=state["Status"] in STOPPED, reason=reason)

    def destroy(self, name: str) -> None:
        if self._containers(HOST_LABEL, name):
            self.run("rm", "--force", "--volumes", name)
        if self._volumes(HOST_LABEL, name):
            self.run("volume", "rm", name)

    def names(self) -> set[str]:
        return {*self._containers(POOL_LABEL, self.pool.key), *self._volumes(POOL_LABEL, self.pool.key)}

    def _containers(self, label: str, value: str) -> list[str]:
        return self.run("ps", "--all", f"--filter=label={label}={value}", "--format={{.Names}}").split()

    def _volumes(self, label: str, value: str) -> list[str]:
        return self.run("volume", "ls", f"--filter=label={label}={value}", "--format={{.Name}}").split()
