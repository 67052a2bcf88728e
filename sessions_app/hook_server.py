"""Answers the hook script on a private unix socket: one line of JSON each way."""

import contextlib
import json
import logging
import socket
import socketserver
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connections
from django.utils.crypto import constant_time_compare

from claude_code.launching.launch import merge
from common import home
from sessions_app import places
from sessions_app.models import Launch, Session

logger = logging.getLogger(__name__)

PROTOCOL = 1
MAX_REQUEST_BYTES = 32 << 20
READ_TIMEOUT_S = 10


@dataclass(frozen=True)
class HookCall:
    session: Session
    id: str  # the same when the script calls again after a restart
    event: str
    payload: Mapping[str, Any]
    connection: socket.socket  # becomes readable when the script has gone
    asked_at: float = 0.0  # when the script first called, in seconds since the epoch


Handler = Callable[[HookCall], Mapping[str, Any] | None]

# By event. What a handler returns is printed to the CLI. It has a thread of its own, and may block.
handlers: dict[str, list[Handler]] = {}  # set in commander_site.wiring


class Unwelcome(Exception):
    pass


def _admit(line: bytes, connection: socket.socket) -> HookCall:
    try:
        request = json.loads(line)
        if request["protocol"] != PROTOCOL:
            raise Unwelcome("This session's hooks are from another release of Commander. Launch it again.")
        launch_id = uuid.UUID(request["launch"])
        offered, event, payload = str(request["token"]), str(request["event"]), dict(request["payload"])
        asked_at = float(request.get("at", 0))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Unwelcome(
            f"Commander could not read the hook's request (limit: {MAX_REQUEST_BYTES >> 20} MB)."
        ) from None
    running = Session.objects.filter(launch_id=launch_id, status=Session.Status.RUNNING)
    session = running.select_related("launch").first()
    if session is None or not constant_time_compare(
        session.last_launch.hook_token_hash, Launch.hash_of(offered)
    ):
        raise Unwelcome("Commander does not know this session, or it has ended.")
    return HookCall(session, str(request.get("call", "")), event, payload, connection, asked_at)


class Connection(socketserver.StreamRequestHandler):
    timeout = READ_TIMEOUT_S

    def handle(self) -> None:
        answer: dict[str, Any]
        try:
            call = _admit(self.rfile.readline(MAX_REQUEST_BYTES), self.connection)
            output: dict[str, Any] = {}
            for handler in handlers.get(call.event, []):
                output = merge(output, handler(call) or {})
            answer = {"output": output}
        except Unwelcome as refusal:
            answer = {"error": str(refusal)}
        finally:
            connections.close_all()
        with contextlib.suppress(OSError):
            self.wfile.write(json.dumps(answer).encode() + b"\n")


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        # The script gets no answer, so one that needs a decision asks again.
        logger.exception("A hook failed")


@contextlib.contextmanager
def running() -> Iterator[None]:
    home.private_folder(places.sockets())
    path = places.hook_socket()
    path.unlink(missing_ok=True)
    with Server(str(path), Connection) as server:
        threading.Thread(target=server.serve_forever, args=(0.2,), name="hooks", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
