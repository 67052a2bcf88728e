"""Builds the console into the wheel. Git holds no built file."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ConsoleBuild(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # scripts/prepare builds it, and again when it changes
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Commander's console needs Node.js 20 or later, with npm.")
        console = Path(self.root) / "console"
        flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--include=dev", "--include=optional"]
        subprocess.run([npm, "ci", *flags], cwd=console, check=True)
        subprocess.run([npm, "run", "build"], cwd=console, check=True)
