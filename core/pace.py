"""Lets occasional work happen at once, and slows work that is asked for without a pause."""

import time


class Pace:
    """Each piece of work earns a rest. Up to `credit_s` of quiet time before it counts as rest taken."""

    def __init__(self, credit_s: float) -> None:
        self._credit_s = credit_s
        self._rested_at = -credit_s

    def earn(self, rest_s: float) -> None:
        self._rested_at = max(self._rested_at, time.monotonic() - self._credit_s) + rest_s

    def wait_s(self) -> float:
        """How long the next piece of work must wait."""
        return max(self._rested_at - time.monotonic(), 0.0)
