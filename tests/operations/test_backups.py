import io
import json
import shutil
import tarfile

import pytest
import zstandard

from automation.models import Task
from core.models import Project
from landing.models import Landing
from operations.backups import restoring
from operations.backups.description import BadBackup
from tests.support.commander import Agent
from tests.support.conversation_files import Chat
from workflows import engine
from worktrees.models import Worktree

SECRET = "made-up-secret"


def succeed(commander, *arguments, **options):
    result = commander.run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def members(backup):
    with tarfile.open(fileobj=zstandard.open(backup), mode="r|") as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def served(commander, chat):
    api = commander.api
    stats = api.ok("GET", "/usage/stats", params={"days": 3650})
    (entry,) = api.results("/vault")
    return {
        "personas": api.results("/personas"),
        "versions": api.ok("GET", "/personas/developer/prompt-history"),
        "history": [(row["claude_session_id"], row["title"]) for row in api.results("/claude-sessions")],
        "conversation": api.get(f"/claude-sessions/{chat.sid}/messages").json(),
        "search": [hit["snippet"] for hit in api.results("/search", q="walrus")],
        "usage": stats["totals"],
        "secret": api.ok("POST", f"/vault/{entry['id']}/reveal")["secret"],
        "artifacts": {
            row["id"]: api.get(f"/artifacts/{row['id']}/raw").text
            for row in api.results("/artifacts", scope="all")
        },
    }


@pytest.mark.database
def test_a_backup_made_while_serving_restores_to_the_same_commander(commander, make_commander, lab):
    commander.project()
    commander.api.ok("PATCH", "/personas/developer", {"current_prompt": "Tabs\tand \\N and 漢字"})
    commander.api.ok("POST", "/vault", {"name": "Shop", "secret": SECRET})
    shell = commander.launch(mode="shell")
    report = lab.write("project/report.html", "<h1>Walrus</h1>")
    written = {"type": "create", "filePath": str(report), "content": report.read_text()}
    chat = Chat(lab.config_dir, lab.project).user("Feed the walrus")
    chat.call("Write", "Done", noted=written, file_path=str(report), content=report.read_text())
    backup = lab.root / "commander.tar.zst"

    assert "key is left out" in succeed(commander, "backup", backup)
    original = served(commander, chat)
    key = (commander.home / "encryption.key").read_bytes()
    assert all(original.values())
    assert backup.stat().st_mode & 0o777 == 0o600
    secrets = [key.strip(), SECRET.encode(), (commander.home / "local.token").read_bytes().strip()]
    assert not any(secret in data for secret in secrets for data in members(backup).values())

    shutil.rmtree(lab.config_dir / "projects")
    report.unlink()
    copy = make_commander(home=lab.root / "copy", fresh=True)
    assert "does not hold its key" in succeed(copy, "restore", backup)
    (copy.home / "encryption.key").write_bytes(key)
    copy.token = commander.token
    assert served(copy.start(), chat) == original

    # The copy takes the running session for lost, and leaves the original's processes alone.
    copy_of_shell = Agent(copy, shell.id)
    copy_of_shell.wait_until(status="stopped")
    terminal = shell.terminal()
    terminal.type("echo alive-$((6 * 7))\n")
    terminal.expect_output("alive-42")
    assert copy.create().id > shell.id
    assert "is not empty" in copy.run("restore", backup).stderr


def test_a_restored_copy_does_not_repeat_the_originals_tasks_runs_or_landings(admin, tmp_path):
    project = Project.objects.create(name="shop", path=str(tmp_path))
    Task.objects.create(project=project, launches=True, text="Add the till")
    asked = {"project_id": project.pk, "task": "Add a shelf"}
    run_id = admin.post("/api/workflows/build-check-review/runs", asked).data["id"]
    Landing.objects.create(worktree=Worktree.objects.create(project=project))

    restoring.stop_unattended_work()

    assert "limit is 0" in admin.get("/api/tasks").data["results"][0]["detail"]
    assert Landing.objects.get().state == "cancelled"
    engine.advance(run_id)
    assert admin.get(f"/api/workflow-runs/{run_id}").data["state"] == "interrupted"
    assert admin.post(f"/api/workflow-runs/{run_id}/retry").data["state"] == "queued"


@pytest.mark.database
def test_a_backup_with_its_key_from_an_older_schema_is_upgraded(make_commander, lab):
    old = make_commander()
    succeed(old, "vault", "set", "--instance", "prod", "--name", "Shop", "--secret-stdin", input=SECRET)
    succeed(old, "migrate", "operations", "zero")
    backup = lab.root / "old.tar.zst"
    without_upgrade = (
        "import django, pathlib; django.setup(); from operations.backups.making import back_up; "
        f"back_up(actor='test', target=pathlib.Path({str(backup)!r}), with_key=True)"
    )
    old.program, old.env["DJANGO_SETTINGS_MODULE"] = old.program[:1], "commander_site.settings"
    succeed(old, "-c", without_upgrade)

    new = make_commander(home=lab.root / "new", fresh=True)
    succeed(new, "restore", backup)

    assert SECRET in succeed(new, "vault", "get", "--instance", "prod", "--name", "Shop", "--reveal")
    assert new.start().api.results("/invites") == []


def packed(*names, **changes):
    described = {
        "format": 1,
        "version": "9.0",
        "created_at": "2026-01-01T00:00:00Z",
        "home": "/old",
        "vendor": restoring.connection.vendor,
        "migrations": [],
        "has_key": False,
        **changes,
    }
    content = {"commander-backup.json": json.dumps(described).encode(), **dict.fromkeys(names, b"x" * 9000)}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, data in content.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return zstandard.ZstdCompressor(write_checksum=True).compress(buffer.getvalue())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "not a backup"),
        (lambda: b"SQLite format 3\0" * 100, "not a backup"),
        (lambda: packed("home/a"), "ends too early"),
        (lambda: packed("home/a", "end")[:-30], "damaged"),
        (lambda: packed("home/a", "end")[:-1] + b"?", "checksum"),
        (lambda: packed("home/../../out", "end"), "which no backup does"),
        (lambda: packed("end", format=2), "newer Commander"),
        (lambda: packed("end", migrations=[["core", "9999_later"]]), r"newer Commander \(9.0\)"),
        (
            lambda: packed("end", vendor={"sqlite": "postgresql"}.get(restoring.connection.vendor, "sqlite")),
            "URL",
        ),
    ],
)
def test_a_bad_file_is_named_and_leaves_the_home_empty(tmp_path, settings, monkeypatch, make, cause):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    for database in (restoring.sqlite, restoring.postgres):
        monkeypatch.setattr(database, "is_empty", lambda: True)  # the tests' own is in use
    (tmp_path / "backup").write_bytes(make())

    with pytest.raises(BadBackup, match=cause):
        restoring.restore(actor="test", source=tmp_path / "backup")

    assert sorted(path.name for path in tmp_path.rglob("*")) == ["backup", "home", "prepare.lock"]
