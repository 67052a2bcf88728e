import json
import os
from types import SimpleNamespace

import pytest

from claude_code.transcript import layout
from core import options
from tests.support.billing import append, lines
from transcripts.models import ScanCursor, TranscriptFile
from transcripts.scanning import catalogue, extracting, lock, progress, readers, scanner, statistics, survey


def numbered(*numbers):
    return lines(*({"n": number} for number in numbers))


def problems():
    return {problem.kind: problem.count for problem in statistics.problems().kinds}


def test_a_torn_line_waits_and_a_grown_file_is_read_from_its_cursor(folder, recorder):
    extractor, path = recorder(), append(folder.path(), numbered(1) + b'{"n"')
    scanner.scan()
    assert (extractor.of(path), problems()) == ([1], {"torn_line": 1})
    append(path, b":2}")
    scanner.scan()
    append(path, b"\r\n" + numbered(3))
    scanner.scan()
    assert (extractor.of(path), problems()) == ([1, 2, 3], {})
    assert json.loads(ScanCursor.objects.get().memo) == {"seen": 3}


@pytest.mark.parametrize(
    "numbers", [[], [7], [7, 8], [1, 8, 9]], ids=["emptied", "shrunk", "same size", "grown"]
)
def test_a_rewritten_file_is_read_afresh(folder, recorder, numbers):
    extractor, path = recorder(), append(folder.path(), numbered(1, 2))
    os.utime(path, (1000, 1000))
    scanner.scan()
    path.write_bytes(numbered(*numbers))
    scanner.scan()
    assert extractor.of(path) == numbers


def test_a_file_swapped_for_one_that_differs_only_in_the_middle_is_read_afresh(folder, recorder):
    extractor, padding = recorder(), [0] * 500
    path = append(folder.path(), numbered(*padding, 1, *padding))
    scanner.scan()
    append(path.with_suffix(".new"), numbered(*padding, 2, *padding, 3)).replace(path)
    scanner.scan()
    assert [number for number in extractor.of(path) if number] == [2, 3]


def test_extractors_share_one_read_and_keep_their_own_cursors(folder, recorder, monkeypatch):
    reads, read = [], extracting.read

    def noted_read(source, stored, max_line_bytes):
        reads.append(sorted(stored))
        return read(source, stored, max_line_bytes)

    monkeypatch.setattr(extracting, "read", noted_read)
    first, second, third = recorder("a"), recorder("b", 10), recorder("c", 20)
    path = append(folder.path(), numbered(1))
    scanner.scan()
    third.version = 2
    append(path, numbered(2))
    scanner.scan(first_only=True)
    scanner.scan()
    scanner.scan()
    assert reads == [["a", "b", "c"], ["a"], ["b", "c"]]
    assert first.of(path) == second.of(path) == third.of(path) == [1, 2]


@pytest.mark.parametrize(("is_alone", "stages"), [(False, ["usage", "index"]), (True, ["index"])])
def test_a_backlog_shows_progress_and_is_read_for_usage_first_if_anyone_could_ask(
    folder, recorder, monkeypatch, is_alone, stages
):
    monkeypatch.setattr(scanner, "is_served", lambda: not is_alone)
    monkeypatch.setattr(scanner, "LARGE_BACKLOG_BYTES", 1)
    monkeypatch.setattr(progress, "SHOWN_FROM_BYTES", 1)
    later, first = recorder("later", 10), recorder("first")
    paths = [append(folder.path(), numbered(number)) for number in range(3)]
    seen = []
    scanner.scan(watcher=lambda now: seen.append((now.stage, now.files_total)))
    assert first.journal == ["first"] * 3 + ["later"] * 3
    assert [later.of(path) for path in paths] == [first.of(path) for path in paths] == [[0], [1], [2]]
    assert list(dict.fromkeys(seen)) == [*((stage, 3) for stage in stages), ("", 0)]
    assert not progress.current().running


def test_a_live_turn_does_not_wait_for_another_extractors_backlog(folder, recorder, monkeypatch):
    first, path = recorder("first"), append(folder.path(), numbered(*range(100)))
    scanner.scan()
    monkeypatch.setattr(scanner, "ROUND_S", 0)
    monkeypatch.setattr(scanner, "READING_PER_PLANNING", 0)
    monkeypatch.setattr("claude_code.transcript.lines.CHUNK_BYTES", 64)
    later, indexer = recorder("later", 10), scanner.Scanner(watcher=lambda _: None)
    assert not indexer.round()
    append(path, numbered(100))
    assert not indexer.round()
    assert (len(first.of(path)), len(later.of(path)) < 50) == (101, True)
    while not indexer.round():
        pass
    assert later.of(path) == list(range(101))


