"""Runs one of the client's commands, and turns its end into an exit code."""

import importlib
import io
import os
import sys

from automation.client import arguments, text
from automation.client.exits import Exit, Failure


def main(command: str, rest: list[str]) -> int:
    options = getattr(arguments, command)(rest)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # cron has no locale
    try:
        # Only now, and only this one: each has a library that is slow to load.
        code: Exit = importlib.import_module(f"automation.client.{command}").perform(options)
        sys.stdout.flush()
    except Failure as failure:
        text.tell(f"commander {command}: {failure}")
        return failure.exit_code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILED
    return code
