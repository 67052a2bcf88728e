import contextlib
import sqlite3

import pytest

from common import home


@pytest.fixture
def on_sqlite(make_commander):
    commander = make_commander()
    if "DATABASE_URL" in commander.env:
        pytest.skip("These change the database's file.")
    return commander


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_an_upgrade_waits_for_the_old_server_and_copies_the_database_first(on_sqlite):
    database = on_sqlite.home / "commander.sqlite3"
    assert on_sqlite.run("migrate", "operations", "zero").returncode == 0
    execute(database, "INSERT INTO change_counters (topic, count) VALUES ('old', 7)")

    with home.locked(on_sqlite.home / "server.lock"):
        refused = on_sqlite.run("token", "robot")
    assert (refused.returncode, "Stop the server" in refused.stderr) == (1, True)

    upgraded = on_sqlite.run("token", "robot")
    copy = upgraded.stderr.partition("A copy from before is in ")[2].strip()
    assert execute(copy, "SELECT count FROM change_counters WHERE topic = 'old'") == [(7,)]
    assert execute(copy, "SELECT name FROM sqlite_master WHERE name = 'invites'") == []
    assert execute(database, "SELECT count(*) FROM invites") == [(0,)]


def test_a_database_from_a_newer_release_is_refused(on_sqlite):
    execute(
        on_sqlite.home / "commander.sqlite3",
        "INSERT INTO django_migrations (app, name, applied) VALUES ('usage', '9999_later', '2030-01-01')",
    )
    for command in ("serve", "usage", "migrate"):
        refused = on_sqlite.run(command)
        assert refused.returncode == 1
        assert refused.stderr.startswith("commander: The database was written by a newer Commander")
