"""Questions about processes, any of which may end while it is being asked."""

import psutil


def has_argument(process, argument):
    """A forked process has its parent's arguments, so its name counts too."""
    try:
        return argument in process.cmdline() or argument == process.name()
    except psutil.Error:
        return False


def descendants_with(argument, *, of):
    return [child for child in psutil.Process(of).children(recursive=True) if has_argument(child, argument)]
