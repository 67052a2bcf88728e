"""Serves the ASGI application with Daphne."""

import gc
import socket
from collections.abc import Callable

import uvloop
from twisted.internet import asyncioreactor


def serve_forever(listener: socket.socket, *, on_ready: Callable[[], None]) -> int:
    """Serves until a signal comes, and returns how many requests were cut off. Their threads may run on."""
    loop = uvloop.new_event_loop()
    asyncioreactor.install(loop)  # type: ignore[no-untyped-call]

    # Importing Daphne installs a reactor, unless there is one already.
    from commander_site.web_server.server import WebServer

    gc.freeze()  # or each full collection would walk all of Django's code, while keystrokes wait
    return WebServer(loop, listener, on_ready).serve()
