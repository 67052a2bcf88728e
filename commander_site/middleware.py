"""What every request passes through, beside Django's own middleware."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from typing import Any

from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

Application = Callable[[Any, Any, Any], Awaitable[None]]
View = Callable[[HttpRequest], HttpResponse]

MOST_AT_ONCE = 200
HOOK_PATH = re.compile(r"/api/hooks/[0-9a-f]+")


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


def limit_concurrency(application: Application) -> Application:
    """Makes requests beyond MOST_AT_ONCE wait, since Django gives each a thread and a database connection.

    A request counts from the end of its body to the start of its answer, so a slow client keeps nobody out.
    """
    slots = asyncio.Semaphore(MOST_AT_ONCE)

    async def limited(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async with contextlib.AsyncExitStack() as slot:

            async def receive_then_wait() -> Any:
                message = await receive()
                if message["type"] == "http.request" and not message.get("more_body"):
                    await slot.enter_async_context(slots)
                return message

            async def release_then_send(message: dict[str, Any]) -> None:
                await slot.aclose()
                await send(message)

            await application(scope, receive_then_wait, release_then_send)

    return limited


class HooksUnderAnyHost(MiddlewareMixin):
    """Lets a forge reach a trigger's address by any name, such as a tunnel's or a container's gateway.

    The check of the host protects logins and links. That address has neither, and a secret of its own.
    """

    def process_request(self, request: HttpRequest) -> None:
        if HOOK_PATH.fullmatch(request.path_info):
            request.META["HTTP_HOST"] = settings.ALLOWED_HOSTS[0]


def admin_script_policy(get_response: View) -> View:
    """Allows `eval` on the admin's pages alone. Their theme uses Alpine.js, which compiles its attributes."""
    allowing_eval: View = csp_update({"script-src": ["'unsafe-eval'"]})(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        is_admin = request.path_info.startswith("/admin/")
        return allowing_eval(request) if is_admin else get_response(request)

    return middleware
