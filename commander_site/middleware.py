"""What every request passes through, beside Django's own middleware."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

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


def tolerating_hangups(application: Application) -> Application:
    """A send raises between either side's closing and the disconnect event that reports it."""

    async def tolerant(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_if_open(message: dict[str, Any]) -> None:
            with contextlib.suppress(OSError, RuntimeError):  # the client closed; the server did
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
