"""The exit codes, which scripts depend on."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    MISUSED = 2
    TIMED_OUT = 3
    OVER_BUDGET = 4
    WAITING = 5
    NO_SERVER = 6
    DENIED = 7
    INTERRUPTED = 130


class Failure(Exception):
    def __init__(self, message: str, exit_code: Exit = Exit.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code
