"""Where a launch keeps its files and sockets."""

from dataclasses import dataclass
from pathlib import Path

from common.home import socket_folder
from node.holder.ending import CHECKPOINT_FOLDER


def runtimes(home: Path) -> Path:
    return home / "runtime"


def spare_log(home: Path) -> Path:
    """The log of a holder that no launch has taken yet."""
    return home / "run" / "spare-holder.log"


def hook_socket(home: Path) -> Path:
    return socket_folder(home) / "hooks.sock"


@dataclass(frozen=True)
class Places:
    """The paths of one launch."""

    home: Path
    launch_id: str

    @property
    def runtime(self) -> Path:
        """The folder of what the CLI is given, secrets included. It is removed when the launch ends."""
        return runtimes(self.home) / self.launch_id

    @property
    def terminal(self) -> Path:
        """The folder of the holder's log and last screen. It is kept until the session's next launch."""
        return self.home / "terminals" / self.launch_id

    @property
    def checkpoint(self) -> Path:
        """The folder of a recent screen, in case the holder is killed."""
        return self.terminal / CHECKPOINT_FOLDER

    @property
    def socket(self) -> Path:
        return socket_folder(self.home) / f"{self.launch_id.replace('-', '')}.sock"
