"""How the web server ends requests, and what it logs of them."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.http import StreamingHttpResponse

from commander_site.handler import PooledHandler
from commander_site.middleware import tolerating_hangups
from tests.support.waiting import wait_for


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_stopping_cuts_off_a_long_request_without_waiting_for_its_thread(commander, lab, ending):
    commander.api.ok("PATCH", "/settings/mcp_test_timeout_ms", {"value": 300_000})
    commander.api.ok("POST", "/mcp/local", {"slug": "stuck", "command": "sleep 1000"})

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(commander.api.post, "/mcp/servers/stuck/test")
        wait_for(lambda: lab.processes("sleep"), "the request to begin", 60)
        commander.process.send_signal(ending)

        assert commander.process.wait(60) == 0
        assert isinstance(answer.exception(), httpx.TransportError)
    assert not (commander.home / "server.json").exists()
    assert "Requests that were cut off: 1" in commander.output()
    assert "ERROR" not in commander.output()


def test_a_stream_is_read_no_further_once_its_client_has_left(monkeypatch):
    made = []

    async def pieces():
        for number in range(1000):
            made.append(number)
            await asyncio.sleep(0)
            yield b"piece"

    messages = iter([{"type": "http.request"}, {"type": "http.disconnect"}])

    async def receive():
        return next(messages)

    async def send(message):
        pass

    monkeypatch.setattr(PooledHandler, "_answer", lambda *_: StreamingHttpResponse(pieces()))
    monkeypatch.setattr(StreamingHttpResponse, "close", lambda _: None)  # it would visit the database
    asyncio.run(PooledHandler()({"headers": [], "raw_path": b"/", "query_string": b""}, receive, send))

    assert made == [0]


@pytest.mark.parametrize("refusal", [OSError, RuntimeError])
def test_a_frame_for_a_closing_socket_is_dropped(refusal):
    steps = []

    async def send(message):
        raise refusal

    async def consumer(scope, receive, send):
        await send({"type": "websocket.send", "text": "late"})
        steps.append("went on")

    asyncio.run(tolerating_hangups(consumer)({}, None, send))

    assert steps == ["went on"]


def test_an_unknown_host_name_is_explained_in_one_line(client, caplog):
    answer = client.get("/login", headers={"Host": "other.example"})

    assert (answer.status_code, "COMMANDER_PUBLIC_URL" in answer.text) == (400, True)
    (record,) = caplog.records
    assert ("'other.example'" in record.getMessage(), record.exc_info) == (True, None)
