"""Runs the `Undo` steps that a launch's parts left, once the launch is over."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

logger = logging.getLogger(__name__)

# By the name in a launch part's `Undo(name, argument)`. After a crash a handler may run twice.
handlers: dict[str, Callable[[Any], None]] = {}


def run(steps: Iterable[Mapping[str, Any]]) -> None:
    """Runs each step as `Launch.undo` stores it. One that fails does not stop the others."""
    for step in steps:
        try:
            handlers[step["handler"]](step["argument"])
        except Exception:
            logger.exception("Could not undo %s of a launch", step)
