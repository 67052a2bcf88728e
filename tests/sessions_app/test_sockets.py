import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.commander import Terminal


def test_strangers_and_other_origins_are_refused_and_a_login_cookie_works(commander):
    agent = commander.create()
    browser = commander.client(None)
    form = {"username": "boss", "password1": "a long passphrase", "password2": "a long passphrase"}
    browser.get(commander.setup_link())
    csrf = next(value for name, value in browser.cookies.items() if "csrf" in name)
    assert browser.post(commander.setup_link(), data=form | {"csrfmiddlewaretoken": csrf}).status_code == 302
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    neighbour = f"http://127.0.0.1:{commander.port + 1}"

    for path in (f"/ws?session={agent.id}", "/ws/events"):
        for headers in (
            {},
            {"Origin": commander.url},
            {"Authorization": "Bearer wrong"},
            cookie,
            {**cookie, "Origin": neighbour},
            {**cookie, "Origin": "null"},
            {"Authorization": f"Bearer {commander.token}", "Origin": neighbour},
        ):
            with pytest.raises(InvalidStatus, match="403"):
                commander.socket(path, additional_headers=headers)
    launch = f"{agent.path}/launch"
    assert commander.client(None).post(launch).status_code == 401
    csrf = next(value for name, value in browser.cookies.items() if "csrf" in name)
    assert browser.post(launch, headers={"Origin": neighbour, "X-CSRFToken": csrf}).status_code == 403

    terminal = agent.terminal(additional_headers={**cookie, "Origin": commander.url})
    terminal.expect("status", status="new")
    assert not (commander.home / "runtime").exists()

    browser.post(f"{commander.url}/logout", headers={"X-CSRFToken": csrf})
    with pytest.raises(ConnectionClosed, match="4401"):
        terminal.expect("nothing")


def test_viewers_share_a_screen_and_only_operators_type_or_resize(commander):
    agent = commander.launch(mode="shell")
    viewer_token = commander.new_token("watcher", "viewer")
    desk, phone, watcher = agent.terminal(), agent.terminal(), agent.terminal(token=viewer_token)

    desk.send("resize", cols=160, rows=40)
    desk.type("echo desk-$(stty size)\n")
    watcher.expect_output("desk-40 160")
    phone.send("resize", cols=40, rows=20)
    phone.type("echo phone-$(stty size)\n")
    desk.expect_output("phone-20 40")

    watcher.expect("status", can_type=False)
    watcher.send("resize", cols=30, rows=10, claim=True)
    watcher.type("echo from-the-watcher\n")
    watcher.expect("error", code="FORBIDDEN")
    for nonsense in (
        "[]",
        "{",
        '{"type": "input", "data": 1}',
        '{"type": "resize", "cols": 1e999, "rows": 1}',
    ):
        phone.socket.send(nonsense)
        phone.expect("error", code="INVALID")
    phone.socket.send('{"type": "ack", "bytes": 0, "more": [' + "[]," * 100_000 + "[]]}")
    assert "5,000 entries" in phone.expect("error", code="INVALID")["error"]
    phone.type("echo last-$(stty size)\n")
    watcher.expect_output("last-20 40")
    assert "from-the-watcher" not in agent.screen()
    assert {event["actor"] for event in commander.api.results("/audit", action="session.type")} == {"robot"}

    viewer = commander.client(viewer_token)
    viewer.ok("DELETE", f"/tokens/{viewer.results('/tokens')[0]['id']}")
    with pytest.raises(ConnectionClosed, match="4401"):
        watcher.expect("nothing")

    desk.type("exit 3\n")
    phone.expect("session_dead", exit_code=3)
    commander.api.ok("DELETE", agent.path)
    with pytest.raises(ConnectionClosed, match="4404"):
        phone.expect("nothing")


@pytest.mark.database
def test_a_write_from_another_process_is_pushed(commander):
    events = Terminal(commander.socket("/ws/events"))
    events.expect("hello")

    change = "from core import options; options.change(actor='test', key='cc_version_ttl_ms', value=5)"
    assert commander.run("shell", "-c", change).returncode == 0

    events.read_until(lambda: "settings" in json.dumps(events.frames))


def test_a_viewer_that_leaves_during_a_flood_logs_no_error(commander):
    agent = commander.launch(mode="shell")
    agent.terminal().type("yes flood\n")
    for _ in range(10):
        viewer = agent.terminal()
        viewer.expect_output("flood")
        viewer.socket.close()

    agent.stop()

    assert "Disconnected" not in commander.output()


def test_looking_at_a_terminal_is_not_audited_as_typing(commander):
    agent = commander.launch(mode="shell")
    typist, glancer = agent.terminal(), agent.terminal(token=commander.new_token("glancer", "operator"))
    typist.type("echo ready-$((1 + 1)); cat -v\n")
    typist.expect_output("ready-2")

    glancer.type("\x1b[O\x1b[?1;2c\x1b]11;rgb:00/00/00\x07\x1b[<35;4;2M")
    typist.expect_output("35;4;2M")

    events = agent.wait(lambda: commander.api.results("/audit", action="session.type"), "the audit event")
    assert [event["actor"] for event in events] == ["robot"]
