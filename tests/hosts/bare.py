"""A machine that has Python, but no Commander."""

import shlex
import sys
from pathlib import Path

from tests.support.far import Far


class Bare(Far):
    """Its Python has the node's libraries. Like `ssh`, its command gives its arguments to a shell."""

    def __init__(self, commander, name="bare"):
        super().__init__(commander, name)
        self.lab.write("bin/python3", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', 0o755)
        (self.lab.root / "bin/claude").symlink_to(self.lab.claude)
        self.data = self.lab.folder("home/my data")
        env = self.lab.env | {"PATH": f"{self.lab.root}/bin:/usr/bin:/bin", "XDG_DATA_HOME": str(self.data)}
        guard = f"[ -e {self._gate} ] && echo 'No route to host' >&2 && exit 255"
        shell = shlex.join(["env", "-i", *map("=".join, env.items()), "/bin/sh", "-c"])
        self.entrance = self.lab.write("enter", f'#!/bin/sh\n{guard}\nexec {shell} "$*"\n', 0o755)
        self.command = f"{self.entrance} commander node"

    def installed(self, pattern="*") -> list[Path]:
        return sorted(self.data.glob(f"claude-commander-node/programs/*/{pattern}"))
