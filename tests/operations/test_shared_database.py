"""A PostgreSQL database belongs to one home, and works through PgBouncer."""

import contextlib
import os
import shutil

import psycopg
import pytest

from tests.support import postgres

pytestmark = [
    pytest.mark.database,
    pytest.mark.skipif("COMMANDER_TEST_DATABASE_URL" not in os.environ, reason="needs scripts/with-postgres"),
]
KEY = {"COMMANDER_ENCRYPTION_KEY": "ab" * 32}


@pytest.fixture
def pool():
    """Puts a Commander that has not started behind PgBouncer, and returns its database's direct URL."""
    with contextlib.ExitStack() as stack:

        def through_pgbouncer(commander, **options):
            direct = commander.env["DATABASE_URL"]
            commander.env["DATABASE_URL"] = stack.enter_context(postgres.pooled(direct, **options))
            return direct

        yield through_pgbouncer


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def refusal(commander, *command):
    result = commander.run(*(command or ("serve", "--port", "0")))
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def test_behind_pgbouncer_an_agent_is_served_searched_backed_up_and_restored(make_commander, lab, pool):
    commander = make_commander(env=KEY, fresh=True)
    direct = pool(commander)
    commander.start().use_scripted_model()
    agent = commander.launch(task="the quokka's 100% plan")
    agent.settle()
    agent.wait(lambda: commander.api.results("/search", q="quokka"), "the search index")

    assert commander.run("backup", lab.root / "all.tar.zst").returncode == 0
    scrub = commander.run("shell", "-c", "from core import scrubbing; scrubbing._scrub_postgresql()")
    assert scrub.returncode == 0, scrub.stderr
    restored = make_commander(env=KEY, home=lab.root / "restored", fresh=True)
    pool(restored, ignores_options=True)
    result = restored.run("restore", lab.root / "all.tar.zst")
    assert result.returncode == 0, result.stderr
    restored.token = commander.token

    assert restored.start().api.results("/search", q="quokka")
    assert agent.row()["status"] == "running"
    assert query(direct, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    assert "Traceback" not in commander.output() + restored.output()

    # A pooler that drops the option used to leave the tables in the default schema. They are still found.
    restored.kill()
    commander.kill()
    query(direct, "DROP SCHEMA public; ALTER SCHEMA commander RENAME TO public; CREATE SCHEMA commander")
    assert commander.start().api.results("/search", q="quokka")


def test_a_second_home_is_refused_and_a_moved_or_claiming_one_is_not(make_commander, lab, pool):
    first = make_commander(env=KEY)
    direct = pool(first)
    agent = first.start().create()
    agent.launch(mode="shell")
    same = KEY | {"DATABASE_URL": first.env["DATABASE_URL"]}
    second = make_commander(env=same, home=lab.root / "second")
    copy = make_commander(env=same, home=lab.root / "copy")
    shutil.copytree(first.home, copy.home, ignore=shutil.ignore_patterns("run"))

    assert f"belongs to the home {first.home}" in refusal(second)
    assert f"belongs to the home {first.home}" in refusal(second, "backup", lab.root / "second.tar.zst")
    assert "is serving this database" in refusal(second, "claim")
    assert "still running in the home" in refusal(copy)
    assert second.new_token("script", "viewer")

    # A database that has just been upgraded has no owner, and may have an agent that is still running.
    first.kill()
    query(direct, "DELETE FROM commander.database_owner")
    assert "another home started" in refusal(second)
    first.start()
    assert agent.row()["status"] == "running"

    agent.stop()
    shutil.copy(first.home / "home-id.token", copy.home)
    assert "is serving this database" in refusal(copy)
    first.kill()
    copy.token = second.token = first.token
    assert len(copy.start().api.results("/sessions")) == 1

    copy.process.terminate()
    copy.process.wait()
    assert "commander claim" in refusal(second)
    assert second.run("claim").returncode == 0
    assert len(second.start().api.results("/sessions")) == 1
