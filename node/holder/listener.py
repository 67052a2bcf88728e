"""A private unix socket that comes back if its file is deleted."""

import contextlib
import os
import socket
import stat

BACKLOG = 128


class Listener:
    """Listens at `path`, without blocking. Call `keep_bound` now and then."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.socket = _bind(path)

    def keep_bound(self) -> None:
        """Binds again if the file has gone, as when something tidies /tmp. After a failure, call again."""
        if os.path.lexists(self._path):
            return
        folder = os.path.dirname(self._path)
        with contextlib.suppress(OSError):
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder, 0o700)
            facts = os.lstat(folder)
            if stat.S_ISDIR(facts.st_mode) and facts.st_uid == os.geteuid():  # in /tmp, anyone may make it
                stale, self.socket = self.socket, _bind(self._path)
                stale.close()


def _bind(path: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    try:
        listener.bind(path)
        os.chmod(path, 0o600)  # nobody can connect before it listens
        listener.listen(BACKLOG)
    except OSError as error:
        listener.close()
        raise OSError(error.errno, error.strerror, path) from None
    listener.setblocking(False)
    return listener
