"""A large backlog is parsed in worker processes."""

import contextlib
import functools
import json
import subprocess
import sys

import psutil
import pytest

from common import home
from tests.support.billing import append, lines
from tests.support.conversation_files import Chat
from tests.support.processes import descendants_with
from tests.support.waiting import wait_for
from transcripts.scanning import lock, parsing, scanner, statistics, workers

# Runs `commander scan` with workers for any backlog, and with a task for every chunk.
WITH_WORKERS = """
import os, sys
from concurrent import futures
import django
os.environ["DJANGO_SETTINGS_MODULE"] = "commander_site.settings"
os.cpu_count = lambda: 2
django.setup()
from commander_site import cli
from transcripts.scanning import parsing, workers
parsing.WORKERS_FROM_BYTES = workers.TASK_BYTES = 1
class Pool(workers.WorkerPool):
    def is_ready(self):
        futures.wait(self._starts)
        return super().is_ready()
    def _ask(self, task):
        if "search" in task.files[0].cursors:
            {before_a_task}
        return super()._ask(task)
parsing.WorkerPool = Pool
cli.main()
"""
PRINT_ROWS = """
import json
from artifacts.models import Version
from transcripts.models import Outline
from transcripts.search.indexing import INDEX
from usage.models import LedgerEntry
print(json.dumps({
    "texts": sorted(" ".join(document.text.split()) for document in INDEX.documents()),
    "titles": list(Outline.objects.values_list("title", flat=True)),
    "responses": LedgerEntry.objects.count(),
    "copies": Version.objects.exclude(sha256="").count(),
}))
"""
REPLIES = [f"reply {number}" for number in range(8)]


def scan_with_workers(commander, before_a_task):
    command = [sys.executable, "-c", WITH_WORKERS.format(before_a_task=before_a_task), "scan"]
    return subprocess.run(command, env=commander.env, capture_output=True, text=True, timeout=120)


def stored(commander):
    return json.loads(commander.run("shell", "--verbosity", "0", "--command", PRINT_ROWS).stdout)


@pytest.fixture
def chat(lab):
    """A conversation of several chunks."""
    chat = Chat(lab.config_dir, lab.project).user("Log in with tapir&crumpet")
    for reply in REPLIES:
        chat.assistant(reply).record("progress", data={"output": "x" * 100_000})
    return chat


@pytest.mark.database
def test_workers_mask_stored_secrets_and_copy_artifacts(commander, lab, request):
    commander.project()
    commander.api.ok("POST", "/vault", {"name": "Shop", "secret": "tapir&crumpet"})
    (indexer,) = wait_for(lambda: descendants_with("indexer", of=commander.process.pid), "the indexer")
    commander.process.terminate()
    commander.process.wait(30)
    wait_for(lambda: has_ended(indexer.pid), "the indexer to end")
    report = str(lab.write("project/report.md", "# Report"))
    noted = {"type": "create", "filePath": report, "content": "# Report"}
    request.getfixturevalue("chat").call("Write", "Created", noted=noted, file_path=report)

    done = scan_with_workers(commander, "print('a task')")

    assert (done.returncode, done.stderr, done.stdout.count("a task") > 2) == (0, "", True)
    assert stored(commander) == {
        "texts": ["Created", "Log in with [masked]", f"file_path: {report}", *REPLIES],
        "titles": ["Log in with [masked]"],
        "responses": len(REPLIES) + 1,
        "copies": 1,
    }


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_end_with_a_killed_scan_and_the_next_outlives_its_own(make_commander, chat):
    commander = make_commander()
    killed = scan_with_workers(
        commander, "print(*(worker.pid for worker in self._workers), flush=True); os.kill(os.getpid(), 9)"
    )
    pids = [int(pid) for pid in killed.stdout.split()]
    assert (killed.returncode, len(pids)) == (-9, workers.WORKERS)
    wait_for(lambda: all(map(has_ended, pids)), "the workers to end")

    chat.assistant("reply 8")
    done = scan_with_workers(commander, "[worker.kill() for worker in self._workers]")

    assert (done.returncode, "goes on without workers" in done.stderr) == (0, True), done.stderr
    assert stored(commander)["texts"] == ["Log in with tapir&crumpet", *REPLIES, "reply 8"]


