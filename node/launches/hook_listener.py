"""Takes the calls of hook scripts on a private unix socket: one line of JSON each way."""

import contextlib
import json
import logging
import select
import socket
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import home
from node.holder.listener import Listener
from node.launches.data import HookAnswerer, HookRefused, HookRequest

logger = logging.getLogger(__name__)

PROTOCOL = 1
MAX_REQUEST_BYTES = 32 << 20
READ_TIMEOUT_S = 10
TURN_S = 0.2


@contextlib.contextmanager
def listening(path: Path, answerer: HookAnswerer) -> Iterator[None]:
    home.private_folder(path.parent)
    path.unlink(missing_ok=True)
    listener = Listener(str(path))
    stopping = threading.Event()
    thread = threading.Thread(target=_accept, args=(listener, answerer, stopping), name="hooks", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        listener.socket.close()


def _accept(listener: Listener, answerer: HookAnswerer, stopping: threading.Event) -> None:
    while not stopping.is_set():
        listener.keep_bound()
        if not _is_readable(listener.socket, TURN_S):
            continue
        try:
            connection, _ = listener.socket.accept()
            threading.Thread(target=_serve, args=(connection, answerer), name="hook", daemon=True).start()
        except (OSError, RuntimeError):  # no descriptor or no thread is left, for now
            stopping.wait(TURN_S)


def _is_readable(watched: socket.socket, within_s: float) -> bool:
    poll = select.poll()  # `select` fails on a descriptor above 1023
    poll.register(watched, select.POLLIN)
    return bool(poll.poll(within_s * 1000))


def _serve(connection: socket.socket, answerer: HookAnswerer) -> None:
    def is_cancelled() -> bool:
        """The script sends nothing after its request, so anything more is its hanging up."""
        try:
            return _is_readable(connection, 0)
        except ValueError:  # it has been answered and closed
            return True

    answer: dict[str, Any]
    with connection, connection.makefile("rb") as reader:
        connection.settimeout(READ_TIMEOUT_S)
        try:
            answer = {"output": answerer(_parse(reader.readline(MAX_REQUEST_BYTES)), is_cancelled)}
        except HookRefused as refusal:
            answer = {"error": str(refusal)}
        except Exception:
            logger.exception("A hook failed")
            return  # the script gets no answer, so one that needs a decision asks again
        with contextlib.suppress(OSError):
            connection.sendall(json.dumps(answer).encode() + b"\n")


def _parse(line: bytes) -> HookRequest:
    try:
        request = json.loads(line)
        if request["protocol"] != PROTOCOL:
            raise HookRefused("This session's hooks are from another release of Commander. Launch it again.")
        return HookRequest(
            launch_id=str(uuid.UUID(request["launch"])),
            token=str(request["token"]),
            call_id=str(request.get("call", "")),
            event=str(request["event"]),
            payload=dict(request["payload"]),
            asked_at=float(request.get("at", 0)),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise HookRefused(
            f"Commander could not read the hook's request (limit: {MAX_REQUEST_BYTES >> 20} MB)."
        ) from None
