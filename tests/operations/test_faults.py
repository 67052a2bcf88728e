"""Faults at random points: nothing acknowledged is lost or done twice, and nothing needs mending."""

import contextlib
import errno
import json
import os
import random
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from tests.support.conversation_files import Chat
from tests.support.processes import descendants_with
from tests.support.waiting import wait_for

STAGES = ("queued", "sending", "confirmed", "answered")
VICTIMS = ("server", "indexer", "holder", "cli")


def times_asked(lab, marker):
    return sum(marker in turn.prompts[-1] for turn in lab.model.turns())


def assert_ledger_matches_transcripts(commander, lab):
    def written():
        lines = [line for path in lab.config_dir.glob("projects/*/*.jsonl") for line in path.open()]
        replies = [
            json.loads(line)["message"] for line in lines if '"type":"assistant"' in line.replace(" ", "")
        ]
        return len({reply["id"] for reply in replies if reply["model"] != "<synthetic>"})

    def counted():
        report = commander.api.ok("GET", "/usage/stats", params={"days": 3650})
        return report["totals"]["requests"] - report["side"]["requests"]

    wait_for(lambda: counted() == written() > 0, "the ledger", 90)


def kill(commander, agent, victim):
    if victim == "server":
        commander.kill()
        assert "Traceback" not in commander.output()
        commander.start()  # as a service manager does
    elif victim == "indexer":
        for indexer in descendants_with("indexer", of=commander.process.pid):
            indexer.kill()
    else:
        cli = psutil.Process(agent.row()["pid"])
        (cli.parent() if victim == "holder" else cli).kill()
        agent.wait_until(status="stopped", interrupted=True)
        assert commander.api.ok("POST", "/sessions/restore")["failed"] == []


@pytest.mark.database
@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", [1, 2])
def test_killing_any_process_at_any_stage_of_a_prompt(commander, lab, seed):
    chance = random.Random(seed)
    agents = [commander.launch(), commander.launch()]
    rounds = [(victim, stage) for victim in VICTIMS for stage in chance.sample(STAGES, 3)]
    chance.shuffle(rounds)
    for number, (victim, stage) in enumerate(rounds):
        markers = {agent: f"prompt-{number}-{agent.id}." for agent in agents}
        sent = {agent: agent.send(marker)["id"] for agent, marker in markers.items()}
        target = chance.choice(agents)

        def state(agent, sent=sent):
            return next(prompt["state"] for prompt in agent.prompts() if prompt["id"] == sent[agent])

        def is_due(target=target, stage=stage, marker=markers[target]):
            reached = "answered" if times_asked(lab, marker) else state(target)
            return STAGES.index(reached) >= STAGES.index(stage)

        target.wait(is_due, stage)
        kill(commander, target, victim)

        for agent, marker in markers.items():
            agent.wait(lambda agent=agent: state(agent) in ("confirmed", "unknown"), "an outcome")
            agent.wait_until(activity="idle")
            if agent is target and victim in ("holder", "cli"):
                assert times_asked(lab, marker) <= 1, (victim, stage)
            else:
                assert (state(agent), times_asked(lab, marker)) == ("confirmed", 1), (victim, stage)

    assert_ledger_matches_transcripts(commander, lab)
    for agent in agents:
        agent.stop()
    assert lab.processes("claude") == []


@contextlib.contextmanager
def database_away(commander):
    """PostgreSQL drops every connection and takes no new one. SQLite stays locked by another writer."""
    if "DATABASE_URL" not in commander.env:
        with contextlib.closing(sqlite3.connect(commander.home / "commander.sqlite3", timeout=30)) as hog:
            hog.execute("BEGIN IMMEDIATE")
            yield
        return
    name = urlsplit(commander.env["DATABASE_URL"]).path[1:]
    with psycopg.connect(os.environ["COMMANDER_TEST_DATABASE_URL"], autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        try:
            yield
        finally:
            server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def survives(commander, lab, fault):
    agent = commander.launch()
    agent.ask("before the fault")
    terminal = agent.terminal()
    terminal.type("typed ")
    agent.wait_for_screen("typed")

    with fault:
        Chat(lab.config_dir, lab.project).user("The walrus came meanwhile").assistant("So it did")
        terminal.type("during the fault")
        terminal.expect_output("during")
        terminal.type("\r")
        wait_for(lambda: times_asked(lab, "typed during the fault"), "the agent to go on", 90)
        refused = commander.api.post(f"{agent.path}/prompts", json={"text": "refused"})
        assert (refused.status_code, refused.json()["code"]) == (503, "UNAVAILABLE")
        assert commander.api.post("/projects/1/sessions", json={}).status_code == 503

    agent.ask("after the fault")
    assert [times_asked(lab, f"{when} the fault") for when in ("before", "during", "after")] == [1, 1, 1]
    assert times_asked(lab, "refused") == 0
    assert_ledger_matches_transcripts(commander, lab)
    assert len(wait_for(lambda: commander.api.results("/search", q="walrus"), "the index", 60)) == 1
    commander.launch().ask("a new session")


@pytest.mark.database
def test_the_database_going_away_for_a_while(make_commander, lab):
    commander = make_commander().start().use_scripted_model()
    survives(commander, lab, database_away(commander))


@contextlib.contextmanager
def filled(disk):
    with (
        (disk / "filler").open("wb", buffering=0) as filler,
        pytest.raises(OSError, match="space") as failure,
    ):
        filler.writelines(b"\0" * 4096 for _ in range(100_000))
    assert failure.value.errno == errno.ENOSPC
    yield
    (disk / "filler").unlink()


def test_the_disk_filling_up(make_commander, lab):
    """On a small disk in a namespace of its own, which takes Linux and no privilege."""
    disk = lab.folder("disk")
    mount = 'mount -t tmpfs -o size=24m none "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout.readline() == b"mounted\n"
        commander = make_commander(home=disk / "home", fresh=True, env={"DATABASE_URL": None})
        entering = ("nsenter", f"--target={keeper.pid}", "--user", "--mount", "--preserve-credentials")
        commander.program = (*entering, *commander.program)
        commander.home = Path(f"/proc/{keeper.pid}/root{commander.home}")
        commander.start().use_scripted_model()
        # A log that has room left would take writes for a while.
        checkpoint = (
            "from django.db import connection; connection.cursor().execute('PRAGMA wal_checkpoint(TRUNCATE)')"
        )

        @contextlib.contextmanager
        def full():
            assert commander.run("shell", "-c", checkpoint).returncode == 0
            with filled(commander.home.parent):
                yield

        survives(commander, lab, full())
