"""Questions about processes, any of which may end while it is being asked."""

import contextlib

import psutil


def has_argument(process, argument):
    """A forked process has its parent's arguments, so its name counts too."""
    try:
        return argument in process.cmdline() or argument == process.name()
    except psutil.Error:
        return False


def descendants_with(argument, *, of):
    return [child for child in psutil.Process(of).children(recursive=True) if has_argument(child, argument)]


def suspend_for_test(process, request):
    """Stops a process until the test resumes it, or ends. A stopped holder could never leave by itself."""

    def resume():
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()

    request.addfinalizer(resume)
    process.suspend()
