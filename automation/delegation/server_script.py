"""Commander's MCP server: passes each tool call to Commander through the launch's hook script.

    python -I -S mcp-commander.py

The CLI starts it, outside the sandbox. It decides nothing and keeps no state, so it outlives a restart of
Commander, and the hook script's token lets it speak for its own launch alone. Each launch gets its own copy,
beside its hook.py and the list of its tools. It may use the standard library only.
"""

import asyncio
import contextlib
import itertools
import json
import os
import sys
from asyncio.subprocess import PIPE
from typing import Any

FORMAT = 1
EVENT = "CommanderTool"
TOOLS_FILE = "commander-tools.json"
FOLDER = os.path.dirname(__file__)
PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
MAX_LINE_BYTES = 1 << 30
PROGRESS_S = 10  # the CLI gives up on a call that stays silent

Message = dict[str, Any]


def tell_cli(**message: object) -> None:
    with contextlib.suppress(BrokenPipeError):  # the end of its input follows
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def result(text: str, *, is_error: bool = False) -> Message:
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


async def report_progress(token: object) -> None:
    for count in itertools.count(1):
        await asyncio.sleep(PROGRESS_S)
        if token is not None:
            tell_cli(method="notifications/progress", params={"progressToken": token, "progress": count})


async def call(request_id: object, params: Message) -> None:
    """While Commander is down the hook script waits, and then repeats the call under the same id."""
    command = [sys.executable, "-I", "-S", os.path.join(FOLDER, "hook.py"), EVENT, "wait"]
    payload = {"format": FORMAT, "name": params.get("name"), "arguments": params.get("arguments") or {}}
    hook = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    progress = asyncio.create_task(report_progress(params.get("_meta", {}).get("progressToken")))
    try:
        output, complaint = await hook.communicate(json.dumps(payload).encode())
    finally:
        progress.cancel()
        with contextlib.suppress(ProcessLookupError):
            hook.kill()
    failure = complaint.decode(errors="replace").strip() or "Commander gave no answer."
    tell_cli(id=request_id, result=json.loads(output) if output else result(failure, is_error=True))


def answer(method: str, params: Message) -> Message:
    if method == "initialize":
        asked = params.get("protocolVersion")
        greeting: Message = {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "commander", "version": str(FORMAT)},
        }
        return {"result": greeting}
    if method == "tools/list":
        with open(os.path.join(FOLDER, TOOLS_FILE), "rb") as file:
            return {"result": {"tools": json.load(file)}}
    return {"result": {}} if method == "ping" else {"error": {"code": -32601, "message": "Method not found"}}


async def serve() -> None:
    reader = asyncio.StreamReader(limit=MAX_LINE_BYTES)
    loop = asyncio.get_running_loop()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    calls: dict[object, asyncio.Task[None]] = {}
    async for line in reader:
        message = json.loads(line) if line.strip() else {}
        method, params = message.get("method"), message.get("params") or {}
        calls = {request_id: task for request_id, task in calls.items() if not task.done()}
        if method == "notifications/cancelled" and params.get("requestId") in calls:
            calls[params["requestId"]].cancel()
        elif method == "tools/call" and "id" in message:
            calls[message["id"]] = asyncio.create_task(call(message["id"], params))
        elif method and "id" in message:
            tell_cli(id=message["id"], **answer(method, params))


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve())
