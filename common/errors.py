"""Refusals that service functions raise, and that admin, the API and commands all show as they are."""

from typing import Any


class Refusal(Exception):
    """The message says what was wrong and what to do next. `details` join the API's answer."""

    status = 400
    code = "INVALID"

    def __init__(self, message: str, *, code: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.details = details


class Forbidden(Refusal):
    status = 403
    code = "FORBIDDEN"


class NotFound(Refusal):
    status = 404
    code = "NOT_FOUND"


class Conflict(Refusal):
    status = 409
    code = "CONFLICT"


class TooLarge(Refusal):
    status = 413
    code = "TOO_LARGE"


class Unavailable(Refusal):
    status = 503
    code = "UNAVAILABLE"
