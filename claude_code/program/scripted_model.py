"""A scripted Messages API on loopback, enough to run the real Claude Code CLI with no account.

A prompt containing `RUN:<name>` plays `scripts[name]`: a list of turns, each a list of the blocks
built below. One that contains a key of `tasks`, in any case of letters, plays that script. Any other
prompt gets `default_answer`. The tests, the demo and `doctor --cli` use it.
"""

import itertools
import json
import re
import threading
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

ANSWER = "SCRIPTED-ANSWER"
SCRIPT_ENDED = "SCRIPT-ENDED"
SEARCHES_A_CALL = 5


def text(value: str) -> Json:
    return {"type": "text", "text": value}


def thinking(value: str) -> Json:
    return {"type": "thinking", "thinking": value}


def tool(name: str, /, **arguments: object) -> Json:
    return {"type": "tool_use", "name": name, "input": arguments}


def hold(event: threading.Event) -> Json:
    """A step of a script that stalls the response until the event is set."""
    return {"type": "hold", "event": event}


def pause(seconds: float) -> Json:
    """A step of a script that stalls the response for a while, as a model that thinks does."""
    return {"type": "hold", "event": threading.Event(), "seconds": seconds}


def trickle(pieces: Iterable[str]) -> Json:
    """A block of text that is streamed piece by piece, as quickly as `pieces` gives them."""
    return {"type": "text", "text": "", "pieces": pieces}


def error(status: int, kind: str) -> Json:
    return {"type": "error", "status": status, "kind": kind}


def is_search(body: Json) -> bool:
    """Whether this is the WebSearch tool's own request, in which the API does the searching."""
    return any(str(offered.get("type")).startswith("web_search") for offered in body.get("tools", []))


def spoken(message: Json) -> list[str]:
    """The text blocks of a request message, less the reminders that the CLI adds."""
    content = message["content"]
    blocks = [text(content)] if isinstance(content, str) else content
    texts = [block["text"] for block in blocks if block.get("type") == "text"]
    return [value for value in texts if not value.lstrip().startswith("<system-reminder>")]


@dataclass(frozen=True)
class ModelRequest:
    """One request that the scripted model received."""

    received_at: float
    headers: dict[str, str]
    body: Json
    message_id: str
    billed: Json

    @property
    def prompts(self) -> list[str]:
        """Everything the user has said in this conversation, oldest first."""
        messages = self.body["messages"]
        return [value for message in messages if message["role"] == "user" for value in spoken(message)]

    @property
    def system(self) -> str:
        return "\n".join(block["text"] for block in self.body.get("system", []))


