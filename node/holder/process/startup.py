"""From the launcher's order to a running holder."""

import contextlib
import gc
import json
import os
import socket
import sys

from ..listener import Listener
from ..mark import mark_descendants
from ..termination import Termination
from .program import Program
from .signals import Signals
from .tree import ProcessTree, process_tree, survivors


def main() -> int:
    gc.disable()  # while loading, which makes many objects and little garbage
    if not (ordered := sys.stdin.buffer.read()):  # a spare holder that no launch took
        return 0
    order = json.loads(ordered)
    signals = Signals()
    with contextlib.ExitStack() as on_failure:
        try:
            listener = _listen(order["socket_path"])
            on_failure.callback(_remove, order["socket_path"])
            _remove(order["ending_path"])
            mark, variables = mark_descendants(order["mark_path"])
            tree = process_tree(mark)
            program = Program(order["argv"], order["env"] | variables, *order["size"])
        except OSError as error:
            on_failure.close()
            _report({"error": f"The terminal could not start {order['argv'][0]}: {error}"})
            return 1
        on_failure.callback(_end_processes, tree, program)
        _report({"holder_pid": os.getpid(), "pid": program.pid})

        # The emulator takes longer to load than all the rest, so the program starts meanwhile.
        # Nothing is imported after this: an upgrade may replace the files.
        from pathlib import Path

        from ..ending import EndingRecord, save_ending

        state_dir = Path(order["state_dir"])
        try:
            from .service import Service

            gc.enable()
            service = Service(program, tree, signals, listener, order["size"], state_dir)
            ending = service.run()
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            _end_processes(tree, program)
            text = f"The terminal's holder failed: {error!r}"
            failure = EndingRecord(None, None, False, text, text.encode(), *order["size"])
            save_ending(state_dir, failure)
            return 1
        on_failure.pop_all()

    try:
        save_ending(state_dir, ending)
    except OSError as error:
        print(f"The ending could not be saved: {error}", file=sys.stderr, flush=True)
    # Before anyone hears of the end, as they may start a new holder at the same path.
    _remove(order["socket_path"])
    service.close()
    return 0


def _listen(path: str) -> Listener:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1.0)
        try:
            probe.connect(path)
        except (FileNotFoundError, ConnectionRefusedError):
            _remove(path)  # left by a holder that was killed
        else:
            raise OSError(f"another terminal is running at {path}")
    return Listener(path)


def _report(report: dict[str, object]) -> None:
    """Answers the launcher, and lets go of its pipes."""
    os.write(1, json.dumps(report).encode())
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    os.close(nothing)


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def _end_processes(tree: ProcessTree, program: Program) -> None:
    Termination(lambda: survivors(tree, program)).finish()
