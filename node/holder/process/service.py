"""The holder's event loop, and its answers to clients."""

import json
import select
import struct
import time
from pathlib import Path

from common import keystrokes

from ..ending import EndingRecord
from ..listener import Listener
from ..protocol import ACK, HELLO, SCREEN_VERSION, SIZE, TYPE_ONCE, VERSION, FrameKind, ProtocolError
from ..termination import TICK_S, Termination
from .checkpoints import CheckpointSaver
from .connection import Connection
from .program import Program
from .signals import Signals
from .terminal import Terminal
from .tree import ProcessTree, survivors

# Under macOS's default of 256 descriptors, with room for requests beside the viewers.
MAX_CONNECTIONS = 200
MAX_VIEWERS = 128
FAREWELL_S = 1.0
UPKEEP_S = 1.0


class Service:
    """The holder's loop. It uses `select`, which is the one call that works on a PTY everywhere."""

    def __init__(
        self,
        program: Program,
        tree: ProcessTree,
        signals: Signals,
        listener: Listener,
        size: list[int],
        state_dir: Path,
    ) -> None:
        self._program = program
        self._tree = tree
        self._signals = signals
        self._listener = listener
        self._terminal = Terminal(program, (size[0], size[1]))
        self._checkpoints = CheckpointSaver(self._terminal.screen, state_dir)
        self._upkeep_at = 0.0
        self._connections: dict[int, Connection] = {}
        self._awaiting_stop: set[Connection] = set()
        self._awaiting_change: dict[Connection, int] = {}  # with the screen version that each has seen
        self._termination: Termination | None = None
        self._stopped = False

    def run(self) -> EndingRecord:
        """Serves until the program and all its descendants are gone."""
        while not (self._termination and self._termination.advance()):
            self._turn()
        return self._terminal.conclude(stopped=self._stopped)

    def close(self) -> None:
        """Tells the clients, and gives them a moment to read what is on its way."""
        self._listener.socket.close()
        for connection in self._awaiting_stop:
            connection.send(FrameKind.RESULT, b"null")
        for connection in self._connections.values():
            connection.finish()
        deadline = time.monotonic() + FAREWELL_S
        while self._connections and (remaining := deadline - time.monotonic()) > 0:
            readable, writable, _ = select.select(list(self._connections), self._unsent(), [], remaining)
            self._serve_connections(readable, writable)

    def _turn(self) -> None:
        program, terminal = self._program, self._terminal
        readers = [self._signals.fd, *self._connections]
        writers = self._unsent()
        if len(self._connections) < MAX_CONNECTIONS:
            readers.append(self._listener.socket.fileno())
        patience = terminal.patience()
        if program.has_terminal and not patience:
            readers.append(program.fd)
        if not program.has_terminal:
            terminal.keyboard.queued.clear()
        elif terminal.keyboard.queued:
            writers.append(program.fd)
        timeout = TICK_S if self._termination else patience or UPKEEP_S

        readable, writable, _ = select.select(readers, writers, [], timeout)

        if program.fd in readable:
            terminal.relay_output()
        self._serve_connections(readable, writable)
        if self._listener.socket.fileno() in readable:
            self._accept()
        if self._signals.fd in readable:
            asked_to_stop = self._signals.read_stop_request()
            program.reap()
            if asked_to_stop or program.ended:
                self._begin_ending()
        terminal.settle()
        self._tell_of_change()
        self._keep_up(time.monotonic())

    def _tell_of_change(self) -> None:
        for connection, seen in list(self._awaiting_change.items()):
            if seen != self._terminal.screen.version:
                del self._awaiting_change[connection]
                connection.send(FrameKind.RESULT, b"null")
                connection.finish()

    def _keep_up(self, now: float) -> None:
        if now >= self._upkeep_at and self._termination is None:
            self._upkeep_at = now + UPKEEP_S
            self._listener.keep_bound()
            self._checkpoints.save_if_due(now)

    def _unsent(self) -> list[int]:
        return [fd for fd, connection in self._connections.items() if connection.outbox]

    def _begin_ending(self) -> None:
        if self._termination is None:
            self._program.reap()
            self._stopped = not self._program.ended
            if self._stopped:  # a full-screen program wipes its screen as it leaves
                self._checkpoints.save_now()
            self._termination = Termination(lambda: survivors(self._tree, self._program))

    def _accept(self) -> None:
        try:
            peer, _ = self._listener.socket.accept()
        except OSError:  # the client has already left
            return
        connection = Connection(peer)
        self._connections[connection.fd] = connection

    def _serve_connections(self, readable: list[int], writable: list[int]) -> None:
        for fd in writable:
            if fd in self._connections:
                self._connections[fd].flush()
        for fd in readable:
            if fd in self._connections:
                self._receive(self._connections[fd])

    def _receive(self, connection: Connection) -> None:
        try:
            for kind, payload in connection.receive():
                if connection.fd in self._terminal.viewers:
                    self._obey_viewer(connection.fd, kind, payload)
                elif not connection.greeted:
                    _check_hello(kind, payload)
                    connection.greeted = True
                elif not connection.finishing:
                    self._answer(connection, kind, payload)
        except ProtocolError as error:
            self._refuse(connection, str(error))
        except struct.error:
            self._refuse(connection, "a frame is malformed")
        if connection.peer_left:
            self._terminal.leave(connection)
            self._awaiting_stop.discard(connection)
            self._awaiting_change.pop(connection, None)
            del self._connections[connection.fd]
            connection.close()

    def _refuse(self, connection: Connection, reason: str) -> None:
        self._terminal.leave(connection)
        connection.send(FrameKind.REFUSED, reason.encode())
        connection.finish()

    def _obey_viewer(self, viewer: int, kind: int, payload: bytes) -> None:
        terminal = self._terminal
        if kind == FrameKind.INPUT:
            terminal.keyboard.take_from_viewer(payload)
            if keystrokes.has_keys(payload):  # a tap on a phone must not resize everyone's terminal
                terminal.sizing.claim(viewer)
        elif kind == FrameKind.ACK:
            terminal.viewers[viewer].ack(*ACK.unpack(payload))
        elif kind == FrameKind.RESIZE:
            cols, rows, claim = SIZE.unpack(payload)
            terminal.sizing.wish(viewer, cols, rows)
            if claim:
                terminal.sizing.claim(viewer)
        else:
            raise ProtocolError(f"a viewer cannot send a frame of kind {kind}")

    def _answer(self, connection: Connection, kind: int, payload: bytes) -> None:
        if kind == FrameKind.WATCH:
            if len(self._terminal.viewers) >= MAX_VIEWERS:
                raise ProtocolError(f"it already has {MAX_VIEWERS} viewers")
            self._terminal.join(connection)
        elif kind == FrameKind.AWAIT_CHANGE:
            (self._awaiting_change[connection],) = SCREEN_VERSION.unpack(payload)
        elif kind == FrameKind.STOP:
            self._awaiting_stop.add(connection)
            self._begin_ending()
        else:
            connection.send(FrameKind.RESULT, json.dumps(self._result(kind, payload)).encode())
            connection.finish()

    def _result(self, kind: int, payload: bytes) -> object:
        keyboard, screen = self._terminal.keyboard, self._terminal.screen
        if kind == FrameKind.SCREEN:
            text, bright = screen.text()
            cols, rows = screen.size
            return {"text": text, "bright": bright, "cols": cols, "rows": rows, "version": screen.version}
        if kind == FrameKind.HAS_TYPED:
            return keyboard.has_typed(payload)
        if kind == FrameKind.TYPE_ONCE:
            quiet_s, key_length = TYPE_ONCE.unpack_from(payload)
            key_end = TYPE_ONCE.size + key_length
            key = payload[TYPE_ONCE.size : key_end]
            if self._termination and not keyboard.has_typed(key):
                return "busy"
            return keyboard.type_once(key, payload[key_end:], quiet_s)
        raise ProtocolError(f"there is no request of kind {kind}")


def _check_hello(kind: int, payload: bytes) -> None:
    if kind != FrameKind.HELLO or payload != HELLO.pack(VERSION):
        raise ProtocolError(f"it speaks protocol {VERSION} only")
