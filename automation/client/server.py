"""Calls to the API. Each may be repeated, so a restart of the server is waited out."""

import contextlib
import time
import uuid
from typing import Any

import httpx

from automation.client import AGENT_HEADER, finding
from automation.client.exits import Exit, Failure

CONNECT_S = 10.0
ANSWER_S = 900.0  # a launch may first run a worktree's setup command
RESTART_S = 120.0
RETRY_S = 0.5
AWAY = (502, 503, 504)


class Refused(Failure):
    def __init__(self, message: str, *, status: int, body: dict[str, Any]) -> None:
        super().__init__(message, Exit.MISUSED if status in (400, 401, 403, 404, 413, 422) else Exit.FAILED)
        self.code: str = body["code"]
        self.body = body


class Server:
    def __init__(self) -> None:
        self.address = finding.locate()
        self.give_up_at = float("inf")  # on the monotonic clock
        self._was_reached = False
        # A proxy is for other machines, and loading certificates is slow.
        is_remote = not self.address.is_local
        self._http = httpx.Client(trust_env=is_remote, verify=is_remote)

    def link(self, session_id: int) -> str:
        return f"{self.address.url}/sessions/{session_id}"

    def get(self, path: str, /, **query: Any) -> Any:
        return self._call("GET", path, params=query or None)

    def post(self, path: str, body: dict[str, Any] | None = None, *, key: str = "") -> Any:
        return self._call("POST", path, json=body or {}, key=key or str(uuid.uuid4()))

    def results(self, path: str, **query: Any) -> list[dict[str, Any]]:
        """Every page. Behind a proxy `next` may name another host, so it is not followed."""
        found: list[dict[str, Any]] = []
        while True:
            page = self.get(path, **query, offset=len(found))
            found += page["results"]
            if not (page["next"] and page["results"]):
                return found

    def rediscover(self) -> None:
        """A restarted server may have another port."""
        with contextlib.suppress(Failure):
            self.address = finding.locate()

    def _call(self, method: str, path: str, *, key: str = "", **content: Any) -> Any:
        patient_until = 0.0
        while True:
            try:
                return self._ask(method, path, key, content)
            except httpx.TransportError as error:
                self._was_reached |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                patient_until = patient_until or min(time.monotonic() + RESTART_S, self.give_up_at)
                if not self._was_reached or time.monotonic() > patient_until:
                    raise Failure(
                        f"No server answers at {self.address.url} ({error}). {finding.HOW_TO_START}",
                        Exit.NO_SERVER,
                    ) from None
            time.sleep(RETRY_S)
            self.rediscover()

    def _ask(self, method: str, path: str, key: str, content: dict[str, Any]) -> Any:
        headers = {"Authorization": f"Bearer {self.address.token}"} | (
            {"Idempotency-Key": key} if key else {}
        )
        if self.address.agent_token and path == "/runs":
            headers[AGENT_HEADER] = self.address.agent_token
        patience = min(ANSWER_S, max(self.give_up_at - time.monotonic(), CONNECT_S))
        timeout = httpx.Timeout(patience, connect=CONNECT_S)
        url = f"{self.address.url}/api{path}"
        response = self._http.request(method, url, headers=headers, timeout=timeout, **content)
        if response.status_code in AWAY and self._was_reached:
            raise httpx.ReadError(f"status {response.status_code}")
        try:
            body = response.json()
            if response.status_code == 404 and not self._was_reached and self.address.url.endswith("/api"):
                raise Failure("Leave /api off COMMANDER_URL. It is the console's address.", Exit.MISUSED)
            if not response.is_success:
                raise Refused(_reason(body), status=response.status_code, body=body)
        except (ValueError, KeyError, TypeError):
            raise Failure(
                f"{url} answered {response.status_code}, and not as Commander does. "
                "Check the address, and the server's log."
            ) from None
        self._was_reached = True
        return body


def _reason(body: Any) -> str:
    """Without the API's names for its fields, which are not those of the command's options."""
    message: str = body["error"]
    return " ".join(text for texts in body.get("fields", {}).values() for text in texts) or message
