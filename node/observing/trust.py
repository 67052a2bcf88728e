"""Finds out what a trust dialog would let run, from the files that the CLI reads."""

import json
from pathlib import Path
from typing import Any

from claude_code.config_folder import config
from claude_code.terminal.trust_dialogs import TrustDialog
from common import json_files
from node.observing.data import TrustQuestion


def question_of(dialog: TrustDialog, cwd: str) -> TrustQuestion | None:
    """None if a file cannot be read, or lacks a server that the dialog names: then nobody can be shown it."""
    if dialog.folder:
        files = {
            name: json_files.read(Path(cwd, name)) for name in (*config.PROJECT_SETTINGS, config.MCP_FILE)
        }
        if any(file.problem for file in files.values()):
            return None
        contents = {name: json.dumps(file.content) for name, file in files.items() if file.content}
        return TrustQuestion(dialog.folder, contents)
    servers = _servers(Path(cwd))
    if not all(name in servers for name in dialog.servers):
        return None
    return TrustQuestion("", {name: json.dumps(servers[name]) for name in dialog.servers})


def _servers(cwd: Path) -> dict[str, Any]:
    """The CLI reads the file in each folder above its own too, and the nearest definition wins."""
    servers: dict[str, Any] = {}
    for folder in reversed((cwd, *cwd.parents)):
        servers |= config.section(json_files.read(folder / config.MCP_FILE).content, "mcpServers")
    return servers
