"""Asks one MCP server for its tools. It reads {entry, timeout_s}, and prints {tools} or {error}.

    python -I listing_script.py

A process of its own, because only there does the name `mcp` mean the SDK and not Commander's app.
"""

import asyncio
import json
import logging
import sys
from importlib import import_module
from typing import Any

MAX_TOOLS = 2000

statuses: list[int] = []


async def note_status(response: Any) -> None:
    statuses.append(response.status_code)


def transport(entry: dict[str, Any]) -> Any:
    if entry["type"] == "stdio":
        parameters = {name: entry[name] for name in ("command", "args", "env")}
        return import_module("mcp").StdioServerParameters(**parameters)
    if entry["type"] == "sse":
        return import_module("mcp.client.sse").sse_client(entry["url"], headers=entry["headers"])
    hooks = {"response": [note_status]}
    http = import_module("httpx2").AsyncClient(headers=entry["headers"], timeout=None, event_hooks=hooks)
    return import_module("mcp.client.streamable_http").streamable_http_client(entry["url"], http_client=http)


def hint(annotations: Any) -> str:
    if annotations and annotations.read_only_hint:
        return "read_only"
    if annotations is None or annotations.destructive_hint is None:
        return ""
    return "destructive" if annotations.destructive_hint else "additive"


async def list_tools(entry: dict[str, Any], timeout_s: float) -> list[dict[str, str]]:
    tools: list[dict[str, str]] = []
    cursor = None
    sdk, anyio = import_module("mcp"), import_module("anyio")
    with anyio.fail_after(timeout_s):
        async with sdk.Client(transport(entry)) as client:
            while client.server_capabilities.tools is not None:
                page = await client.list_tools(cursor=cursor)
                tools += [
                    {"name": tool.name, "description": tool.description or "", "hint": hint(tool.annotations)}
                    for tool in page.tools
                ]
                if len(tools) > MAX_TOOLS:
                    raise ValueError(f"It has more than the limit of {MAX_TOOLS} tools.")
                if not (cursor := page.next_cursor):
                    break
    return tools


def explain(error: BaseException, timeout_s: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"No answer within {timeout_s:g} s."
    if refused := getattr(error, "response", None):  # the SSE client raises these
        statuses.append(refused.status_code)
    if statuses and statuses[-1] >= 400:
        advice = "Check its address and transport."
        if statuses[-1] in (401, 403):
            advice = "Check its credential. If it signs in through the browser, press Connect."
        return f"It answered HTTP {statuses[-1]}. {advice}"
    if isinstance(error, OSError) and error.filename:
        return f"Cannot run {error.filename}: {error.strerror}. Install it, or give its whole path."
    if isinstance(error, import_module("httpx2").ConnectError):
        return f"Could not connect: {error}. Check its address, and that it is running."
    return str(error) or type(error).__name__


def main() -> None:
    logging.disable()
    request = json.load(sys.stdin)
    answer: dict[str, Any]
    try:
        answer = {"tools": asyncio.run(list_tools(request["entry"], request["timeout_s"]))}
    except Exception as error:
        answer = {"error": explain(error, request["timeout_s"])}
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
