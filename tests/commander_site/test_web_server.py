"""How the web server ends requests, and what it logs of them."""

import asyncio
import contextlib
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from commander_site import middleware
from core import sockets
from tests.support.conversation_files import Chat
from tests.support.waiting import wait_for

UPGRADE = (
    "Upgrade: websocket",
    "Connection: Upgrade",
    "Sec-WebSocket-Version: 13",
    f"Sec-WebSocket-Key: {'A' * 22}==",
)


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


def test_stopping_lets_a_short_request_finish_and_tells_sockets_to_come_back(commander, lab):
    commander.api.ok("PATCH", "/settings/mcp_test_timeout_ms", {"value": 300_000})
    gate = lab.root / "gate"
    script = f"until [ -e {gate} ]; do sleep 0.05; done"
    commander.api.ok("POST", "/mcp/local", {"slug": "slow", "command": f"sh -c '{script}'"})
    events = commander.socket("/ws/events")

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(commander.api.post, "/mcp/servers/slow/test")
        wait_for(lambda: lab.processes("sleep"), "the request to begin", 60)
        commander.process.terminate()
        assert close_code(events) == 1012
        gate.touch()

        assert answer.result().json()
    assert commander.process.wait(60) == 0
    assert "cut off" not in commander.output()


def close_code(websocket):
    try:
        while True:
            websocket.recv(30)
    except ConnectionClosed as closed:
        return closed.rcvd and closed.rcvd.code


@contextlib.contextmanager
def raw_request(commander, line, *headers):
    """Sends a request's head, and nothing more."""
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(30)
        client.connect(("127.0.0.1", commander.port))
        head = [f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {commander.token}", *headers]
        client.sendall("\r\n".join([*head, "", ""]).encode())
        yield client


def status_of(commander, line, *headers):
    with raw_request(commander, line, *headers) as client:
        return int(client.recv(100).split()[1])


def test_requests_and_frames_past_a_limit_are_refused_before_they_are_read(commander):
    too_long = f"Content-Length: {26 << 20}"
    assert status_of(commander, "POST /api/projects", too_long) == 413
    assert status_of(commander, "POST /api/projects", too_long, "Expect: 100-continue") == 413
    assert status_of(commander, "GET /healthz", "Padding: " + "x" * 17_000) == 414
    assert status_of(commander, "GET /healthz", *[f"Padding-{n}: " + "x" * 15_000 for n in range(5)]) == 200
    assert status_of(commander, "GET /healthz", "Upgrade: h2c", "Connection: Upgrade") == 200
    assert status_of(commander, "GET /ws/events", "Upgrade: websocket") == 400

    events = commander.socket("/ws/events")
    events.send("x" * (1 << 20))
    assert events.ping().wait(30)
    events.send("x" * ((1 << 20) + 1))
    assert close_code(events) == 1009
    assert "ERROR" not in commander.output()


def test_a_client_may_finish_sending_a_frame_that_is_refused(commander):
    size = 2 << 20
    with raw_request(commander, "GET /ws/events", *UPGRADE) as client:
        received = client.recv(4096)
        client.sendall(b"\x81\xff" + size.to_bytes(8) + bytes(4))
        while (1009).to_bytes(2) not in received:
            received += client.recv(4096) or pytest.fail("The server closed without a reason.")

        client.settimeout(2)  # past Autobahn's own patience
        with pytest.raises(TimeoutError):
            client.recv(1)
        client.settimeout(30)
        client.sendall(bytes(size))


def test_headers_that_are_meant_for_others_spoil_no_request(commander):
    for header in ("Cookie: another_app=Åsa", "Remote-Name: Михаил", "Daphne-Root-Path: /é"):
        assert status_of(commander, "GET /api/me", header) == 200
        assert status_of(commander, "GET /ws/events", header, *UPGRADE) == 101


def test_a_socket_is_read_only_as_fast_as_its_frames_are_handled(commander):
    terminal = commander.socket(f"/ws?session={commander.create().id}")
    terminal.recv(30)
    invalid_frame, count = b"\x81\x81\0\0\0\0x", 60_000  # each is answered with an error
    terminal.socket.sendall(invalid_frame * count)

    is_all_read, answered = terminal.ping(), 0
    while not is_all_read.is_set() and answered < count:
        answered += "INVALID" in terminal.recv(30)

    assert answered > count / 2


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux tells how far a file has been read")
def test_a_download_is_made_only_as_fast_as_its_client_reads_it(commander, lab):
    chat = Chat(lab.config_dir)
    for _ in range(300):
        chat.user("Go on.").assistant("word " * 16_000)
    export = f"/claude-sessions/{chat.sid}/export"
    wait_for(lambda: commander.api.get(f"/claude-sessions/{chat.sid}").is_success, "the scan", 120)

    def places_in_transcript():
        files = psutil.Process(commander.process.pid).open_files()
        return [file.position for file in files if file.path == str(chat.path)]

    with raw_request(commander, f"GET /api{export}") as stalled:
        assert b"200 OK" in stalled.recv(100)
        assert len(commander.api.get(export).content) > 24_000_000  # it began later

        (place,) = places_in_transcript()
        assert place < 12_000_000
    wait_for(lambda: not places_in_transcript(), "the download to be dropped")
    assert "ERROR" not in commander.output()


def test_an_ipv6_address_is_served(make_commander):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    commander = make_commander().start("--host", "::1")

    assert commander.url.startswith("http://[::1]:")
    assert commander.api.ok("GET", "/me")["username"] == "robot"


def test_requests_past_the_limit_wait_for_an_answer_to_begin(monkeypatch):
    monkeypatch.setattr(middleware, "MOST_AT_ONCE", 1)
    steps = []

    async def application(scope, receive, send):
        await receive()
        steps.append(f"{scope['name']} works")
        await asyncio.sleep(0)
        await send({"type": "http.response.start", "name": scope["name"]})

    async def receive():
        return {"type": "http.request"}

    async def slow_send(message):
        steps.append(f"{message['name']} answers")
        await asyncio.sleep(0)
        steps.append(f"{message['name']} is read")

    async def two_requests():
        limited = middleware.limit_concurrency(application)
        await asyncio.gather(*(limited({"name": name}, receive, slow_send) for name in "AB"))

    asyncio.run(two_requests())

    assert steps[:4] == ["A works", "A answers", "B works", "A is read"]


def test_a_socket_that_fails_is_tidied_up():
    codes = []

    class FailingSocket(sockets.MemberSocket):
        async def receive(self, text_data=None, bytes_data=None):
            raise ZeroDivisionError

        async def disconnect(self, code):
            codes.append(code)

    async def receive():
        return {"type": "websocket.receive", "text": "key"}

    with pytest.raises(ZeroDivisionError):
        asyncio.run(FailingSocket()({"type": "websocket"}, receive, send=None))

    assert codes == [sockets.FAILED]


def test_an_unknown_host_name_is_explained_in_one_line(client, caplog):
    answer = client.get("/login", headers={"Host": "other.example"})

    assert (answer.status_code, "COMMANDER_PUBLIC_URL" in answer.text) == (400, True)
    (record,) = caplog.records
    assert ("'other.example'" in record.getMessage(), record.exc_info) == (True, None)
