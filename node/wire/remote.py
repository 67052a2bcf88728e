"""A node on another machine, with the same operations as `node.operations.Node`."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from node.holder.viewer import ViewerSink
from node.launches.data import TerminalAttachment
from node.operations import Node
from node.wire import catalogue
from node.wire.connection import Connection

# It is given an operation's name and arguments, and a function that makes the call. It returns the result.
Sender = Callable[[str, Mapping[str, object], Callable[[], Any]], Any]


class RemoteNode:
    """Each operation asks `connection` for the present link, so the object outlives a lost one."""

    def __init__(self, connection: Callable[[], Connection], sender: Sender) -> None:
        self._connection, self._sender = connection, sender
        for full_name, operation in _operations().items():
            subject_name, name = full_name.split(".")
            subject = vars(self).setdefault(subject_name, SimpleNamespace())
            setattr(subject, name, functools.partial(self._call, full_name, operation))
        vars(self)["launches"].attach = self._attach

    @property
    def home(self) -> Path:
        return Path(self._connection().welcome.home)

    @property
    def python(self) -> str:
        return self._connection().welcome.python

    def _call(self, name: str, operation: catalogue.Operation, /, *args: object, **kwargs: object) -> Any:
        arguments = operation.signature.bind(*args, **kwargs).arguments
        expected = operation.types["return"]
        return self._sender(name, arguments, lambda: self._connection().call(name, arguments, expected))

    async def _attach(self, launch_id: str, sink: ViewerSink) -> TerminalAttachment | None:
        return await self._connection().attach(launch_id, sink)


def _send_at_once(name: str, arguments: Mapping[str, object], send: Callable[[], Any]) -> Any:
    return send()


def node_behind(connection: Callable[[], Connection], sender: Sender = _send_at_once) -> Node:
    """The node that `connection` reaches. That raises HostUnreachable while there is no link."""
    return cast(Node, RemoteNode(connection, sender))


@functools.cache
def _operations() -> dict[str, catalogue.Operation]:
    return catalogue.operations_of(Node(Path("/")))
