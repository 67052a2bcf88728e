"""The readers behind caps and `attach`, on made-up bytes."""

import itertools
import json
import random

import pytest

from automation.client import arguments, streams
from claude_code.hooks import pausing
from claude_code.transcript.records import Chunk


def replied(words, stop="end_turn", response="msg_1", **more):
    message = {"id": response, "stop_reason": stop, "content": [{"type": "text", "text": words}]}
    return {"type": "assistant", "message": message, **more}


def test_a_stop_waits_for_its_own_answer_even_if_that_repeats_the_last():
    landmarks = pausing.Landmarks()
    stop = pausing.Checkpoint.parse({"hook_event_name": "Stop", "transcript_path": "/c/one.jsonl"})
    for moment in ("10:00", "10:01"):
        assert not landmarks.claim(stop)
        landmarks.note("agent-1.jsonl", Chunk(json.dumps(replied("Same.", timestamp=moment)).encode()))
        assert not landmarks.claim(stop)
        landmarks.note("one.jsonl", Chunk(json.dumps(replied("Same.", timestamp=moment)).encode()))
        assert landmarks.claim(stop)


def test_queries_are_removed_and_all_else_stays_wherever_the_output_is_cut():
    queries = [
        b"\x1b[c",
        b"\x1b[>0q",
        b"\x1b[6n",
        b"\x1b[?u",
        b"\x1b[?2026$p",
        b"\x1b]11;?\x07",
        b"\x1b]52;c;?\x1b\\",
    ]
    others = [
        "é?".encode(),
        b"\x1b[1;31m",
        b"\x1b[2 q",
        b"\x1b[>5u",
        b"\x1bc",
        b"\x1b]0;Why?\x07",
        b"\x1b]8;;\x1b\\",
    ]
    chance = random.Random(2)
    for _ in range(300):
        pieces = chance.choices(queries + others, k=12)
        data, output = b"".join(pieces), streams.QueryFilter()
        cuts = [0, *sorted(chance.sample(range(len(data)), 8)), len(data)]
        shown = b"".join(output.feed(data[start:end]) for start, end in itertools.pairwise(cuts))
        assert shown == b"".join(piece for piece in pieces if piece in others)


def test_the_detach_key_is_known_from_every_keyboard():
    assert all(map(streams.detach_pattern("]").search, [b"\x1d", b"\x1b[93;5u", b"\x1b[27;5;93~"]))
    assert not streams.detach_pattern("]").search(b"]\x1b[93;2u")


@pytest.mark.parametrize(
    ("words", "task"),
    [
        (["dev", "--wait", "--project", "x", "Do it."], "Do it."),
        (["--wait", "dev", "Do it."], "Do it."),
        (["dev", "--wait", "--", "--help"], "--help"),
        (["dev", "--wait", "- a list\n- of things"], "- a list\n- of things"),
        (["dev", "--wait"], None),
    ],
)
def test_the_task_may_come_anywhere_on_the_command_line(words, task):
    options = arguments.run(words)
    assert (options.persona, options.task, options.wait) == ("dev", task, True)
