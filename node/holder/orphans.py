"""Ends what a killed holder left behind."""

from pathlib import Path

from . import mark
from .marked_tree import MarkedTree
from .termination import Termination


def sweep(state_dir: Path) -> None:
    """Ends every process of the terminal last started in `state_dir`, and a hung holder too.

    Blocks until they are gone, which takes 3 seconds if one ignores SIGTERM and SIGHUP.
    No pid is stored, so it is safe at any later time, and where nothing was ever started.
    """
    try:
        number = int((state_dir / mark.FILE_NAME).read_text())
    except (OSError, ValueError):
        return
    if number >= mark.LOWEST:  # a damaged file must not name a limit that others have
        Termination(MarkedTree(number).members).finish()
