"""A scratch machine for one test: a home, a Claude config folder, a project and a scripted model."""

import contextlib
import json
import os
import shutil
import tempfile
from pathlib import Path

import psutil

from claude_code.config_folder.config import STATE_FILE
from claude_code.program.scripted_model import ScriptedModel
from common.files import draft_of
from node.accounts import state_file

CHECKOUT = Path(__file__).resolve().parents[2]
PINNED_CLI_VERSION = (CHECKOUT / "tests/claude-code-version").read_text().strip()
PINNED_CLI = CHECKOUT / f".tools/claude-{PINNED_CLI_VERSION}/node_modules/.bin/claude"
QUIET_CLI = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


class Lab:
    def __init__(self, model=None):
        if not PINNED_CLI.exists():
            raise FileNotFoundError(f"The pinned Claude Code is not at {PINNED_CLI}. Run scripts/test.")
        self.claude = PINNED_CLI
        self.root = Path(tempfile.mkdtemp(prefix="lab-")).resolve()
        self.home = self.folder("home")
        self.config_dir = self.folder("home/claude-config")
        self.model = model or ScriptedModel()
        self.cli_state = {"hasCompletedOnboarding": True, "projects": {}}
        self.project = self.trusted_folder("project")
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.folder("tmp")),
            "XDG_RUNTIME_DIR": str(self.folder("run")),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "CLAUDE_CONFIG_DIR": str(self.config_dir),
        }
        self.account_env = {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_AUTH_TOKEN": "made-up-token",
            **QUIET_CLI,
        }
        self.cli_env = {**self.env, **self.account_env, "TERM": "xterm-256color"}

    def folder(self, name):
        path = self.root / name
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def trusted_folder(self, name):
        path = self.folder(name)
        self.cli_state["projects"][str(path)] = {"hasTrustDialogAccepted": True}
        self.write(self.config_dir / ".claude.json", self.cli_state)
        return path

    def write(self, name, content, mode=0o644):
        """Write text, or any other value as JSON, to a path under the lab's root."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        if path.name == STATE_FILE:  # a new server runs `claude auth status`, which rewrites this file
            with state_file.locked(path), draft_of(path, text.encode()) as draft:
                draft.replace(path)
        else:
            path.write_text(text)
        path.chmod(mode)
        return path

    def processes(self, name=None):
        """Every live process that this lab gave rise to, known by its root in their home or arguments.

        A fork shows its parent's home and arguments, so it is known by its working folder.
        """
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if name not in (None, process.name()):
                    continue
                marks = [process.environ().get("HOME", ""), *process.cmdline(), f"{process.cwd()}/"]
                if process.pid != os.getpid() and any(f"{self.root}/" in mark for mark in marks):
                    found.append(process)
        return found

    def close(self):
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.model.close()
        shutil.rmtree(self.root, ignore_errors=True)
