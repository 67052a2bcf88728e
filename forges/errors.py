"""The ways in which a request to a forge fails."""

from common.errors import Conflict


class ForgeFailed(Conflict):
    """The forge has refused, or its answer makes no sense. Asking again will not help."""

    code = "FORGE_FAILED"

    def __init__(self, message: str, *, answered: int = 0) -> None:
        super().__init__(message)
        self.answered = answered  # the forge's HTTP status


class NotYet(Conflict):
    """The same request may work after `wait_s`."""

    code = "FORGE_NOT_READY"

    def __init__(self, message: str, *, wait_s: int) -> None:
        super().__init__(message, retry_after=wait_s)
        self.wait_s = wait_s


class Unreachable(NotYet):
    """No answer came, so a request that changes something may have done so."""

    code = "FORGE_UNREACHABLE"


class RateLimited(NotYet):
    """The forge has asked for a pause."""

    code = "FORGE_RATE_LIMITED"
