"""Status files and transcripts are the CLI's internals, so they are read tolerantly."""

import itertools
import json
import os
import random
import time
import uuid
from pathlib import Path

import pytest

from claude_code.transcript import lines
from node.accounts import status_files
from node.observing.transcript import TranscriptFollower
from tests.support.records import START, as_lines, failed, replied, rested, typed

CONVERSATION = str(uuid.UUID(int=1))
OWN_START = Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19]
STATUS = {"status": "busy", "sessionId": CONVERSATION, "updatedAt": 5000, "procStart": OWN_START}


BROKEN = {"empty": "", "list": "[]", "torn": '{"status":'} | {
    name: json.dumps(STATUS | {name: [{}]}) for name in STATUS
}


@pytest.mark.parametrize("content", BROKEN.values(), ids=BROKEN)
def test_a_broken_file_or_that_of_an_earlier_process_is_no_status(tmp_path, content):
    path = tmp_path / f"sessions/{os.getpid()}.json"
    path.parent.mkdir()
    path.write_text(content)
    assert status_files.read(tmp_path, os.getpid()) is None

    path.write_text(json.dumps(STATUS))
    assert status_files.read(tmp_path, os.getpid()).activity == "working"


def following(folder, *, since=0, read_until=None):
    path = folder / f"projects/shop/{CONVERSATION}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    follower = TranscriptFollower(folder)
    follower.switch_to(CONVERSATION, since=since, read_until=read_until)
    return follower, path


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def told(follower):
    follower.read()
    follower.close_turn()
    return [(*turn.prompts, turn.outcome) for turn in follower.ended]


def test_a_transcript_cut_at_any_bytes_and_restarted_at_any_turn_reads_like_the_whole(tmp_path):
    records = [typed("één"), replied("A."), rested(), typed("二"), failed("No."), typed("3"), replied("B.")]
    data = b'{"message": \xff\n' + as_lines(records)
    whole = [("één", "done"), ("二", "failed"), ("3", "done")]
    chance = random.Random(4)
    for number in range(60):
        follower, path = following(tmp_path / str(number))
        cuts = [0, *sorted(chance.sample(range(len(data)), 4)), len(data)]
        for start, end in itertools.pairwise(cuts):
            append(path, data[start:end])
            follower.read()
        assert (told(follower), follower.model) == (whole, "claude-a")

        stored = chance.randrange(3)
        restarted, _ = following(tmp_path / str(number), read_until=follower.ended[stored].end_offset)
        assert told(restarted) == whole[stored + 1 :]


def test_a_resumed_conversation_is_read_from_near_its_end(tmp_path, monkeypatch):
    follower, path = following(tmp_path, since=START + 100)
    append(path, as_lines([typed("Old."), replied("x" * 10_000)] * 1000))
    append(path, as_lines([typed("New.", at=101), replied("So.", at=102)]))
    starts, read_chunks = [], lines.read_chunks

    def noting_the_start(file, offset, **options):
        starts.append(offset)
        return read_chunks(file, offset, **options)

    monkeypatch.setattr(lines, "read_chunks", noting_the_start)

    assert told(follower) == [("New.", "done")]
    assert min(starts) > 0.9 * path.stat().st_size


def test_a_transcript_that_moves_is_followed(tmp_path):
    follower, path = following(tmp_path)
    append(path, as_lines([typed("Move."), replied("Going.", stop="tool_use")]))
    follower.read()
    path = path.parent.rename(tmp_path / "projects/worktree") / path.name
    append(path, as_lines([replied("There.")]))

    assert told(follower) == [("Move.", "done")]


def test_the_first_turn_is_found_after_the_clock_is_set_back(tmp_path, monkeypatch):
    follower, path = following(tmp_path, since=START)
    append(path, as_lines([typed("Old.", at=-60), replied("So.", at=-59)]))
    follower.read()
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() - 3600)
    append(path, as_lines([typed("New.", at=-3500), replied("So.", at=-3499)]))

    assert told(follower) == [("New.", "done")]
