"""The application that `commander serve` runs."""

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import path, re_path

from commander_site.middleware import under_base_path, with_body_limit
from core.sockets import EventsSocket, NoSuchSocket
from sessions_app.terminal_socket import TerminalSocket

sockets = [
    path("ws", TerminalSocket.as_asgi()),
    path("ws/events", EventsSocket.as_asgi()),
    re_path("", NoSuchSocket.as_asgi()),
]

application = under_base_path(
    ProtocolTypeRouter({"http": with_body_limit(ASGIHandler()), "websocket": URLRouter(sockets)})
)
