"""What a pool asks of its engine."""

import abc
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from claude_code.transcript.masking import mask_all
from common import processes
from common.errors import Unavailable
from core import nodes
from core.models import POOL_VOLUME, Host, Pool

POOL_LABEL, HOST_LABEL = "claude-commander/pool", "claude-commander/host"
USER_ID = 1000
VARIABLES = {"HOME": f"{POOL_VOLUME}/home", "SHELL": "/bin/bash", "DISABLE_AUTOUPDATER": "1"}
# What runs before the network is filtered must not come from the volume, where the agent writes.
IMAGES_PATH = "PATH=/usr/local/bin:/usr/bin:/bin"
# Process 1 only waits, which reaps orphans. When it ends, the kernel ends all others at once.
IDLE_SCRIPT = (
    f'{IMAGES_PATH}; mkdir -p "$HOME" || exit; trap "exit 0" TERM; while :; do sleep 3600 & wait $!; done'
)
TIMEOUT_S = 60
MAX_WORDS = 1000


class EngineFailed(Unavailable):
    """The engine's client could not be run, or refused."""

    code = "ENGINE_FAILED"


@dataclass(frozen=True)
class ContainerState:
    """What the engine says of a host's container."""

    is_running: bool = False
    needs_start: bool = False  # it is missing or stopped, and the engine will leave it so
    reason: str = ""  # why it does not run, in the engine's words


def name_of(host: Host) -> str:
    """The name of a host's container or stateful set, and of its volume."""
    return f"commander-{host.key}"


class Engine(abc.ABC):
    """One pool's engine. Each call may be repeated, and raises EngineFailed if the engine cannot be asked."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    @property
    @abc.abstractmethod
    def client(self) -> list[str]:
        """The engine's program, with the options that every call has."""

    @abc.abstractmethod
    def entrance(self, name: str) -> list[str]:
        """The start of a command that runs the rest of it in the container."""

    @abc.abstractmethod
    def start(self, name: str, timeout_s: float = TIMEOUT_S) -> None:
        """Makes or starts whatever is missing of a container and its volume. It may not be running yet.

        `timeout_s` is for pulling the image, where the client waits for that.
        """

    @abc.abstractmethod
    def filter_network(self, name: str, urls: Iterable[str] = (), *, keeps_earlier: bool = True) -> None:
        """Holds a running container to what its pool may reach now, to these URLs, and to earlier ones."""

    @abc.abstractmethod
    def look(self, name: str) -> ContainerState: ...

    @abc.abstractmethod
    def destroy(self, name: str) -> None:
        """Deletes a container and its volume. They may take a while to go."""

    @abc.abstractmethod
    def names(self) -> set[str]:
        """The names of all that has the pool's label."""

    def labels(self, name: str) -> dict[str, str]:
        return {POOL_LABEL: self.pool.key, HOST_LABEL: name}

    def run(self, *arguments: str, stdin: bytes = b"", timeout_s: float = TIMEOUT_S) -> str:
        """What the client prints. It gets the login shell's variables, as a host's command does."""
        command, variables = [*self.client, *arguments], nodes.local().shell.login().variables
        try:
            outcome = processes.run(command, env=variables, cwd="/", stdin=stdin, timeout_s=timeout_s)
        except OSError as error:
            raise EngineFailed(
                f"{command[0]} cannot be run on the server: {error.strerror}. "
                "Install it there, or change the pool's command."
            ) from error
        if outcome.failed:
            how = "did not finish" if outcome.cut_short else "failed"
            words = plain(outcome.errors.decode(errors="replace")) or "It printed nothing."
            raise EngineFailed(f"{command[0]} {arguments[0]} {how}: {words}")
        return outcome.text

    def read(self, *arguments: str) -> Any:
        """The JSON that the client prints, or None if it prints nothing."""
        try:
            return json.loads(self.run(*arguments) or "null")
        except ValueError as error:
            raise EngineFailed(
                f"{self.client[0]} {arguments[0]} printed something else than JSON."
            ) from error


def plain(words: str) -> str:
    """The end of an engine's words, on one line and with no secret."""
    return mask_all(" ".join(words.replace("\0", "").split()))[-MAX_WORDS:]
