"""What every request passes through, beside Django's own middleware."""

import contextlib
import ipaddress
import json
from collections.abc import Awaitable, Callable
from typing import Any

from autobahn.exception import Disconnected
from django.conf import settings
from django.http import HttpRequest, HttpResponse

Application = Callable[[Any, Any, Any], Awaitable[None]]
View = Callable[[HttpRequest], HttpResponse]


def under_base_path(application: Application) -> Application:
    """Serves a sub-path whether or not the proxy strips it."""
    base = settings.BASE_PATH

    async def prefixed(scope: dict[str, Any], receive: Any, send: Any) -> None:
        path = scope["path"]
        if path == base:
            path += "/"
        elif not path.startswith(f"{base}/"):
            path = base + path
        await application({**scope, "path": path, "root_path": base}, receive, send)

    return prefixed


def with_body_limit(application: Application) -> Application:
    """Django's own limit does not cover a body that is read as a stream, as the API's are."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    refusal = {"error": f"The request is larger than the limit of {limit >> 20} MB.", "code": "TOO_LARGE"}

    async def limited(scope: dict[str, Any], receive: Any, send: Any) -> None:
        length = dict(scope["headers"]).get(b"content-length", b"0")
        if length.isdigit() and int(length) <= limit:
            await application(scope, receive, send)
            return
        headers = [(b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": 413, "headers": headers})
        await send({"type": "http.response.body", "body": json.dumps(refusal).encode()})

    return limited


def tolerating_hangups(application: Application) -> Application:
    """daphne raises on a send between a client's leaving and the disconnect event that reports it."""

    async def tolerant(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_if_open(message: dict[str, Any]) -> None:
            with contextlib.suppress(Disconnected):
                await send(message)

        await application(scope, receive, send_if_open)

    return tolerant


def admin_script_policy(get_response: View) -> View:
    """The admin's theme uses Alpine.js, which compiles its attributes. No other page may."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path_info.startswith("/admin/"):
            response._csp_update = {"script-src": ["'unsafe-eval'"]}  # type: ignore[attr-defined]
        return response

    return middleware


def client_address(request: HttpRequest) -> str:
    """The last forwarded address is the one that our own proxy wrote."""
    direct = str(request.META.get("REMOTE_ADDR", ""))
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        behind_proxy = settings.PUBLIC_URL and ipaddress.ip_address(direct).is_loopback
        return str(ipaddress.ip_address(forwarded)) if behind_proxy else direct
    except ValueError:
        return direct
