"""/ws/screens, which the wall's tiles share."""

import json
import threading

import pytest

from claude_code.program.scripted_model import hold, text
from claude_code.terminal import screen
from tests.support.commander import Terminal


def watch_until(socket, session, words):
    while True:
        socket.send("watch", sessions=[session.id])
        screens = socket.expect("screens")["screens"]
        assert screens.keys() == {str(session.id)}
        if words in screens[str(session.id)]:
            return screens[str(session.id)]


def test_a_viewer_follows_an_agents_screen_without_its_input_box(commander, lab):
    release = threading.Event()
    lab.model.scripts["slow"] = [[text("FIRST-HALF\n"), hold(release), text("SECOND-HALF")]]
    agent = commander.launch(task="RUN:slow")
    socket = Terminal(commander.socket("/ws/screens", token=commander.new_token("watcher", "viewer")))

    watch_until(socket, agent, "FIRST-HALF")
    release.set()
    shown = watch_until(socket, agent, "SECOND-HALF")

    assert screen.RULE in agent.screen()
    assert screen.RULE not in shown
    assert "mode on" not in shown


def test_a_shell_is_followed_through_a_restart_and_never_resized(commander):
    shell, unwatched = commander.launch(mode="shell"), commander.launch(mode="shell")
    terminal, socket = shell.terminal(), Terminal(commander.socket("/ws/screens"))
    size = terminal.expect("snapshot")
    watch_until(socket, shell, "")
    unwatched.terminal().type("seq 9\r")
    terminal.type("seq 100; stty size\r")

    shown = watch_until(socket, shell, f"100\n{size['rows']} {size['cols']}")
    assert len(shown.splitlines()) == screen.END_LINES

    shell.stop()
    shell.launch(mode="shell")
    shell.terminal().type("echo again-$((1 + 1))\r")
    watch_until(socket, shell, "again-2")


def test_a_client_gets_one_frame_for_each_watch_and_is_told_of_a_bad_one(commander):
    shell = commander.launch(mode="shell")
    shell.terminal().type("for n in $(seq 600); do echo $n; sleep 0.1; done\r")
    stalled, reader = (Terminal(commander.socket("/ws/screens")) for _ in range(2))
    stalled.send("watch", sessions=[shell.id, 999999])
    stalled.expect("screens")
    for _ in range(3):
        watch_until(reader, shell, "")

    watches = [{"sessions": ids} for ids in ("1", [True], [2**63], [[]], [1] * 101)]
    for fields in [*watches, {"sessions": [], "cols": 80}, {"type": "input", "sessions": []}]:
        stalled.socket.send(json.dumps({"type": "watch"} | fields))
        stalled.expect("error", code="INVALID")
    stalled.socket.send(b"\xff")
    stalled.expect("error", code="INVALID")
    assert stalled.frames == []


@pytest.mark.parametrize(
    ("shown", "end"),
    [
        ("● Done\n\n\n\n✻ Working…\n──────\n❯\u00a0a draft\n──────\n  a hint\n", "● Done\n\n✻ Working…"),
        (f"left{' ' * 80}right\n    indented\n\n\n", "left  right\n    indented"),
        ("\n\n", ""),
    ],
)
def test_a_screens_end_leaves_out_what_only_takes_room(shown, end):
    assert screen.end(shown) == end
