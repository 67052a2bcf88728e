"""The holder's own signals, as events for its loop."""

import os
import signal

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Signals:
    """Turns signals into a readable descriptor.

    `fd` becomes readable when a child has ended or the holder is asked to stop.
    """

    def __init__(self) -> None:
        self.fd, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *STOP_SIGNALS):
            signal.signal(number, lambda *_: None)
        # The mask is inherited from whichever thread of the server started us.
        signal.pthread_sigmask(signal.SIG_SETMASK, [])

    def read_stop_request(self) -> bool:
        """Consumes the signals that arrived, and says whether one asks the holder to stop."""
        return any(number in STOP_SIGNALS for number in os.read(self.fd, 4096))
