"""When a resting indexer scans."""

import time
from types import SimpleNamespace

import pytest

from transcripts.scanning import pacing, survey
from transcripts.scanning.scanner import Scanner


class Indexer:
    """A real scanner and its pacer, on a clock that moves only between steps."""

    def __init__(self, monkeypatch):
        self.now, self.rounds = 1000.0, 0
        clock = SimpleNamespace(monotonic=lambda: self.now, thread_time=lambda: 0.0, time_ns=time.time_ns)
        monkeypatch.setattr(pacing, "time", clock)
        monkeypatch.setattr(survey, "time", clock)
        scanner = Scanner(watcher=lambda progress: None)
        scan_a_round = scanner.round

        def counted():
            self.rounds += 1
            return scan_a_round()

        scanner.round = counted
        self.pacer = pacing.ScanPacer(scanner)

    def step(self):
        self.now += self.pacer.step()

    def come_to_rest(self):
        for _ in range(100):
            before = self.rounds
            self.step()
            if self.rounds == before:
                return
        pytest.fail("The indexer never rested.")


@pytest.fixture
def indexer(monkeypatch):
    return Indexer(monkeypatch)


def append(path, number):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(f'{{"type": "user", "n": {number}}}\n')


@pytest.fixture
def transcript(folder, tmp_path):
    path = tmp_path / "default/projects/one/first.jsonl"
    append(path, 1)
    return path


def test_a_quiet_minute_takes_a_dozen_rounds(transcript, recorder, indexer):
    recorder()
    indexer.come_to_rest()
    before, until = indexer.rounds, indexer.now + 60

    while indexer.now < until:
        indexer.step()

    assert 10 <= indexer.rounds - before <= 13


@pytest.mark.parametrize("name", ["one/first.jsonl", "one/second.jsonl", "two/third.jsonl"])
def test_a_new_line_file_or_folder_is_read_at_the_next_step(transcript, recorder, indexer, name):
    reader, path = recorder(), transcript.parents[1] / name
    indexer.come_to_rest()

    append(path, 2)
    indexer.step()

    assert reader.of(path)[-1:] == [2]


@pytest.mark.parametrize("is_rung", [True, False])
def test_an_old_transcript_is_read_after_a_ring_or_a_rest(
    transcript, recorder, indexer, monkeypatch, is_rung
):
    monkeypatch.setattr(survey, "MOST_RECENT", 0)
    reader = recorder()
    indexer.come_to_rest()
    append(transcript, 2)
    indexer.step()
    assert reader.of(transcript) == [1]

    if is_rung:
        indexer.pacer.stay_awake()
    else:
        indexer.now += pacing.LONGEST_REST_S
    indexer.step()

    assert reader.of(transcript) == [1, 2]
