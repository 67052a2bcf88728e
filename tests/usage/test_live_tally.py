"""The count that a cap goes by: the ledger's, and what the transcripts have beyond it."""

import os
import random

import pytest

from claude_code.hooks.pausing import Checkpoint
from tests.support.billing import append, lines, new_id, reply
from tests.support.reads import counted_reads
from transcripts.scanning import scanner
from usage import live, reports
from usage.live import LiveTally

MEGABYTE = {"type": "progress", "data": {"output": "x" * 1_000_000}}


def tally_of(folder, conversation_id):
    tally = LiveTally(new_id(), str(folder.root))
    tally.conversation_ids.add(conversation_id)
    return tally


def test_it_starts_near_the_ledgers_cursor_and_then_reads_only_what_is_new(folder):
    path = folder.write(*[record for _ in range(30) for record in (reply(), MEGABYTE)])
    agent = append(path.with_suffix("") / "subagents/agent-a1.jsonl", lines(MEGABYTE, MEGABYTE, reply()))
    os.utime(agent, (1, 1))
    scanner.scan(first_only=True)
    append(path, lines(reply()))
    tally = tally_of(folder, path.stem)

    with counted_reads() as first:
        tally.read()
    assert (tally.spend().responses, first.bytes < live.LOOK_BACK_BYTES + 500_000) == (32, True)

    moved = folder.root / "projects/-srv--worktree"
    path.parent.rename(moved)
    append(moved / path.name, lines(reply()))
    with counted_reads() as later:
        tally.reconcile()
    assert (tally.spend().responses, later.bytes < 100_000) == (33, True)


@pytest.mark.parametrize("seed", range(5))
def test_it_ends_equal_to_the_ledger_whenever_the_scans_come(folder, monkeypatch, seed):
    monkeypatch.setattr(live, "LOOK_BACK_BYTES", 100)
    dice, path = random.Random(seed), folder.write(reply())
    files = [path, *(path.with_suffix("") / f"subagents/agent-a{number}.jsonl" for number in range(4))]
    tally, written = tally_of(folder, path.stem), 1
    for _ in range(25):
        file, message_id = dice.choice(files), f"msg_{new_id()}"
        written += 1
        for output in (1, 1000):  # a response's later line has the fuller count
            append(file, lines(reply(message_id, output_tokens=output)))
            if dice.random() < 0.4:
                scanner.scan(first_only=True)
        if dice.random() < 0.2:
            tally = tally_of(folder, path.stem)
        tally.read()
        assert tally.spend().responses == written
    scanner.scan(first_only=True)
    assert tally.spend().usd == reports.of_conversations([path.stem]).totals.cost_usd


def test_a_hook_finds_its_response_after_the_ledger_has_read_it(folder):
    calling = reply()
    calling["message"]["content"] = [{"type": "tool_use", "id": "toolu_1", "name": "Bash"}]
    path = folder.write(*[MEGABYTE] * 6, calling, MEGABYTE)
    scanner.scan(first_only=True)
    tally = tally_of(folder, path.stem)
    tally.read()
    assert tally.landmarks.claim(Checkpoint.parse({"tool_calls": [{"tool_use_id": "toolu_1"}]}))


def test_a_file_that_was_rewritten_since_the_scan_is_read_from_its_start(folder, monkeypatch):
    monkeypatch.setattr(live, "LOOK_BACK_BYTES", 0)
    path = folder.write(reply(), reply())
    scanner.scan(first_only=True)
    path.write_bytes(lines(reply(), reply(), reply()))
    tally = tally_of(folder, path.stem)
    tally.read()
    assert tally.spend().responses == 5


def test_a_hook_names_a_conversation_and_never_a_file_to_read(folder, tmp_path):
    outside = append(tmp_path / f"elsewhere/{new_id()}.jsonl", lines(reply()))
    tally = tally_of(folder, Checkpoint.parse({"transcript_path": str(outside)}).conversation_id)
    tally.read()
    assert (tally.conversation_ids, tally.spend().responses) == ({outside.stem}, 0)
