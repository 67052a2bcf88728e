"""Passes a launch's events on to the user's own telemetry collector."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Mapping

import httpx

from claude_code.telemetry.forwarding import GRPC, Collector

logger = logging.getLogger(__name__)

# These describe the connection to the receiver. Every other header is the user's, such as a key.
OWN_HEADERS = ("host", "connection", "keep-alive", "content-length", "transfer-encoding", "expect")
RETRIED_STATUSES = (429, 502, 503, 504)
RETRY_AFTER_S = (1.0, 2.0, 4.0)
TIMEOUT_S = 10.0
MOST_WAITING = 1000


class Forwarder:
    """Sends to one collector from a thread of its own, so that a slow one never delays the count."""

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._waiting: queue.Queue[tuple[dict[str, str], bytes]] = queue.Queue(MOST_WAITING)
        self._client: httpx.Client | None = None
        self._is_failing = False
        threading.Thread(target=self._work, name="telemetry forwarder", daemon=True).start()

    def send(self, headers: Mapping[str, str], body: bytes) -> None:
        passed = {name.lower(): value for name, value in headers.items() if name.lower() not in OWN_HEADERS}
        if self._collector.protocol == GRPC:
            passed |= {"content-type": "application/grpc", "te": "trailers"}
            body = b"\0" + len(body).to_bytes(4, "big") + body  # not compressed, and this long
        try:
            self._waiting.put_nowait((passed, body))
        except queue.Full:
            self._report("too many events are waiting for it")

    def _work(self) -> None:
        while True:
            headers, body = self._waiting.get()
            try:
                self._deliver(headers, body)
                self._is_failing = False
            except httpx.HTTPStatusError as error:
                self._report(f"it answered {error.response.status_code}")
            except Exception as error:  # a bad address or certificate must not end the thread
                self._report(repr(error))

    def _deliver(self, headers: dict[str, str], body: bytes) -> None:
        self._client = client = self._client or _client_for(self._collector)
        for pause in RETRY_AFTER_S:
            with contextlib.suppress(httpx.TransportError):
                response = client.post(self._collector.url, headers=headers, content=body)
                if response.status_code not in RETRIED_STATUSES:
                    response.raise_for_status()
                    return
            time.sleep(pause)
        client.post(self._collector.url, headers=headers, content=body).raise_for_status()

    def _report(self, cause: str) -> None:
        if not self._is_failing:
            logger.warning("Claude Code's events are not reaching your telemetry collector: %s", cause)
        self._is_failing = True


def _client_for(collector: Collector) -> httpx.Client:
    trust = httpx.create_ssl_context()
    if collector.authority_file:
        trust.load_verify_locations(collector.authority_file)
    if collector.certificate_file:
        # With None for a passphrase, OpenSSL would ask for one on the server's terminal.
        key_file = collector.key_file or None
        trust.load_cert_chain(collector.certificate_file, key_file, collector.key_passphrase)
    is_grpc = collector.protocol == GRPC
    return httpx.Client(
        verify=trust,
        proxy=collector.proxy or None,
        trust_env=False,
        timeout=TIMEOUT_S,
        http1=not is_grpc,
        http2=is_grpc,
    )
