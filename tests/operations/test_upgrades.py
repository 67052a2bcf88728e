import contextlib
import json
import sqlite3
import subprocess
import sys

import pytest

from common import home
from tests.support.lab import CHECKOUT

# While `review` still owned worktrees and baselines: session 1 hands over to 2, and 3 has a worktree.
STORE_EARLIER_WORK = """
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from core import startup
startup.create_schema("default")
executor = MigrationExecutor(connection)
earlier = [("review", "0004_sent_turn"), ("sessions_app", "0014_launch_choices")]
model = executor.migrate(earlier).apps.get_model
project = model("core", "Project").objects.create(name="Shop", path="/srv/shop")
worktree = model("review", "Worktree").objects.create(project=project, name="fix", branch="commander/fix")
for number, place in ((1, None), (2, None), (3, worktree)):
    session = model("sessions_app", "Session").objects.create(pk=number, project=project)
    model("review", "Baseline").objects.create(session=session, worktree=place, commit=f"start {number}")
model("review", "HandOff").objects.create(receiver_id=2, sender_id=1, chain_id=1)
"""
PRINT_BASELINES = """
import json
from sessions_app.models import Baseline
rows = Baseline.objects.order_by("pk").values_list("commit", "is_handed_over", "worktree__branch")
print(json.dumps(list(rows)))
"""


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


def test_worktrees_and_baselines_outlive_their_move_and_a_hand_off_is_marked(make_commander):
    commander = make_commander(fresh=True)
    env = commander.env | {"DJANGO_SETTINGS_MODULE": "commander_site.settings"}
    subprocess.run([sys.executable, "-c", STORE_EARLIER_WORK], env=env, cwd=CHECKOUT, check=True)

    upgraded = commander.run("shell", "--no-imports", "--command", PRINT_BASELINES)

    assert upgraded.returncode == 0, upgraded.stderr
    assert json.loads(upgraded.stdout) == [
        ["start 1", False, None],
        ["start 2", True, None],
        ["start 3", False, "commander/fix"],
    ]
