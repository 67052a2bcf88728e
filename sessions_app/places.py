"""Where a launch keeps its files and sockets."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.conf import settings

from claude_code.launching.launch import Executable
from common import home


def sockets() -> Path:
    return home.socket_folder(settings.HOME)


def hook_socket() -> Path:
    return sockets() / "hooks.sock"


@dataclass(frozen=True)
class Places:
    launch_id: UUID

    @property
    def runtime(self) -> Path:
        """What the CLI is given, secrets included. Removed when the launch ends."""
        return Path(settings.HOME) / "runtime" / str(self.launch_id)

    @property
    def terminal(self) -> Path:
        """The holder's log and last screen. Kept until the next launch."""
        return Path(settings.HOME) / "terminals" / str(self.launch_id)

    @property
    def checkpoint(self) -> Path:
        """A recent screen, in case the holder is killed."""
        return self.terminal / "checkpoint"

    @property
    def socket(self) -> Path:
        return sockets() / f"{self.launch_id.hex}.sock"

    def write_runtime(self, files: Mapping[str, str | bytes]) -> None:
        home.private_folder(sockets())
        home.private_folder(self.runtime)
        for name, content in files.items():
            path = self.runtime / name
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o700 if isinstance(content, Executable) else 0o600)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def remove_runtime(self) -> None:
        shutil.rmtree(self.runtime, ignore_errors=True)
        self.socket.unlink(missing_ok=True)

    def remove_checkpoint(self) -> None:
        shutil.rmtree(self.checkpoint, ignore_errors=True)

    def remove_terminal(self) -> None:
        shutil.rmtree(self.terminal, ignore_errors=True)
