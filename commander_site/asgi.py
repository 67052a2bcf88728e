"""The application that `commander serve` runs."""

from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import re_path

from commander_site.middleware import limit_concurrency, under_base_path
from core.events_socket import EventsSocket
from core.sockets import NoSuchSocket
from sessions_app.terminal.consumer import TerminalSocket
from sessions_app.terminal.screens import ScreensSocket

CONSUMERS: dict[str, Any] = {
    "^ws$": TerminalSocket,
    "^ws/events$": EventsSocket,
    "^ws/screens$": ScreensSocket,
    "": NoSuchSocket,
}
sockets: Any = [re_path(route, consumer.as_asgi()) for route, consumer in CONSUMERS.items()]

application = under_base_path(
    ProtocolTypeRouter({"http": limit_concurrency(get_asgi_application()), "websocket": URLRouter(sockets)})
)
