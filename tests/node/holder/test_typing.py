import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from node.holder.protocol import MAX_INPUT
from node.holder.screen import Screen

from .rig import python

SHOW_INPUT = 'say(b"ready "); say(repr(hear()).encode()); hear()'


def test_a_key_is_typed_once_however_many_callers_race(run):
    terminal = run(python(SHOW_INPUT))
    terminal.shows("ready")
    assert not terminal.has_typed("prompt")

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda _: terminal.type_once("prompt", b"hello"), range(8)))

    assert sorted(outcomes) == ["duplicate"] * 7 + ["typed"]
    assert terminal.has_typed("prompt")
    terminal.type_once("end", b".")
    terminal.shows("b'hello.'")


def test_a_person_typing_holds_a_prompt_back_but_focus_and_mouse_do_not(run):
    terminal = run(python('say(b"ready"); hear(); say(b" one"); hear(); say(b" two"); hear()'))
    terminal.shows("ready")
    watcher = terminal.watch()
    watcher.input(b"\x1b[I\x1b[<35;10;5M\x1b[O")
    watcher.resize(70, 20)
    watcher.sees_size((70, 20))
    assert terminal.type_once("first", b".", quiet_s=60) == "typed"

    watcher.input(b".")
    terminal.shows("two")

    assert terminal.type_once("second", b"x", quiet_s=60) == "busy"
    assert not terminal.has_typed("second")


def test_a_long_paste_arrives_whole(run):
    source = """
import hashlib
say(b"ready ")
say(hashlib.md5(sys.stdin.buffer.read(300_000)).hexdigest().encode())
hear()
"""
    paste = "語ab\r".encode() * 50_000
    terminal = run(python(source))
    terminal.shows("ready")
    assert terminal.type_once("paste", paste) == "typed"
    terminal.shows(hashlib.md5(paste).hexdigest())


def test_a_program_that_reads_nothing_does_not_block_the_holder(run):
    terminal = run(python('import signal; say(b"ready"); signal.pause()'))
    terminal.shows("ready")
    outcomes = [terminal.type_once(key, b"x" * MAX_INPUT) for key in "abc"]
    assert outcomes == ["typed", "typed", "busy"]
    with pytest.raises(ValueError, match=str(MAX_INPUT)):
        terminal.type_once("d", b"x" * (MAX_INPUT + 1))
    terminal.stop()
    assert terminal.ending().stopped


def test_queries_are_answered_once_and_reconnecting_types_nothing(run):
    source = r"""
say(b"\x1b[3;7H\x1b[6n\x1b[?u\x1b[5n")
say(repr(hear(b"0n")).encode())
say(b" then " + repr(hear()).encode())
hear()
"""
    terminal = run(python(source))
    terminal.shows(r"b'\x1b[3;7R\x1b[0n'")
    for _ in range(3):
        watcher = terminal.watch()
        assert not re.search(rb"\x1b\[[?>]?\d*[cnu]", watcher.output)
        watcher.close()
    terminal.type_once("end", b".")
    terminal.shows("then b'.'")


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        (b"\x1b[c", rb"\x1b\[\?[\d;]+c"),
        (b"\x1b[>c", rb"\x1b\[>[\d;]+c"),
        (b"\x1b[6n", rb"\x1b\[1;1R"),
        (b"\x1b[4$p", rb"\x1b\[4;2\$y"),
        (b"\x1b[?2026$p", rb"\x1b\[\?2026;2\$y"),
        (b"\x1bP$qm\x1b\\", rb"\x1bP1\$r0m\x1b\\"),
        (b"\x1b]4;1;?\x07", rb"\x1b\]4;1;rgb:[\da-f/]+\x07"),
        (b"\x1b]10;?\x07", rb"\x1b\]10;rgb:[\da-f/]+\x07"),
        (b"\x1b]11;?\x07", rb"\x1b\]11;rgb:[0/]+\x07"),
        (b"\x1b]12;?\x07", rb"\x1b\]12;rgb:[\da-f/]+\x07"),
        (b"\x1b[?u", b""),
        (b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\", b""),
        (b"\x1b]52;c;?\x07", b""),
        (b"\x1b]0;rm -r\x07\x1b[21t", b""),
    ],
)
def test_the_holder_answers_what_viewers_mute_and_offers_nothing_they_lack(query, answer):
    replies = []
    Screen(80, 24, reply=replies.append).feed(query)
    assert re.fullmatch(answer, b"".join(replies))


def test_bright_text_tells_a_placeholder_from_a_draft(run):
    line = "❯\u00a0\x1b[2mTry 語\x1b[0m|\r\n❯\u00a0\x1b[2mhint\x1b[0m\r\n❯\u00a0draft"
    terminal = run(python(f"say({line.encode()!r}); hear()"), cols=40, rows=5)
    terminal.shows("draft")
    screen = terminal.screen()
    assert screen.text.split("\n") == ["❯\u00a0Try 語|", "❯\u00a0hint", "❯\u00a0draft", "", ""]
    assert screen.bright.split("\n") == ["❯\u00a0      |", "❯\u00a0", "❯\u00a0draft", "", ""]
