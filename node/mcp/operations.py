"""`node.mcp`: asking an MCP server for its tools."""

import json
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claude_code.launching import mcp as cli
from claude_code.launching import routing
from common import processes
from node.mcp.data import GRACE_S, ToolListing
from node.shell import login_shell

SCRIPT = Path(__file__).with_name("listing_script.py")
LAST_WORDS_BYTES = 1 << 17


class McpServers:
    def list_tools(self, entry: cli.Entry, timeout_s: float, cwd: str | None) -> ToolListing:
        """Starts or reaches a server as the CLI would. It runs in `cwd`, or else in an empty folder."""
        variables = routing.without_routing(login_shell.login().variables)
        entry = _expanded(entry, variables)
        if "env" in entry:
            entry["env"] = {**variables, **entry["env"]}
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            try:
                outcome = processes.run(
                    [sys.executable, "-I", str(SCRIPT)],
                    env=variables,
                    cwd=cwd or empty,
                    stdin=json.dumps({"entry": entry, "timeout_s": timeout_s}).encode(),
                    timeout_s=timeout_s + GRACE_S,
                )
            except OSError as error:
                return ToolListing(error=f"The test could not start: {error}")
        last_words = outcome.errors[-LAST_WORDS_BYTES:].decode(errors="replace")
        if outcome.cut_short or not outcome.output:
            return ToolListing(error="The test did not finish.", last_words=last_words)
        return ToolListing(**json.loads(outcome.output), last_words=last_words)


def _expanded(value: Any, variables: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _expanded(item, variables) for name, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, variables) for item in value]
    return cli.expanded(value, variables)
