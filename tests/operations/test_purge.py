"""A purge leaves none of a conversation's words in the home, the database or a later backup."""

import contextlib
import sqlite3
from fnmatch import fnmatch
from pathlib import Path

from django.apps import apps
from django.db import connection, models

from claude_code.program.scripted_model import text, tool
from operations.purge import places
from tests.support import traces
from tests.support.waiting import wait_for

TEXT_FIELDS = (models.CharField, models.TextField, models.JSONField, models.BinaryField)
FTS5_PARTS = ("_config", "_content", "_data", "_idx", "_words")
RELEASED_BACKUP = Path(__file__).parents[1] / "released/0.1.0/backup.tar.zst"


def text_columns():
    """With `*` for the columns of a table that has no model."""
    columns = {
        (model._meta.db_table, field.column)
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(getattr(field, "target_field", field), TEXT_FIELDS)
    }
    modelled = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    others = set(connection.introspection.table_names()) - modelled
    return columns | {(table, "*") for table in others if not table.endswith(FTS5_PARTS)}


def test_every_text_column_is_classified_once(db):
    lists = [*(place.columns for place in places.WITH_WORDS), places.COLUMNS_WITHOUT_WORDS]
    named = [(table, name) for found in lists for table, names in found.items() for name in names.split()]
    related = {
        (table, column)
        for table, column in text_columns()
        if not any(fnmatch(table, pattern) for pattern in places.UNRELATED_TABLES)
    }

    assert sorted(related - set(named)) == [], "Add these columns to operations/purge/places.py."
    assert sorted(named) == sorted(related)


def test_no_unrelated_table_names_a_session_or_a_conversation():
    for model in apps.get_models():
        if any(fnmatch(model._meta.db_table, pattern) for pattern in places.UNRELATED_TABLES):
            columns = {field.column for field in model._meta.fields}
            assert not columns & {"session_id", "claude_session_id", "conversation_id", "card_id"}, model


def unclassified_files(home):
    with_words = [name for place in places.WITH_WORDS for name in place.files]
    patterns = [*with_words, *places.FILES_WITHOUT_WORDS, *places.FILES_THAT_STAY]
    return [path.name for path in home.iterdir() if not any(fnmatch(path.name, name) for name in patterns)]


def back_up(commander):
    made = commander.run("backup", commander.home / "later.tar.zst")
    assert made.returncode == 0, made.stderr


def test_no_byte_of_a_purged_conversation_is_left(commander, lab):
    api, keyed = commander.api, lambda key: {"headers": {"Idempotency-Key": key}}
    words = ["axolotl", "bandicoot", "capybara", "dugong", "echidna"]
    words += ["flamingo", "guanaco", "hoatzin", "iguanodon", "jerboa"]
    lab.model.scripts["work"] = [
        [tool("Bash", command="touch bandicoot")],
        [tool("Write", file_path=str(lab.project / "report.md"), content="capybara")],
        [text("dugong")],
    ]
    lab.model.scripts["task"] = [[text("hoatzin")]]
    other = commander.launch(task="Remember the wombat")
    asked = {"persona_id": "tester", "project_path": str(lab.project), "task": "axolotl RUN:work"}
    run = api.ok("POST", "/runs", asked, **keyed("run"))
    agent = type(other)(commander, run["session_id"])
    for answer in ({"decision": "deny", "message": "Not echidna"}, {"decision": "allow"}):
        (card,) = agent.wait(lambda: api.results("/approvals"), "a card")
        api.ok("POST", f"/approvals/{card['id']}", answer)
    agent.wait(lambda: api.ok("GET", f"/runs/{run['id']}")["answer"] == "dugong", "the run's answer")
    sid = agent.settle()["claude_session_id"]
    api.ok("POST", f"{agent.path}/prompts", {"text": "flamingo"}, **keyed("prompt"))
    agent.settle()
    api.ok("PATCH", agent.path, {"title": "iguanodon"})
    agent.stop()
    api.ok("POST", f"{agent.path}/launch", {"mode": "full", "polling": True}, **keyed("launch"))
    owner = api.ok("GET", "/personas/tester")["task_owner"]
    asked_task = {"project_id": commander.project()["id"], "task_owner": owner, "text": "guanaco RUN:task"}
    task = api.ok("POST", "/tasks", asked_task, **keyed("task"))
    agent.wait(lambda: api.ok("GET", f"/tasks/{task['id']}")["answer"] == "hoatzin", "the task's answer")
    agent.wait(lambda: api.results("/search", q="hoatzin") and api.results("/artifacts"), "the scan")
    lab.model.scripts["wait"] = [[tool("Bash", command="touch jerboa")]]
    agent.send("RUN:wait")
    agent.wait(lambda: api.results("/approvals"), "a card that stays open")
    agent.send("Still queued: jerboa")
    assert {word for held in traces.kept_by(commander, words).values() for word in held} == set(words)

    api.ok("DELETE", f"/claude-sessions/{sid}", {"force": True, "artifacts": True})

    assert traces.kept_by(commander, words) == {}
    assert (agent.row()["status"], agent.row()["title"], agent.screen()) == ("stopped", "Tester", "")
    assert not list(lab.config_dir.glob(f"*/{sid}*"))
    assert api.ok("POST", "/runs", asked, **keyed("run"))["id"] == run["id"]
    assert api.ok("GET", f"/tasks/{task['id']}")["state"] == "done"
    assert other.ask("And now?")["status"] == "running"
    assert [prompt["text"] for prompt in other.prompts()] == ["Remember the wombat", "And now?"]
    assert len(api.results("/search", q="wombat")) == 1
    assert commander.run("scan").returncode == 0
    back_up(commander)
    assert traces.kept_by(commander, words) == {}
    assert unclassified_files(commander.home) == []


