"""Has a running server answer `commander usage`, which spares the command the start of Django."""

import argparse
import gc
import json
import os
import sys
import time
from typing import NoReturn

from common import home
from transcripts.scanning import job_socket
from usage.command import output

JOB = "usage.command.answering.answer"
PATIENCE_S = 600
PATIENCE_IN_A_TERMINAL_S = 2  # a longer scan deserves the progress bar that the whole command draws


def add_arguments(parser: argparse.ArgumentParser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument("--days", type=int, metavar="N", help="only the last N days, today included")
    parser.add_argument("--timezone", metavar="TZ", help="where days start (the setting usage_timezone)")


class _SilentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def print_servers_answer(arguments: list[str]) -> bool:
    """Returns whether the command is done.

    If there is no server, or anything is wrong, it prints nothing. The management command then runs, so
    help, Django's own options and every error have one source.
    """
    parser = _SilentParser(add_help=False, allow_abbrev=False)
    add_arguments(parser)
    patience_s = PATIENCE_IN_A_TERMINAL_S if sys.stderr.isatty() else PATIENCE_S
    gc.freeze()  # so that the end of the program does not look through all that has been loaded
    try:
        request = json.dumps({"job": JOB, "args": [], "kwargs": vars(parser.parse_args(arguments))})
        socket_path = job_socket.path_in(home.locate())
        if socket_path.stat().st_uid != os.geteuid():  # a long home's sockets are in /tmp
            return False
        deadline = time.monotonic() + patience_s
        line = job_socket.exchange(socket_path, f"{request}\n".encode(), deadline, output.load_drawing)
        answer: output.Output | None = json.loads(line)["result"]
    except (OSError, ValueError):
        return False
    if answer is None or answer["format"] != output.FORMAT:
        return False
    output.show(answer, sys.stdout)
    for problem in answer["problems"]:
        print(problem, file=sys.stderr)
    return True
