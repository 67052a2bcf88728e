import random

from node.holder.protocol import MAX_OUTPUT, WINDOW
from tests.support.waiting import wait_for

from .rig import python

FLOOD = r"""
say(b"ready")
hear()
say(b"".join(b"%07d \xe8\xaa\x9e\r\n" % number for number in range(LINES)) + b"finished")
hear()
"""


def flood(run, lines):
    terminal = run(python(FLOOD.replace("LINES", str(lines))))
    terminal.shows("ready")
    return terminal, "".join(f"{number:07} 語\r\n" for number in range(lines)).encode() + b"finished"


def test_a_character_split_across_two_reads_arrives_whole(run):
    terminal = run(python(r'say(b"ready"); hear(); say(b"<\xe8\xaa"); hear(); say(b"\x9e>"); hear()'))
    terminal.shows("ready")
    early = terminal.watch()
    early.input(b".")
    early.sees(b"<")
    between = terminal.watch()
    early.input(b".")
    for watcher in early, between:
        watcher.sees(b">")
        assert watcher.frames[-1].decode() == "語>"
    terminal.shows("<語>")


def test_a_stalled_viewer_costs_others_nothing_and_later_gets_a_snapshot(run):
    terminal, expected = flood(run, 30_000)
    stalled, live = terminal.watch(acking=False), terminal.watch()
    live.input(b".")

    live.sees(b"finished")
    assert live.output.endswith(expected)
    assert len(live.sizes) == 1
    assert all(len(data.decode().encode()) <= MAX_OUTPUT for data in live.frames)
    assert stalled.received <= WINDOW

    stalled.catch_up()
    stalled.sees(b"finished")
    assert len(stalled.sizes) == 2


def test_a_silent_viewer_that_missed_nothing_gets_no_snapshot(run):
    terminal = run(
        python(f'say(b"ready"); hear(); say(b"x" * {WINDOW - 4000}); hear(); say(b"y" * 4000); hear()')
    )
    terminal.shows("ready")
    silent = terminal.watch(acking=False)
    silent.input(b".")
    silent.sees(b"x" * (WINDOW - 4000))
    silent.input(b".")
    terminal.shows("y")
    assert silent.received <= WINDOW

    silent.catch_up()

    silent.sees(b"y" * 4000)
    assert len(silent.sizes) == 1


def test_a_stalled_viewer_still_gets_the_last_screen(run):
    terminal, _ = flood(run, 30_000)
    stalled = terminal.watch(acking=False)
    stalled.input(b"..")
    wait_for(lambda: stalled.closed, "the end of the stream")
    assert b"finished" in stalled.output


def test_binary_output_does_not_end_the_session(run, folder):
    (folder / "noise").write_bytes(random.Random(5).randbytes(200_000))
    terminal = run(r"stty raw -echo; cat ~/noise; printf 'survived' >~/done; sleep 1000")
    for cols, rows in (20, 5), (200, 50):
        terminal.watch().resize(cols, rows, claim=True)
    wait_for((folder / "done").exists, "the noise to end")
    assert terminal.watch().sizes == [(200, 50)]
    terminal.stop()
    assert terminal.ending().stopped
