"""What every WebSocket shares: who may open one, and the change feed."""

import asyncio
import contextlib
import json
import logging
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import DatabaseError
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied

from core import changes, roles
from core.authentication import BearerAuthentication
from core.pace import Pace

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SIGNED_OUT = 4401
FAILED = 4500
RECHECK_S = 30  # for what ends with no write, as a login that expires
PUSH_GAP_S = 0.03
BUSY_GAP_S, CREDIT_S = 0.25, 3.0  # a dozen changes in a row are passed on at once, and then four a second


async def off_loop(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Runs blocking work on any thread. The shared one would let one slow query stall every socket."""
    result: Result = await database_sync_to_async(work, thread_sensitive=False)(*args, **kwargs)
    return result


def feeder_of(queue: asyncio.Queue[Result]) -> Callable[[Result], None]:
    """A function with which any thread can add to a queue of the running loop."""
    loop = asyncio.get_running_loop()

    def feed(item: Result) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(queue.put_nowait, item)

    return feed


def is_own_origin(origin: str, host: str, scheme: str) -> bool:
    """Whether an origin is exactly ours.

    Another port of this machine may be a dev server that an agent started.
    """
    if origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    known_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known_host and origin == f"{'https' if scheme == 'wss' else 'http'}://{host}"


def identify(scope: Any) -> User | None:
    """The user behind a handshake, if they may watch. Their entitlements come loaded."""
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    origin = headers.get("origin")
    if origin is not None and not is_own_origin(origin, headers.get("host", ""), scope.get("scheme", "ws")):
        return None
    request = HttpRequest()
    user: object = None
    if headers.get("authorization", "").lower().startswith("bearer "):
        request.META["HTTP_AUTHORIZATION"] = headers["authorization"]
        with contextlib.suppress(AuthenticationFailed, PermissionDenied):
            user, _ = BearerAuthentication().authenticate(request) or (None, None)
    elif origin is not None:
        key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user = get_user(request)
    return user if isinstance(user, User) and user.has_perm(roles.WATCH) else None


class MemberSocket(AsyncWebsocketConsumer):
    """A WebSocket consumer that refuses strangers, and closes when its user loses access."""

    user: User

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_closed = False  # a client may ignore the closing handshake, and go on sending
        self._tasks: set[asyncio.Task[Any]] = set()

    async def opened(self) -> None:
        """Called once, after the handshake."""

    def cares_about(self, topics: frozenset[str]) -> bool:
        """Whether a change is worth a call to `changed`. It is asked on the feed's thread."""
        return changes.ACCESS in topics

    async def changed(self, topics: frozenset[str]) -> None:
        """Called with what changed since the last call. Calls never overlap."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Hands each message to its method, on the event loop.

        Channels' own loop makes a task for each message, and visits the shared sync thread, where another
        socket's query would delay each key.
        """
        self.scope, self.base_send = scope, send
        try:
            while True:
                message = await receive()
                await getattr(self, get_handler_name(message))(message)
        except StopConsumer:
            return
        except Exception:
            await self.disconnect(FAILED)
            raise

    async def connect(self) -> None:
        user = await off_loop(identify, self.scope)
        if user is None:
            await self.close()
            return
        self.user = user
        await self.accept()
        self.spawn(self._follow())

    async def close(self, code: int | bool | None = None, reason: str | None = None) -> None:
        self.is_closed = True
        await super().close(code, reason)

    async def disconnect(self, code: int) -> None:
        for task in self._tasks:
            task.cancel()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Runs work until the client leaves. If the work fails, the socket closes."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not self.is_closed:
            logger.error("A socket failed", exc_info=error)
            self.spawn(self.close(FAILED))

    async def send_frame(self, kind: str, **fields: Any) -> None:
        await self.send(text_data=json.dumps({"type": kind, **fields}))

    async def _follow(self) -> None:
        news: asyncio.Queue[frozenset[str]] = asyncio.Queue()
        post = feeder_of(news)

        def on_change(topics: frozenset[str]) -> None:
            if self.cares_about(topics):
                post(topics)

        with changes.feed.listening(on_change):
            await self.opened()
            await self._relay(news)

    async def _relay(self, news: asyncio.Queue[frozenset[str]]) -> None:
        loop, pace = asyncio.get_running_loop(), Pace(CREDIT_S)
        recheck_at = loop.time() + RECHECK_S
        while True:
            topics: frozenset[str] = frozenset()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(recheck_at):
                    topics = await news.get()
            while not news.empty():
                topics |= news.get_nowait()
            if loop.time() >= recheck_at:
                topics |= {changes.ACCESS}
                recheck_at = loop.time() + RECHECK_S
            # A terminal stays usable while the database is away.
            with contextlib.suppress(DatabaseError):
                if changes.ACCESS in topics:
                    user = await off_loop(identify, self.scope)
                    if user is None:
                        await self.close(SIGNED_OUT)
                        return
                    self.user = user
                await self.changed(topics)
            pace.earn(BUSY_GAP_S)
            await asyncio.sleep(max(pace.wait_s(), PUSH_GAP_S))


class NoSuchSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await self.close()
