"""A snapshot followed by the rest of the output must look like the whole output."""

import json
import random
import re
from itertools import accumulate

import pytest

from claude_code.program.scripted_model import text, tool
from node.holder.characters import whole_length
from node.holder.screen import Screen
from tests.support.lab import Lab

from . import xterm
from .rig import python

COLS, ROWS = 90, 24
CUTS = 30

POINTS = "".join(f"- point {number} " + "that wraps " * number + "\n" for number in range(14))
ANSWER = f"""# Findings

{POINTS}
| Name | Size |
|---|---|
| one | 1 |

```python
def double(number):
    return number * 2  # twice
```

Some **bold**, *italic* and `code`, a [link](https://example.com/page), 日本語のテキスト, café and 🎉 👩‍💻.
"""


def assert_cuts_are_seamless(whole, cuts, size=(COLS, ROWS)):
    """Compares just after each cut, before a redraw can hide a fault, and again at the end."""
    screen = Screen(*size, reply=lambda data: None)
    cuts = sorted(cuts)
    joiners, pauses, fed = [], [], 0
    for cut in cuts:
        screen.feed(whole[fed:cut])
        fed = cut
        pause = whole_length(whole[: cut + 3])
        pauses.append(pause)
        joiners.append([screen.snapshot() + whole[cut:pause], whole[pause:]])
    steady = [whole[start:end] for start, end in zip([0, *pauses], [*pauses, None], strict=True)]

    expected, *joined = xterm.play([steady, *joiners], *size)

    for cut, wanted, (at_once, at_end) in zip(cuts, expected, joined, strict=False):
        place = f"cut at {cut}, after {whole[max(cut - 40, 0) : cut]!r}"
        assert at_once == wanted, place
        assert at_end == expected[-1], place
    return expected[-1]


@pytest.fixture
def cli_lab():
    lab = Lab()
    yield lab
    lab.close()


@pytest.mark.parametrize("tui", ["fullscreen", "default"])
def test_the_real_cli_can_be_joined_at_any_byte(cli_lab, run, tui):
    edit = tool("Write", file_path=str(cli_lab.project / "notes.py"), content="print('héllo')\n")
    cli_lab.model.scripts["tour"] = [[text("Writing a file."), edit], [text(ANSWER + "\nTHE-END")]]
    options = ["--permission-mode", "acceptEdits", "--settings", json.dumps({"tui": tui})]
    gate = ["/bin/sh", "-c", 'read go && cd "$0" && exec "$@"', str(cli_lab.project)]
    terminal = run([*gate, str(cli_lab.claude), *options], env=cli_lab.cli_env, cols=COLS, rows=ROWS)
    watcher = terminal.watch()
    watcher.input(b"\r")
    terminal.shows("❯\u00a0")

    # The console sends Shift+Enter as ESC CR.
    for keys, echo in [(b"first", "first"), (b"\x1b\r", "first\n"), (b"RUN:tour", "first\n  RUN:tour")]:
        watcher.input(keys)
        terminal.shows(echo)
    assert cli_lab.model.turns() == []
    watcher.input(b"\r")
    terminal.shows("THE-END")
    assert cli_lab.model.turns()[0].prompts == ["first\nRUN:tour"]
    terminal.stop()

    whole = watcher.output
    assert len(watcher.sizes) == 1
    assert (b"\x1b[?1049h" in whole) == (tui == "fullscreen")
    assert "日本語".encode() in whole
    assert_cuts_are_seamless(whole, random.Random(tui).sample(range(len(whole)), CUTS))


def test_every_byte_of_a_tour_of_terminal_features_is_a_safe_cut():
    whole = (
        "\x1b]0;títle\x07shell\r\n\x1b[44m\x1b[K\x1b[0m\r\n\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\"
        "\x1b[?1049h\x1b[?2004h\x1b[?1002h\x1b[?1006h\x1b[?25l\x1b[2;5r\x1b[5H\x1b[1;38;2;1;2;3m語🎉\n"
        "\x1b(0qq\x1b(B\x1b7\x1b[0m\x1b[r\x1b8!\x1b[0m\x1b[?1049lb\x1b7\x1b[r\x1b8ack"
    ).encode()
    last = assert_cuts_are_seamless(whole, range(len(whole)), size=(20, 6))
    assert last["text"][:3] == ["shell", "", "linkback"]


def test_the_mouse_mode_that_was_set_or_reset_last_counts():
    steps = [b"\x1b[?%s" % mode for mode in b"1000h 1002h 1003h 1000h 9h 1003l 1002h 1000l".split()]
    assert_cuts_are_seamless(b"".join(steps), accumulate(map(len, steps)))


def test_an_emoji_can_be_joined_between_its_parts():
    whole = "👩‍💻é👍🏽.".encode()
    assert assert_cuts_are_seamless(whole, range(len(whole)))["cursor"] == [6, 0]


def test_a_cursor_that_waits_to_wrap_is_restored():
    whole = b"x" * (COLS - 1) + b"\x1b[31my\x1b[32m\x1b[1mnext"
    last = assert_cuts_are_seamless(whole, range(COLS - 2, len(whole)))
    assert last["text"][1] == "next"


def test_a_box_redrawn_500_times_is_one_box_after_reconnecting(run):
    source = r"""
hear()
say(b"conversation\r\n\x1b[?2004h\n\n")
for count in range(1, 501):
    say(b"\x1b[2A\r\x1b[J+-----+\r\n| %3d |\r\n+-----+" % count)
say(b" done")
hear()
"""
    terminal = run(python(source), cols=COLS, rows=ROWS)
    steady = terminal.watch()
    steady.input(b".")
    steady.sees(b"done")
    late = terminal.watch()
    late.sees(b"done")

    [expected], [seen] = xterm.play([[steady.output], [late.output]], COLS, ROWS)

    assert seen == expected
    assert [line for line in seen["text"] if "|" in line] == ["| 500 |"]
    assert seen["modes"]["bracketedPasteMode"]


def test_a_snapshot_holds_the_last_2000_lines_of_scrollback():
    screen = Screen(COLS, ROWS, reply=lambda data: None)
    screen.feed(b"\r\n".join(b"%d" % number for number in range(9000)))
    [[seen]] = xterm.play([[screen.snapshot()]], COLS, ROWS)
    assert seen["text"] == [str(number) for number in range(9000 - 2000 - ROWS, 9000)]


@pytest.mark.parametrize("cols", [20, 120, 500])
def test_scrollback_is_kept_at_any_width_and_through_resizes(cols):
    screen = Screen(cols, 5, reply=lambda data: None)
    screen.feed(b"\r\n".join(b"\x1b[38;5;%dm<%d>" % (number % 16, number) for number in range(9000)))
    screen.resize(500, 5)
    screen.resize(20, 5)
    assert re.findall(rb"<(\d+)>", screen.snapshot()) == [b"%d" % number for number in range(6995, 9000)]


def test_a_snapshot_replaces_whatever_the_viewer_had():
    screen = Screen(COLS, ROWS, reply=lambda data: None)
    screen.feed(b"fresh")
    clutter = b"old\r\n" * 50 + b"\x1b[?1049h\x1b[?25l\x1b[?1003h\x1b[41m\x1b]8;;half"
    [expected], [_, seen] = xterm.play([[b"fresh"], [clutter, screen.snapshot()]], COLS, ROWS)
    assert seen == expected
