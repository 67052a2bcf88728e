"""Runs a set-up command, a check or a question in a process that outlives the node and its link.

That process keeps the step's time limit, and saves its answer. A later node that gets the same call waits
for it, or gives the saved answer. The server's own node does the same, so a step outlives the server too.
"""

import asyncio
import fcntl
import functools
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from common import files, home, processes
from common.errors import Conflict
from node.git import jobs
from node.git.data import Cancelled
from node.operations import Node
from node.steps.folders import JobFolder
from node.wire import catalogue, messages

# Each operation, with its argument that names the step. A question is its job's only step.
OPERATIONS = {
    "git.set_up_worktree": "order",
    "checks.run": "request",
    "checks.run_in_worktree": "request",
    "accounts.ask_once": "question",
}
LOOK_S = 0.1
STOPPED = "The command was stopped."


def adopt(node: Node) -> None:
    """Detaches the set-up commands and checks of a node that is called directly, with no link."""
    for name, operation in catalogue.operations_of(node).items():
        subject, method = name.split(".")
        if name in OPERATIONS and subject != "accounts":  # a brief ends with its launch, and so with us
            setattr(getattr(node, subject), method, functools.partial(_call, node.home, name, operation))


def _call(own_home: Path, name: str, operation: catalogue.Operation, /, *args: Any, **kwargs: Any) -> Any:
    packed = messages.pack_call(name, **operation.signature.bind(*args, **kwargs).arguments)
    return messages.read_answer(answer(own_home, messages.read_call(packed)), operation.types["return"])


def answer(own_home: Path, call: messages.Call) -> bytes:
    """In the node: the packed answer of a step, which is started unless it runs or has run."""
    order = call.arguments[OPERATIONS[call.name]]
    folder, step = JobFolder(own_home, call.arguments.get("job") or order["job"]), order.get("step", "only")
    saved = folder.answer_of(step)
    with files.writing():
        if not saved.exists():
            _see_through(folder, step, call)
        try:
            return saved.read_bytes()
        except FileNotFoundError:
            if folder.wanted() != step:
                raise Cancelled(STOPPED) from None
    jobs.end_leftovers(folder.job)
    raise Conflict("The process that ran the command was killed, or could not save its result.")


def _see_through(folder: JobFolder, step: str, call: messages.Call) -> None:
    home.private_folder(folder.path)
    was_begun = folder.wanted() == step
    folder.want(step)
    if jobs.is_cancelled(folder.job):  # only now, so that a cancellation finds one or the other
        folder.cancel()
    with folder.lock.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.answer_of(step).exists() or folder.wanted() != step:
            return
        if was_begun:  # and died, as when the machine restarts
            jobs.end_leftovers(folder.job)
        processes.run_detached(
            [sys.executable, "-P", "-m", __name__, str(folder.home), folder.job, step],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=messages.pack_call(call.name, **call.arguments),
            pass_fds=[lock.fileno()],
        )


def _run(folder: JobFolder, step: str) -> None:
    """In the step's own process. One that is stopped leaves no answer."""
    call = messages.read_call(sys.stdin.buffer.read())
    operation = catalogue.operations_of(Node(folder.home))[call.name]

    def watch() -> None:
        while folder.wanted() == step:
            time.sleep(LOOK_S)
        jobs.cancel(folder.job)

    async def work() -> Any:
        return operation.perform(call.arguments)

    threading.Thread(target=watch, daemon=True).start()
    packed = asyncio.run(messages.answer_with(work()))
    if folder.wanted() == step:
        files.replace_whole(folder.answer_of(step), packed, make_folder=False)


if __name__ == "__main__":
    _run(JobFolder(Path(sys.argv[1]), sys.argv[2]), sys.argv[3])
