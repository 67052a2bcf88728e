"""Work that changes scan state, which others ask the indexer to do.

While a server runs, its indexer listens on a socket. A request is one line of JSON, and so is its answer.
A command with no server does the work itself. The server never does.
"""

import logging
import select
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import msgspec
from django.apps import apps
from django.conf import settings
from django.db import InterfaceError, OperationalError, connections
from django.utils.module_loading import import_string

from common.errors import Conflict, Forbidden, NotFound, Refusal, Unavailable
from transcripts.scanning import job_socket

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

USUAL_LIMIT_S = 60.0
TRIES = 3  # a job that has ended this many indexers is not given to another
REFUSALS = {kind.status: kind for kind in (Refusal, Forbidden, NotFound, Conflict, Unavailable)}

may_run_here = True  # when no indexer listens
_current = threading.local()  # in the indexer, `asker` is the connection of this thread's job


class _Request(msgspec.Struct):
    job: str
    args: list[Any]
    kwargs: dict[str, Any]


class _Refused(msgspec.Struct):
    status: int
    message: str
    code: str
    details: dict[str, Any]


class _Answer(msgspec.Struct):
    result: Any = None
    refused: _Refused | None = None


@dataclass(frozen=True)
class Job(Generic[Arguments, Result]):
    """A function that runs in the indexer. Call it outside a transaction, with arguments that are plain JSON.

    If the indexer dies, the next one runs it again, so it must finish whatever an earlier run began.
    """

    function: Callable[Arguments, Result]
    limit_s: float

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        name = f"{self.function.__module__}.{self.function.__name__}"
        request = msgspec.json.encode(_Request(name, list(args), kwargs)) + b"\n"
        deadline = time.monotonic() + self.limit_s
        for _ in range(TRIES):
            try:
                line = job_socket.exchange(socket_path(), request, deadline)
            except (FileNotFoundError, ConnectionRefusedError):
                if may_run_here:
                    return self.function(*args, **kwargs)
                raise Unavailable("The indexer is starting or stopping. Try again in a moment.") from None
            except (ConnectionResetError, BrokenPipeError):
                continue
            except (TimeoutError, BlockingIOError):
                raise Unavailable(
                    f"The indexer did not finish this within {self.limit_s:g} seconds. What it had begun may "
                    "still take effect. Look, and then try again.",
                    code="INDEXER_BUSY",
                ) from None
            return self._result_of(msgspec.json.decode(line, type=_Answer))
        raise Unavailable(f"The indexer died {TRIES} times while doing this. See the server's log.")

    def _result_of(self, answer: _Answer) -> Result:
        if refused := answer.refused:
            kind = REFUSALS.get(refused.status, Unavailable)
            raise kind(refused.message, code=refused.code, **refused.details)
        result: Result = msgspec.convert(answer.result, get_type_hints(self.function)["return"])
        return result


def in_indexer(
    limit_s: float = USUAL_LIMIT_S,
) -> Callable[[Callable[Arguments, Result]], Job[Arguments, Result]]:
    """Makes a `Job` of a module's function. Its caller waits for at most `limit_s`."""
    return lambda function: Job(function, limit_s)


def socket_path() -> Path:
    return job_socket.path_in(Path(settings.HOME))


def has_indexer() -> bool:
    """Whether jobs go to an indexer."""
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(str(socket_path())) == 0


def answer(connection: socket.socket) -> None:
    """Runs the job that a connection asks for, on this thread of the indexer."""
    _current.asker = connection
    try:
        with connection, connection.makefile("rb") as stream:
            if line := stream.readline():
                connection.sendall(msgspec.json.encode(_run(line)) + b"\n")
    except OSError:
        pass  # whoever asked has stopped waiting
    finally:
        connections.close_all()


def _run(line: bytes) -> _Answer:
    refusal: Refusal
    try:
        request = msgspec.json.decode(line, type=_Request)
        job = import_string(request.job) if apps.get_containing_app_config(request.job) else None
        if not isinstance(job, Job):
            raise NotFound(f"The indexer has no job named {request.job!r}.")
        require_asker()
        return _Answer(job.function(*request.args, **request.kwargs))
    except Refusal as error:
        refusal = error
    except (OperationalError, InterfaceError) as error:
        logger.error("The database failed: %s", error)
        refusal = Unavailable("The database did not answer. Try again; the server's log has the cause.")
    except Exception:
        logger.exception("A job of the indexer failed")
        refusal = Unavailable("The indexer failed at this. The server's log has the cause.")
    return _Answer(refused=_Refused(refusal.status, str(refusal), refusal.code, refusal.details))


def require_asker() -> None:
    """Ends a job for which nobody waits any longer. Whoever asked may have gone on as if it had failed."""
    if asker := getattr(_current, "asker", None):
        poll = select.poll()
        poll.register(asker, select.POLLIN)  # nothing follows a request but the connection's end
        if poll.poll(0):
            raise Unavailable("Nobody waits for this job any longer.")
