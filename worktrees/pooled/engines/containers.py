"""Podman and Docker, which take the same commands."""

from collections.abc import Iterable
from pathlib import Path

from common.locks import KeyedLocks
from core.models import POOL_VOLUME, Pool
from worktrees.pooled.engines import filter_script, reachable
from worktrees.pooled.engines.engine import (
    HOST_LABEL,
    IDLE_SCRIPT,
    IMAGES_PATH,
    POOL_LABEL,
    TIMEOUT_S,
    USER_ID,
    VARIABLES,
    ContainerState,
    Engine,
    EngineFailed,
    plain,
)

MAX_TASKS = 8192  # processes and their threads
STOPPED = ("configured", "created", "exited", "initialized", "stopped")
FILTER_SUFFIX = "-filter"  # of the short-lived container that filters a host's network
SHARED_NETWORKS = ("host", "container", "ns")
NOT_FILTERED = "Its network is not filtered yet, as after a restart."
PROBE = f"""\
import socket, sys
try: socket.socket(type=socket.SOCK_DGRAM).sendto(b"", {filter_script.TELLTALE})
except PermissionError: sys.exit()
sys.exit("{NOT_FILTERED}")"""
# A restarted container has a new network with no filter. So nothing is run there unless the probe finds one.
IF_FILTERED = ["/bin/sh", "-c", f'{IMAGES_PATH} python3 -I -S -c "$1" && shift && exec "$@"', "sh", PROBE]

_filtering = KeyedLocks()  # by a container's name


class ContainerEngine(Engine):
    @property
    def client(self) -> list[str]:
        return list(self.pool.command or [self.pool.engine])

    def entrance(self, name: str) -> list[str]:
        # Podman would take Ctrl+P and Ctrl+Q out of the stream, even with no terminal.
        keys = ["--detach-keys="] if self.pool.engine == Pool.Engine.PODMAN else []
        return [
            *self.client,
            "exec",
            "--interactive",
            *keys,
            name,
            *([] if self.pool.open_network else IF_FILTERED),
        ]

    def start(self, name: str, timeout_s: float = TIMEOUT_S) -> None:
        labels = self._label_options(name)
        if not self._volumes(HOST_LABEL, name):
            self.run("volume", "create", *labels, name)
        if name not in self._containers(HOST_LABEL, name):
            what = [self.pool.image, "-c", IDLE_SCRIPT]
            self.run("create", *labels, *self._options(name), *what, timeout_s=timeout_s)
        self.run("start", name)
        self.filter_network(name)

    def _label_options(self, name: str) -> list[str]:
        return [f"--label={key}={value}" for key, value in self.labels(name).items()]

    def _options(self, name: str) -> list[str]:
        pool = self.pool
        return [
            *(f"--name={name}", f"--hostname={name}", "--entrypoint=/bin/sh", "--restart=always"),
            *(f"--user={USER_ID}:{USER_ID}", "--cap-drop=all", "--security-opt=no-new-privileges"),
            *(f"--cpus={pool.cpus:.3f}", f"--pids-limit={MAX_TASKS}"),
            *(f"--memory={pool.memory_mb}m", f"--memory-swap={pool.memory_mb}m"),
            *(f"--volume={name}:{POOL_VOLUME}", "--no-healthcheck"),
            *(f"--env={key}={value}" for key, value in VARIABLES.items()),
            *([f"--network={pool.network}"] if pool.network else []),
        ]

    def filter_network(self, name: str, urls: Iterable[str] = (), *, keeps_earlier: bool = True) -> None:
        if self.pool.open_network:
            return
        (facts,) = self.read("container", "inspect", name)
        if facts["HostConfig"]["NetworkMode"].partition(":")[0] in SHARED_NETWORKS:
            raise EngineFailed(
                "The container has no network of its own, so a filter would cut off other programs too. "
                "Give the pool another network, or tick Open network."
            )
        if not facts["State"]["Running"]:
            return
        options = [
            *("--rm", "--interactive", f"--name={name}{FILTER_SUFFIX}", *self._label_options(name)),
            *(f"--network=container:{name}", "--user=0:0", "--cap-drop=all", "--cap-add=NET_ADMIN"),
            *("--security-opt=no-new-privileges", "--no-healthcheck", "--entrypoint=python3"),
        ]
        with _filtering[name]:
            self._remove(name, FILTER_SUFFIX)  # one that a crash left
            try:
                self.run("run", *options, facts["Image"], "-I", "-", stdin=self._script(urls, keeps_earlier))
            except EngineFailed as failure:
                raise EngineFailed(
                    f"The container's network could not be filtered, so no agent runs there. {failure}"
                ) from failure

    def _script(self, urls: Iterable[str], keeps_earlier: bool) -> bytes:
        """It has the pool's list as it is now, so that a slow launch undoes no change."""
        stored = Pool.objects.filter(pk=self.pool.pk).first() if self.pool.pk else None
        listed = list(filter(None, map(reachable.place_of, (stored or self.pool).reachable)))
        given = sorted(set(filter_script.places_in(urls)))
        call = f"main({listed!r}, {given!r}, keeps_earlier={keeps_earlier})"
        return f"{Path(filter_script.__file__).read_text()}\n{call}\n".encode()

    def look(self, name: str) -> ContainerState:
        if name not in self._containers(HOST_LABEL, name):
            return ContainerState(needs_start=True, reason="Its container is missing.")
        state = self.read("container", "inspect", "--format={{json .State}}", name)
        if state["Status"] == "running":
            return self._state_of_running(name)
        code = f", with code {state['ExitCode']}" if state.get("ExitCode") else ""
        reason = plain(f"Its container's state is {state['Status']}{code}. {state.get('Error', '')}")
        return ContainerState(needs_start=state["Status"] in STOPPED, reason=reason)

    def _state_of_running(self, name: str) -> ContainerState:
        try:
            self.run(*self.entrance(name)[len(self.client) :], "/bin/true")
        except EngineFailed as failure:
            return ContainerState(needs_start=True, reason=str(failure))
        return ContainerState(is_running=True)

    def destroy(self, name: str) -> None:
        with _filtering[name]:
            self._remove(name, FILTER_SUFFIX)  # Podman keeps a container whose network another shares
            self._remove(name)
        if self._volumes(HOST_LABEL, name):
            self.run("volume", "rm", name)

    def _remove(self, name: str, suffix: str = "") -> None:
        if name + suffix in self._containers(HOST_LABEL, name):
            self.run("rm", "--force", "--volumes", name + suffix)

    def names(self) -> set[str]:
        made = [*self._containers(POOL_LABEL, self.pool.key), *self._volumes(POOL_LABEL, self.pool.key)]
        return {name.removesuffix(FILTER_SUFFIX) for name in made}

    def _containers(self, label: str, value: str) -> list[str]:
        return self.run("ps", "--all", f"--filter=label={label}={value}", "--format={{.Names}}").split()

    def _volumes(self, label: str, value: str) -> list[str]:
        return self.run("volume", "ls", f"--filter=label={label}={value}", "--format={{.Name}}").split()
