"""Reads a request within the limits, and answers it on one thread from a pool."""

import asyncio
import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

from asgiref.sync import ThreadSensitiveContext
from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.db import close_old_connections
from django.http import HttpResponseBase, JsonResponse
from django.urls import set_script_prefix

MOST_AT_ONCE = 200
MAX_LINE_BYTES = 16 << 10


class TooLarge(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = JsonResponse({"error": message, "code": "TOO_LARGE"}, status=status)


class PooledHandler(ASGIHandler):
    """Django's own starts a thread and a database connection for each request, and hops between threads."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(MOST_AT_ONCE, thread_name_prefix="request")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            _check_head(scope)
            with await self.read_body(_bounded(receive)) as body:
                response = await asyncio.wrap_future(self._threads.submit(self._answer, scope, body))
        except RequestAborted:
            return
        except TooLarge as refusal:
            response = refusal.response
        with contextlib.closing(response):
            if response.streaming:
                await self._stream(response, receive, send)
            else:
                await self.send_response(response, send)

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        """Reads it on a thread of its own, and no further once the client has left."""
        hangup = asyncio.create_task(receive())

        async def send_if_wanted(message: Any) -> None:
            if hangup.done():
                raise RequestAborted
            await send(message)

        try:
            with contextlib.suppress(RequestAborted):
                async with ThreadSensitiveContext():
                    await self.send_response(response, send_if_wanted)
        finally:
            hangup.cancel()

    def _answer(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        set_script_prefix(get_script_prefix(scope))
        size = body.seek(0, os.SEEK_END)
        body.seek(0)
        request, refusal = self.create_request(scope, body)
        if request is None:
            return cast(HttpResponseBase, refusal)
        request.META["CONTENT_LENGTH"] = str(size)  # a body that came in chunks would count as none
        try:
            return self.get_response(request)
        finally:
            close_old_connections()


def _check_head(scope: Any) -> None:
    headers = dict(scope["headers"])
    if max(map(len, [scope["raw_path"] + scope["query_string"], *headers.values()])) > MAX_LINE_BYTES:
        raise TooLarge(414, f"The address, or a header, is longer than the limit of {MAX_LINE_BYTES} bytes.")
    _check_body(int(headers.get(b"content-length", 0)))


def _check_body(size: int) -> None:
    """Django's own check does not cover a body that is read as a stream, as the API's are."""
    if size > (limit := settings.DATA_UPLOAD_MAX_MEMORY_SIZE):
        raise TooLarge(413, f"The request is larger than the limit of {limit >> 20} MB.")


def _bounded(receive: Any) -> Any:
    size = 0

    async def counting() -> Any:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_body(size)
        return message

    return counting
