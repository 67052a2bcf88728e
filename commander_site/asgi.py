"""The application that `commander serve` runs."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import re_path

from commander_site.handler import PooledHandler
from commander_site.middleware import tolerating_hangups, under_base_path
from core.sockets import EventsSocket, NoSuchSocket
from sessions_app.terminal.consumer import TerminalSocket

CONSUMERS: dict[str, Any] = {"^ws$": TerminalSocket, "^ws/events$": EventsSocket, "": NoSuchSocket}
sockets: Any = [re_path(route, consumer.as_asgi()) for route, consumer in CONSUMERS.items()]

application = under_base_path(
    ProtocolTypeRouter({"http": PooledHandler(), "websocket": tolerating_hangups(URLRouter(sockets))})
)