def test_a_purge_takes_one_of_a_sessions_conversations_and_leaves_the_other(commander, lab):
    api = commander.api
    agent = commander.create(title="axolotl")
    agent.launch(task="bandicoot")
    first = agent.settle()["claude_session_id"]
    agent.terminal().type("/clear \r")
    agent.wait(lambda: agent.row()["claude_session_id"] != first, "the new conversation")
    second = agent.ask("Remember the wombat")["claude_session_id"]
    resumed = api.ok("POST", f"/claude-sessions/{first}/resume", {"mode": "full"})
    again = type(agent)(commander, resumed["id"])
    again.ask("capybara " * 300)  # long enough for a file in paste-cache/
    api.ok("DELETE", again.path)
    assert len(list(lab.config_dir.glob("paste-cache/*"))) == 1

    api.ok("DELETE", f"/claude-sessions/{first}?force=1")

    assert traces.kept_by(commander, ["axolotl", "bandicoot", "capybara"]) == {}
    assert [prompt["text"] for prompt in agent.prompts()] == ["Remember the wombat"]
    assert "wombat" in agent.screen()
    history = (lab.config_dir / "history.jsonl").read_text()
    assert [word in history for word in ("bandicoot", first, "wombat")] == [False, False, True]
    assert not list(lab.config_dir.glob("paste-cache/*"))
    agent.wait(
        lambda: agent.row()["title"] == api.ok("GET", f"/claude-sessions/{second}")["title"], "one name"
    )


def test_a_conversation_of_the_first_release_is_purged_with_its_free_pages(make_commander):
    commander = make_commander(fresh=True, env={"DATABASE_URL": None})  # that release's backup is of SQLite
    assert commander.run("restore", RELEASED_BACKUP).returncode == 0
    with contextlib.closing(sqlite3.connect(commander.home / "commander.sqlite3")) as database:
        database.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old (text);"
            f"INSERT INTO old VALUES ('{'walrus ' * 100_000}'); DROP TABLE old;"
        )
    api = commander.start().api
    (conversation,) = api.results("/claude-sessions")
    wait_for(lambda: api.results("/search", q="walrus"), "the hits")

    api.ok("DELETE", f"/claude-sessions/{conversation['claude_session_id']}?force=1&artifacts=1")

    back_up(commander)
    left = traces.kept_by(commander, ["walrus"])
    assert [name for name in left if not name.startswith("before-upgrade/")] == []
