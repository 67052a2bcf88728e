import json
import os
import random
import shutil
import time
from collections import Counter

import pytest

from claude_code.telemetry import spool
from claude_code.telemetry.events import Batch, SideRequest
from core.models import Conversation
from tests.support.billing import SONNET, Folder, append, lines, new_id, reply
from transcripts.models import TranscriptFile
from transcripts.scanning import scanner, statistics
from usage import reports, side_requests
from usage.models import LedgerEntry, Slice


def by_name(groups, field="output"):
    return {group["name"]: group[field] for group in groups}


def test_a_later_line_raises_a_response_and_its_first_line_sets_the_day(folder, stats):
    path = folder.write(reply("msg_a", at="2026-03-01T23:59:59Z", input_tokens=7, output_tokens=2))
    assert stats()["totals"]["output"] == 2

    append(path, lines(reply("msg_a", at="2026-03-02T00:00:05Z", input_tokens=7, output_tokens=900)))
    report = stats()
    assert by_name(report["byDay"]) == {"2026-03-01": 900}
    assert (report["totals"]["input"], report["totals"]["requests"]) == (7, 1)


def test_a_gateways_reused_id_is_told_apart_by_request_or_prompt(folder, stats):
    folder.write(
        reply("chat", input_tokens=1, output_tokens=10),
        reply("chat", input_tokens=1, output_tokens=20),
        reply("chat", input_tokens=2, output_tokens=300),
        reply("chat", input_tokens=2, output_tokens=4000, record={"requestId": "other"}),
        reply("", output_tokens=50_000, record={"uuid": "one"}),
        reply("", output_tokens=50_000, record={"uuid": "two"}),
    )
    assert stats()["totals"]["output"] == 104_320


def test_advisors_are_added_and_repeats_and_synthetic_lines_are_not(folder, stats):
    steps = [
        {"type": "message", "output_tokens": 30},
        {"type": "advisor_message", "model": "claude-opus-5", "output_tokens": 400},
    ]
    child = reply(output_tokens=6)
    parent = new_id()
    folder.write(
        reply(output_tokens=30, iterations=steps),
        reply(model="<synthetic>", output_tokens=99),
        {"type": "progress", "data": {"message": child}},
        {"type": "user", "toolUseResult": {"usage": {"output_tokens": 6}}},
        name=parent,
    )
    folder.write(child, name=f"{parent}/subagents/agent-a1")
    report = stats()
    assert by_name(report["byModel"]) == {SONNET: 36, "claude-opus-5": 400}
    assert report["subagents"]["output"] == 6
    assert reports.of_conversations([parent]).totals.output == 436


@pytest.mark.parametrize("fork_is_read_first", [False, True])
def test_a_fork_pays_only_for_its_own_turns(folder, stats, fork_is_read_first):
    parent, fork = new_id(), new_id()
    shared = reply(output_tokens=100)
    copy = {**shared, "sessionId": fork, "requestSessionId": parent}
    files = [(parent, [shared]), (fork, [copy, reply(output_tokens=3)])]
    for name, records in reversed(files) if fork_is_read_first else files:
        folder.write(*records, name=name)
        stats()
    assert [reports.of_conversations([name]).totals.output for name in (parent, fork)] == [100, 3]


def test_a_moved_transcript_stays_on_the_account_that_paid(folder, stats, tmp_path):
    other, name = Folder(tmp_path / "other"), new_id()
    here, there = folder.write(reply(output_tokens=1), name=name), other.path(name)
    stats()
    there.parent.mkdir(parents=True)
    shutil.move(here, there)
    append(there, lines(reply(output_tokens=20)))
    stats()
    shutil.move(there, here)
    append(here, lines(reply(output_tokens=300)))

    assert by_name(stats()["byAccount"]) == {"Default": 301, "other": 20}
    assert stats(account=other.account.pk)["totals"]["output"] == 20
    other.account.delete()
    here.unlink()
    assert stats()["totals"]["output"] == 321


def test_accounts_that_share_a_folder_pay_for_what_they_launched(folder, stats, tmp_path):
    other, name = Folder(tmp_path / "other"), new_id()
    folder.write(reply(output_tokens=1))
    other.root.symlink_to(folder.root)
    Conversation.objects.create(pk=name, account=other.account, session_id=1)
    folder.write(reply(output_tokens=20), name=name)
    assert by_name(stats()["byAccount"]) == {"Default": 1, "other": 20}


def test_odd_values_cost_at_most_their_own_line(folder, stats):
    folder.write(
        reply(output_tokens=1, input_tokens="many", cache_creation=[], iterations={"a": 1}),
        reply("msg_\0" + "x" * 9000, model="odd\0\ud83d", output_tokens=20),
        reply(output_tokens=10**30),
        reply(at="0001-01-01T00:00:00+14:00"),
        reply(at="yesterday"),
        {"type": "assistant", "message": "text"},
        reply(output_tokens=300, input_tokens=-5),
    )
    totals = stats()["totals"]
    assert (totals["input"], totals["output"]) == (0, 321)
    assert {found.kind: found.count for found in statistics.problems().kinds}.items() >= {
        ("bad_count", 1),
        ("bad_line", 3),
    }