class PoolOfThreads(workers.WorkerPool):
    """Parses in this process, which alone has the tests' extractors."""

    def _start_worker(self):
        pass

    def is_ready(self):
        return True

    def _ask(self, task):
        return workers.TaskParser().parse(task)


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("claude_code.transcript.lines.CHUNK_BYTES", 64)
    monkeypatch.setattr(workers, "TASK_BYTES", 100)
    monkeypatch.setattr(parsing, "WORKERS_FROM_BYTES", 1)
    monkeypatch.setattr(parsing, "WorkerPool", PoolOfThreads)


def numbered(numbers):
    return lines(*({"n": number} for number in numbers))


@pytest.mark.parametrize("round_s", [0, 60])
def test_each_line_is_stored_once_and_in_order(folder, recorder, small_tasks, monkeypatch, round_s):
    monkeypatch.setattr(scanner, "ROUND_S", round_s)
    monkeypatch.setattr(scanner, "READING_PER_PLANNING", 0)
    counts = [0, 1, 2, 3, 30, 100, 1, 2, 4, 50, 9]
    paths = [append(folder.path(), numbered(range(count))) for count in counts]
    ahead = recorder("ahead", 10)
    scanner.scan()
    behind, indexer = recorder("behind", 20), scanner.Scanner(watcher=lambda _: None, with_workers=True)
    for path, count in zip(paths, counts, strict=True):
        append(path, numbered([count]) + b'{"n"')

    while not indexer.round():
        pass

    expected = [list(range(count + 1)) for count in counts]
    assert [ahead.of(path) for path in paths] == [behind.of(path) for path in paths] == expected


def test_an_extractor_that_fails_on_a_file_holds_up_no_other(folder, recorder, small_tasks, monkeypatch):
    sound, path = recorder("sound", 10), append(folder.path(), numbered(range(50)))
    scanner.scan()
    monkeypatch.setattr(recorder("broken", 20), "parse", lambda *_: 1 / 0)
    append(path, numbered([50]))
    scanner.scan(with_workers=True)
    assert sound.of(path) == list(range(51))
    assert "ZeroDivisionError" in statistics.problems().files[0].summary


def test_a_file_that_is_rewritten_between_two_tasks_is_read_afresh(
    folder, recorder, small_tasks, monkeypatch
):
    extractor, path = recorder(), append(folder.path(), numbered(range(50)))
    ask, rewrites = PoolOfThreads._ask, [numbered(range(100, 160))]

    def ask_and_rewrite(pool, task):
        events = ask(pool, task)
        if rewrites:
            path.write_bytes(rewrites.pop())
        return events

    monkeypatch.setattr(PoolOfThreads, "_ask", ask_and_rewrite)
    scanner.scan(with_workers=True)
    assert extractor.of(path) == list(range(100, 160))


def test_a_commands_round_goes_on_until_another_waits_for_the_lock(folder, recorder, monkeypatch):
    monkeypatch.setattr(scanner, "ROUND_S", 0)
    monkeypatch.setattr(scanner, "READING_PER_PLANNING", 0)
    extractor, command = (
        recorder(),
        functools.partial(scanner.Scanner, watcher=lambda _: None, is_single_pass=True),
    )
    for number in range(3):
        folder.write({"n": number})
    assert (command().round(), len(extractor.kept)) == (True, 3)

    for number in range(3):
        folder.write({"n": number})
    with contextlib.ExitStack() as waiter:

        def wanted():
            waiter.enter_context(home.locked(lock.path().with_name("scan-queue.lock")))
            return lambda source: True

        monkeypatch.setattr(extractor, "wanted", wanted)
        assert (command().round(), len(extractor.kept)) == (False, 4)