class ScriptedModel(ThreadingHTTPServer):
    """The server, with its scripts and the requests that it has received."""

    daemon_threads = True

    def __init__(self, default_answer: str = ANSWER) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.default_answer = default_answer
        self.scripts: dict[str, list[list[Json]]] = {}
        self.tasks: dict[str, list[list[Json]]] = {}
        self.requests: list[ModelRequest] = []
        self.response_headers: dict[str, str] = {}
        self.refusal: Json | None = None  # an `error` that answers every request
        self.counter = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignores a broken connection: the CLI hangs up in mid-answer when it is interrupted or stopped."""

    def turns(self) -> list[ModelRequest]:
        """The agent's own requests. A side request, such as for a title, has no tools of the agent's."""
        return [
            request for request in self.requests if request.body.get("tools") and not is_search(request.body)
        ]

    def reply(self, body: Json) -> list[Json]:
        if not body.get("tools") or is_search(body):
            wants_json = "format" in body.get("output_config", {})
            return [text('{"title": "Scripted conversation"}' if wants_json else "SCRIPTED-ASIDE")]
        step = 0
        for message in reversed(body["messages"]):
            if message["role"] == "assistant":
                step += 1
            elif message["role"] == "user" and (said := spoken(message)):
                return self.answer(said[-1], step)
        return [text(self.default_answer)]

    def answer(self, prompt: str, step: int) -> list[Json]:
        if "a <summary> block" in prompt:
            return [text("<summary>SCRIPTED-SUMMARY</summary>")]
        asked = [script for task, script in self.tasks.items() if task.lower() in prompt.lower()]
        asked += [self.scripts.get(name, []) for name in re.findall(r"RUN:(\w+)", prompt)]
        if not asked:
            return [text(self.default_answer)]
        script = asked[-1]
        return script[step] if step < len(script) else [text(SCRIPT_ENDED)]

    def bill(self, body: Json) -> Json:
        """Gives a request its usage.

        Every request costs a different amount, so that counting one twice shows.
        """
        serial = next(self.counter)
        return {
            "input_tokens": 100 + serial,
            "output_tokens": 40 + serial,
            "cache_read_input_tokens": 1000 + serial,
            "cache_creation_input_tokens": 300 + serial,
            "cache_creation": {"ephemeral_5m_input_tokens": 200 + serial, "ephemeral_1h_input_tokens": 100},
            "server_tool_use": {"web_search_requests": SEARCHES_A_CALL if is_search(body) else 0},
        }


class Handler(BaseHTTPRequestHandler):
    """Answers one connection from the scripts."""

    server: ScriptedModel

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        received_at = time.monotonic()
        body = json.loads(self.rfile.read(int(self.headers.get("content-length") or 0)) or "{}")
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            self.send_json({"input_tokens": 100})
        elif path == "/v1/messages":
            self.answer(body, received_at)
        else:
            self.send_failure(404, "not_found_error")

    def do_GET(self) -> None:
        self.send_failure(404, "not_found_error")

    def answer(self, body: Json, received_at: float) -> None:
        blocks = [self.server.refusal] if self.server.refusal else self.server.reply(body)
        failed = blocks[0]["type"] == "error"
        request = ModelRequest(
            received_at=received_at,
            headers={name.lower(): value for name, value in self.headers.items()},
            body=body,
            message_id=f"msg_{uuid.uuid4().hex[:24]}",
            billed={} if failed else self.server.bill(body),
        )
        self.server.requests.append(request)
        if failed:
            self.send_failure(blocks[0]["status"], blocks[0]["kind"])
            return
        blocks = [
            {**block, "id": f"toolu_{uuid.uuid4().hex[:24]}"} if block["type"] == "tool_use" else block
            for block in blocks
        ]
        message = {
            "id": request.message_id,
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [block for block in blocks if block["type"] != "hold"],
            "stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn",
            "stop_sequence": None,
            "usage": request.billed,
        }
        if body.get("stream"):
            self.stream(message, blocks)
        else:
            self.send_json(message)

    def send_failure(self, status: int, kind: str) -> None:
        self.send_json({"type": "error", "error": {"type": kind, "message": "scripted failure"}}, status)

    def send_json(self, value: Json, status: int = 200) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        for name, header in self.server.response_headers.items():
            self.send_header(name, header)
        self.end_headers()
        self.wfile.write(data)

    def send_event(self, kind: str, **fields: object) -> None:
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def stream(self, message: Json, blocks: list[Json]) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("request-id", message["id"].replace("msg_", "req_"))
        for name, value in self.server.response_headers.items():
            self.send_header(name, value)
        self.end_headers()
        # As in the real API, the true output count arrives only with message_delta.
        usage = {**message["usage"], "output_tokens": 1}
        opening: Json = {"content": [], "stop_reason": None, "usage": usage}
        self.send_event("message_start", message=message | opening)
        indexes = itertools.count()
        for block in blocks:
            if block["type"] == "hold":
                block["event"].wait(block.get("seconds", 120))
            else:
                self.stream_block(next(indexes), block)
        self.send_event(
            "message_delta",
            delta={"stop_reason": message["stop_reason"], "stop_sequence": None},
            usage={"output_tokens": message["usage"]["output_tokens"]},
        )
        self.send_event("message_stop")

    def stream_block(self, index: int, block: Json) -> None:
        deltas: Iterable[Json]
        if block["type"] == "text":
            empty = text("")
            deltas = ({"type": "text_delta", "text": piece} for piece in block.get("pieces", [block["text"]]))
        elif block["type"] == "thinking":
            empty = {**thinking(""), "signature": ""}
            deltas = [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": "c2NyaXB0ZWQ="},
            ]
        else:
            empty = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        self.send_event("content_block_start", index=index, content_block=empty)
        for delta in deltas:
            self.send_event("content_block_delta", index=index, delta=delta)
        self.send_event("content_block_stop", index=index)
