"""The application that `commander serve` runs."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.urls import re_path

from commander_site.middleware import tolerating_hangups, under_base_path, with_body_limit
from core.sockets import EventsSocket, NoSuchSocket
from sessions_app.terminal_socket import TerminalSocket

CONSUMERS: dict[str, Any] = {"^ws$": TerminalSocket, "^ws/events$": EventsSocket, "": NoSuchSocket}
sockets: Any = [re_path(route, consumer.as_asgi()) for route, consumer in CONSUMERS.items()]

application = under_base_path(
    ProtocolTypeRouter(
        {"http": with_body_limit(ASGIHandler()), "websocket": tolerating_hangups(URLRouter(sockets))}
    )
)