def test_a_long_line_that_only_mentions_a_user_record_is_counted(folder, stats):
    said = {"role": "user", "content": "x" * 9000}
    records = [
        {"message": said, "type": "user"},
        {"data": {"type": "hook_progress"}, "type": "progress"},
        {"note": '{"role":"user"', **reply("msg_1"), "later": said},
        {"data": {"type": "agent_progress", "prompt": said, "message": reply("msg_2")}, "type": "progress"},
    ]
    folder.write(*(json.dumps(record, separators=(",", ":")).encode() for record in records))
    assert stats()["totals"]["requests"] == 2


def made_up_files(chance):
    """Responses whose lines grow, repeat across files and sit among rubbish; and their true output by day."""
    files = {name: [] for name in (new_id(), new_id(), "agent-a1", "notes")}
    truth = Counter()
    for number in range(25):
        day, output = f"2026-03-0{chance.randint(1, 3)}", chance.randint(2, 500)
        truth[day] += output
        name = chance.choice([f"msg_{number}", "gateway"])
        seen = [(f"{day}T23:59:00Z", 1), *[("2026-03-04T00:00:00Z", output)] * chance.randint(1, 3)]
        for at, so_far in seen:
            line = reply(name, at=at, input_tokens=number + 1, output_tokens=so_far)
            rubbish = chance.choice(
                [b"", b"{", b"\0\0", '{"type":"user","x":"日本\u2028"}'.encode(), b"[1]\r"]
            )
            chance.choice(list(files.values())).extend([line, rubbish])
    return {name: lines(*records) for name, records in files.items()}, truth


@pytest.mark.parametrize("seed", range(6))
def test_any_split_into_appends_in_any_order_equals_one_full_scan(folder, stats, admin, monkeypatch, seed):
    chance = random.Random(seed)
    files, truth = made_up_files(chance)
    left = dict(files)
    with monkeypatch.context() as patch:
        patch.setattr("claude_code.transcript.lines.CHUNK_BYTES", chance.choice([64, 700, 5000]))
        while left:
            name = chance.choice(list(left))
            before_line_break = max(left[name].find(b"}\n", 300) + 1, 1)
            cut = chance.choice([chance.randint(1, 2500), before_line_break])
            append(folder.path(name), left[name][:cut])
            left[name] = left[name][cut:]
            if not left[name]:
                del left[name]
            if chance.random() < 0.6:
                scanner.scan(first_only=True)
        piecemeal = stats(), admin.get("/api/transcripts/stats").json()

    for model in (LedgerEntry, Slice, TranscriptFile):
        model.objects.all().delete()
    assert (stats(), admin.get("/api/transcripts/stats").json()) == piecemeal
    assert by_name(piecemeal[0]["byDay"]) == truth


def test_the_older_of_two_copies_is_credited_on_a_first_scan(folder, stats, tmp_path):
    name, line = new_id(), reply(output_tokens=8)
    os.utime(Folder(tmp_path / "other").write(line, name=name), (1000, 1000))
    folder.write(line, name=name)
    assert by_name(stats()["byAccount"]) == {"other": 8}


@pytest.mark.parametrize("order", [1, -1])
def test_a_response_that_falls_back_to_another_model_counts_as_its_last_line(folder, stats, order):
    abandoned = reply("msg_1", model="claude-opus-5", input_tokens=9000, output_tokens=2)
    for line in [abandoned, reply("msg_1", input_tokens=8000, output_tokens=310)][::order]:
        folder.write(line, name="one")
        report = stats()
    assert [(group["key"], group["output"]) for group in report["byModel"]] == [("claude-sonnet-5", 310)]


def test_an_event_about_a_response_that_a_transcript_has_too_counts_once(folder, stats):
    name, now = new_id(), time.time()
    cut_short = [
        SideRequest(
            f"{size}",
            name,
            now,
            "repl_main_thread",
            "claude-sonnet-5",
            (size, 3, 0, 0, 0),
            0,
            may_be_recorded=True,
        )
        for size in (700, 50)
    ]
    line = spool.Line(folder.account.pk, batch=Batch(0, 1, now, now, [name], cut_short, []))
    spool.append(spool.path_of(side_requests.spools(), new_id()), line)
    assert stats()["totals"]["input"] == 750
    folder.write(reply(input_tokens=700, output_tokens=1), name=name)
    assert (stats()["totals"]["input"], stats()["side"]["input"]) == (750, 50)