def test_slow_planning_leaves_time_to_read_and_a_long_plan_takes_several_rounds(
    folder, recorder, monkeypatch
):
    extractor, clock = recorder(), SimpleNamespace(now=0)
    for number in range(30):
        append(folder.path(), numbered(number))

    def slowly_wanted():
        clock.now += 60
        return lambda source: True

    monkeypatch.setattr(extractor, "wanted", slowly_wanted)
    monkeypatch.setattr(scanner, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(scanner, "FILES_A_ROUND", 20)
    indexer = scanner.Scanner(watcher=lambda _: None)
    assert (indexer.round(), len(extractor.kept)) == (False, 20)
    assert (indexer.round(), len(extractor.kept)) == (True, 30)


def test_between_walks_new_recent_and_open_conversations_are_still_seen(folder, recorder, monkeypatch):
    monkeypatch.setattr(survey, "WALK_GAP", 10**9)
    extractor, indexer = recorder(), scanner.Scanner(watcher=lambda _: None)
    recent, resumed = append(folder.path(), numbered(1)), append(folder.path(), numbered(1))
    os.utime(resumed, (1000, 1000))
    indexer.round()
    append(folder.root / "sessions/7.json", lines({"sessionId": resumed.stem}))
    child = folder.path(f"{recent.stem}/subagents/agent-a1")
    child.parent.mkdir(parents=True)
    indexer.round()
    for path in (recent, resumed, child):
        append(path, numbered(2))
    indexer.round()
    assert [extractor.of(path) for path in (recent, resumed, child)] == [[1, 2], [1, 2], [2]]
    new = append(folder.root / "projects/-new/new.jsonl", numbered(3))
    indexer.round()
    assert extractor.of(new) == [3]


def test_a_scanner_notices_what_another_owner_of_the_lock_did(folder, recorder):
    extractor, indexer = recorder(), scanner.Scanner(watcher=lambda _: None)
    path = append(folder.path(), numbered(1))
    indexer.round()
    append(path, numbered(2))
    scanner.scan()
    indexer.round()
    assert extractor.of(path) == [1, 2]
    with lock.exclusive():
        TranscriptFile.objects.all().delete()
        extractor.kept.clear()
    indexer.round()
    assert extractor.of(path) == [1, 2]


def test_bad_lines_are_counted_once_and_stop_nothing(folder, recorder):
    extractor = recorder()
    recorder("second", 10)
    options.change(actor="test", key="artifact_scan_max_line_bytes", value=1 << 20)
    path = folder.write(
        b'\xef\xbb\xbf{"n":1}',
        *(b"not json", b"\0\0\0", b"[]", b"[" * 100_000, b"", b" \r"),
        b'{"n":2,"text":"\\ud83d"}',
        b'{"n":3,"text":"\xff"}',
        {"n": "too long", "text": "x" * (1 << 20)},
        {"n": 4, "text": "x" * 900_000},
    )
    scanner.scan()
    assert extractor.of(path) == [1, 2, 3, 4]
    assert problems() == {"bad_line": 4, "bad_text": 2, "long_line": 1}


def test_a_file_that_fails_is_reported_and_tried_again(folder, recorder, monkeypatch):
    extractor = recorder()
    unparsable, unstorable = folder.write({"no": "n"}), folder.write({"n": "poison"})
    locked, good = folder.write({"n": 1, "cwd": "/locked"}), folder.write({"n": 2})
    os.mkfifo(folder.path("pipe"))
    (folder.path().parent / "loop").symlink_to(folder.root)

    def refusing(path, *rest, **options):
        if path == str(locked):
            raise PermissionError(13, "Permission denied")
        return open(path, *rest, **options)

    monkeypatch.setattr(catalogue, "RETRY_S", 0)
    indexer = scanner.Scanner(watcher=lambda _: None)
    with monkeypatch.context() as patch:
        for module in (extracting, layout):
            patch.setattr(module, "open", refusing, raising=False)  # root may read any file
        indexer.round()
    assert extractor.kept == {str(good): [2]}
    assert {file.path: file.summary for file in statistics.problems().files} == {
        str(unparsable): "recorder: KeyError: 'n'",
        str(unstorable): "recorder: ValueError: cannot store this",
        str(locked): "Permission denied",
    }
    indexer.round()
    assert (extractor.of(locked), problems()) == ([1], {"unreadable": 2})
    assert TranscriptFile.objects.get(path=locked).cwd == "/locked"


def test_file_steps_run_when_a_file_changes_and_sweeps_when_due(folder, recorder):
    done = []

    class Step(readers.FileStep):
        name, gap_s = "step", 3600

        def wanted(self):
            return lambda source: source.kind == "primary"

        def run(self, source):
            done.append(source.size)

    readers.register(Step())
    readers.register(readers.Sweep("broken", lambda: 1 / 0, lambda: 3600))
    readers.register(readers.Sweep("sweep", lambda: done.append("swept"), lambda: 3600))
    path, indexer = append(folder.path(), b"1\n"), scanner.Scanner(watcher=lambda _: None)
    folder.write({}, name="unwanted")
    indexer.round()
    append(path, b"2\n")
    indexer.round()
    assert done == [2, "swept"]
    scanner.scan()
    assert done == [2, "swept", 4, "swept"]
