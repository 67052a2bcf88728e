"""Requests to an outside service: bounded in time and size, and never redirected."""

import functools
import json
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vault.models import Integration
from vault.options import PROBE_TIMEOUT_MS

Health = Integration.Health

MAX_ANSWER_BYTES = 32 << 20


class CallFailed(Exception):
    """A request to a service failed. The message never quotes the request, which may hold a secret."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class ServiceResponse:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise CallFailed(Health.ERROR, "The answer is not JSON. Check the address.") from None

    def checked(self) -> "ServiceResponse":
        """Raises for every status that means the same at all providers."""
        if self.status == 429:
            raise self.rate_limited()
        if self.status in (401, 403):
            raise CallFailed(
                Health.AUTH_ERROR, f"The credential was refused (HTTP {self.status}). Enter a new one."
            )
        if 300 <= self.status < 400:
            raise CallFailed(
                Health.ERROR, "The service redirects, and a secret never follows. Correct the address."
            )
        if self.status >= 400:
            raise CallFailed(Health.ERROR, f"The service answered HTTP {self.status}.")
        return self

    def rate_limited(self) -> CallFailed:
        wait = self.headers.get("retry-after", "")
        when = f"in {wait} s" if wait.isdecimal() and len(wait) < 7 else "later"
        return CallFailed(Health.UNKNOWN, f"The service is rate limiting. Try again {when}.")


@functools.cache
def _trust() -> ssl.SSLContext:
    """The TLS context. It is made once, because reading the certificates takes longer than most requests."""
    import httpx

    return httpx.create_ssl_context()


class ServiceCaller:
    """Makes the requests of one job, which share one deadline."""

    def __init__(self, timeout_s: float | None = None) -> None:
        self._timeout_s = timeout_s or PROBE_TIMEOUT_MS.get() / 1000
        self._deadline = time.monotonic() + self._timeout_s

    def get(self, url: str, headers: Mapping[str, str] | None = None, **query: Any) -> ServiceResponse:
        return self.request("GET", url, headers=headers, params=query or None)

    def request(self, method: str, url: str, **options: Any) -> ServiceResponse:
        import httpx  # slow to import, and most commands never need it

        try:
            with httpx.stream(method, url, timeout=self._time_left(), verify=_trust(), **options) as response:
                body = bytearray()
                for chunk in response.iter_bytes():
                    self._time_left()
                    body += chunk
                    if len(body) > MAX_ANSWER_BYTES:
                        raise CallFailed(
                            Health.ERROR, f"The answer is larger than {MAX_ANSWER_BYTES >> 20} MB."
                        )
                return ServiceResponse(response.status_code, response.headers, bytes(body))
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except httpx.ConnectError as error:
            raise CallFailed(Health.UNREACHABLE, f"Could not connect: {error}") from None
        except httpx.NetworkError:
            raise CallFailed(Health.UNREACHABLE, "The connection broke.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise CallFailed(Health.ERROR, f"The request failed ({type(error).__name__}).") from None

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise self._too_slow()
        return left

    def _too_slow(self) -> CallFailed:
        return CallFailed(Health.UNREACHABLE, f"No answer within {self._timeout_s:g} s.")


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
