"""Commander's side of `server_script.py`: gives it to a launch, and answers its calls."""

import json
import logging
from pathlib import Path
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import OperationalError

from automation.delegation import server_script, tools
from claude_code.launching import mcp as cli
from claude_code.launching.launch import LaunchPart
from common.errors import Conflict, Refusal
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import OWN_SERVER, LaunchContext

logger = logging.getLogger(__name__)

EVENT = server_script.EVENT
SCRIPT_FILE = "mcp-commander.py"
CONFIG_FILE = "commander.mcp.json"


def launch_part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    """The server has a config file of its own, so a launch is strict only if its bindings make it so."""
    if not context.has_own_tools:
        return LaunchPart()
    if OWN_SERVER in others.receipt.get("mcp_servers", []):
        raise Conflict(
            f"Commander's own tools need the name {OWN_SERVER}, which one of this persona's MCP servers has. "
            "Ask an admin to give that server another slug.",
            code="NAME_TAKEN",
        )
    given = tools.of(context.session)
    entry = cli.patient(cli.stdio(context.scripts.arguments(SCRIPT_FILE), {}))
    return LaunchPart(
        flags=["--mcp-config", str(context.runtime / CONFIG_FILE)],
        settings={
            "permissions": {"allow": [cli.rule(OWN_SERVER, name) for name in given]},
            **cli.not_for_sub_agents(OWN_SERVER),  # its child would escape its own, narrower tools
            **(cli.IN_FOREGROUND if len(given) > 1 else {}),
        },
        files={
            SCRIPT_FILE: Path(server_script.__file__).read_bytes(),
            CONFIG_FILE: cli.config({OWN_SERVER: entry}),
            server_script.TOOLS_FILE: json.dumps([_listed(name, tool) for name, tool in given.items()]),
        },
        receipt={"commander_tools": list(given)},
    )


def _listed(name: str, tool: type[tools.Tool]) -> dict[str, Any]:
    schema = msgspec.json.schema(tool)["$defs"][tool.__name__]
    del schema["title"], schema["description"]
    return {
        "name": name,
        "description": tool.description(),
        "inputSchema": schema,
        "annotations": {"readOnlyHint": tool.is_read_only, "destructiveHint": False},
    }


def answer(call: HookCall) -> dict[str, Any]:
    """A call that gets no answer is repeated, so only a lost database may leave it without one."""
    try:
        return server_script.result(json.dumps(_parsed(call).run(call), ensure_ascii=False, indent=1))
    except (Refusal, msgspec.ValidationError, UnicodeError) as refusal:
        problem = str(refusal)
    except ValidationError as refusal:
        problem = " ".join(refusal.messages)
    except OperationalError:
        raise
    except Exception:
        logger.exception("A tool call of session %s failed", call.session.pk)
        problem = "Commander failed at this, and has logged why."
    return server_script.result(problem, is_error=True)


def _parsed(call: HookCall) -> tools.Tool:
    if call.payload.get("format") != server_script.FORMAT:
        raise Refusal("This session is from another release of Commander. Stop and resume it.")
    tool = tools.of(call.session).get(str(call.payload.get("name")))
    if tool is None:
        raise Refusal("This session does not have that tool, or no longer has it.")
    return msgspec.convert(call.payload.get("arguments"), tool)
