"""Bounds the database connections that one host's hooks have at once."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from automation.delegation import server
from claude_code.hooks import approvals, pausing
from common.errors import Unavailable

SHARE = 4
WAIT_S = 30.0
# A flood of other hooks must not delay the first two. The third starts children, which takes long.
OWN_SHARES = (approvals.EVENT, pausing.EVENT, server.EVENT)


class HookConnections:
    """A hook has a turn only while its connection is open. One that waits for a person closes that first."""

    def __init__(self) -> None:
        self._shares = {event: threading.Semaphore(SHARE) for event in (*OWN_SHARES, "")}

    @contextlib.contextmanager
    def taking_turns(self, event: str) -> Iterator[None]:
        """Has this thread wait for a turn whenever it connects. Django has no signal before that."""
        share = self._shares[event if event in OWN_SHARES else ""]
        database: Any = connections[DEFAULT_DB_ALIAS]
        connect, close, turn = database.connect, database.close, contextlib.ExitStack()

        def connect_in_turn() -> None:
            turn.close()  # of a connection that failed
            if not share.acquire(timeout=WAIT_S):  # with no answer, a script that needs one calls again
                raise Unavailable("This host's hooks are waiting for the database.")
            turn.callback(share.release)
            connect()

        def close_and_give_way() -> None:
            with turn:
                close()

        database.connect, database.close = connect_in_turn, close_and_give_way
        try:
            yield
        finally:
            del database.connect, database.close
            close_and_give_way()
