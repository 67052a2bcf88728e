import errno
import json
import random
from datetime import timedelta
from pathlib import Path

import pytest
import zstandard
from django.utils import timezone

from core import nodes
from core.models import Conversation, Project
from sessions_app.models import Session
from transcripts.models import ArchivedFile, Passage, Trashed
from transcripts.scanning import readers, statistics
from transcripts.scanning.scanner import Scanner
from transcripts.storage import archive, places, sweeps


@pytest.fixture
def full(chat):
    """A conversation with a sub-agent and a side file."""
    output = chat.side_file("tool-results/big.txt", "walrus in full")
    chat.user("hello").call("Bash", "preview", noted={"persistedOutputPath": str(output)})
    chat.agent = chat.sub_agent("Look around").assistant("narwhal")
    return chat.aged()


def unpacked(copy):
    with zstandard.open(copy) as stream:
        return stream.read()


def kept_files(settings):
    return [
        path for name in ("archive", "trash") for path in (settings.HOME / name).rglob("*") if path.is_file()
    ]


def test_a_deleted_conversation_is_read_searched_and_put_back(full, scan, get, search, admin):
    files = full.files()
    scan()
    assert {path: unpacked(places.in_archive(path)) for path in files} == full.files() == files
    use = get("/api/transcripts/archive")
    assert use["original_bytes"] == sum(map(len, files.values()))
    assert use["archive_bytes"] == sum(places.in_archive(path).stat().st_size for path in files)
    full.vanish()
    scan()

    assert get(full.url)["place"] == "archive"
    (hit,) = search("walrus")
    assert get(f"{full.url}/messages/{hit['message_id']}")["text"] == "walrus in full"
    assert get(f"{full.url}/agents")["results"][0]["name"] == "Look around"
    assert get(f"{full.url}/messages", agent=full.agent.agent_id)["results"][-1]["text"] == "narwhal"

    assert admin.post(f"{full.url}/restore").json()["place"] == "live"
    scan()
    assert (full.files(), len(search("walrus"))) == (files, 1)
    assert admin.post(f"{full.url}/restore").json()["code"] == "NOT_TRASHED"


def test_no_change_to_a_file_and_no_crash_loses_what_was_archived(chat):
    dice, held = random.Random(7), []
    copy = places.in_archive(chat.raw(b"").path)
    for _ in range(80):
        content = chat.path.read_bytes()
        change = dice.choice(["grow", "grow", "grow", "shrink", "edit", "torn frame", "lost row"])
        if change == "shrink":
            content = content[: len(content) // 2]
        elif change == "edit":
            content = content[: len(content) // 2] + dice.randbytes(len(content))
        else:
            content += dice.randbytes(dice.randint(1, 300))
        if change == "torn frame" and copy.exists():
            copy.write_bytes(copy.read_bytes() + zstandard.compress(b"unfinished")[:9])
        elif change == "lost row":
            ArchivedFile.objects.all().delete()
        chat.path.write_bytes(content)
        archive.keep(chat.path, chat.sid)
        held.append(content)
        assert unpacked(copy) == content

    versions = [unpacked(path) for path in copy.parent.iterdir()]
    assert all(any(version.startswith(content) for version in versions) for content in held)
    row = ArchivedFile.objects.get()
    assert row.stored_size + row.earlier_size == sum(path.stat().st_size for path in copy.parent.iterdir())


def test_a_side_file_that_comes_late_is_archived_and_a_link_is_not(full, scan, tmp_path):
    scan()
    late = full.side_file("tool-results/late.txt", "late")
    (tmp_path / "private").write_text("private")
    (full.folder / "link").symlink_to(tmp_path / "private")
    scan()

    assert unpacked(places.in_archive(late)) == b"late"
    assert not places.in_archive(full.folder / "link").exists()


def test_a_damaged_copy_is_reported_and_not_put_back(full, scan, admin):
    scan()
    full.vanish()
    copy = places.in_archive(full.path)
    for damaged in (copy.read_bytes()[:-20], b"not compressed"):
        copy.write_bytes(damaged)
        answer = admin.post(f"{full.url}/restore").json()
        assert (answer["code"], str(copy) in answer["error"], full.path.exists()) == (
            "FILE_ERROR",
            True,
            False,
        )


def test_an_excluded_folder_is_neither_archived_nor_searched(
    new_chat, scan, search, configure, listed, admin
):
    earlier, deleted = (new_chat("/srv/secret").user("walrus") for _ in range(2))
    scan()
    deleted.vanish()
    configure("transcript_excluded_folders", ["/srv/secret/"])
    assert search("walrus") == []
    inside, beside = new_chat("/srv/secret/deep").user("walrus"), new_chat("/srv/secret-not").user("walrus")
    scan()

    assert [hit["claude_session_id"] for hit in search("walrus")] == [beside.sid]
    chats = (earlier, inside, beside, deleted)
    assert [places.in_archive(chat.path).exists() for chat in chats] == [False, False, True, True]
    assert (Passage.objects.count(), len(listed())) == (2, 4)

    configure("transcript_excluded_folders", [])
    scan()
    assert len(search("walrus")) == ArchivedFile.objects.count() == 4
    for typed in ("secret", "/srv/secret/*"):
        assert admin.patch("/api/settings/transcript_excluded_folders", {"value": [typed]}).status_code == 400


@pytest.mark.parametrize("is_scanned", [True, False])
def test_excluding_a_folder_keeps_what_only_the_archive_has(chat, scan, configure, is_scanned):
    first = chat.user("The first version").path.read_bytes()
    scan()
    chat.path.unlink()
    chat.user("Another")
    if is_scanned:
        scan()
    configure("transcript_excluded_folders", ["/srv/shop"])
    scan()

    assert first in map(unpacked, places.in_archive(chat.path).parent.iterdir())


def test_a_folder_that_is_included_again_while_serving_returns_whole(chat, search, configure, monkeypatch):
    def catch_up():
        while not indexer.round():
            pass

    monkeypatch.setitem(readers.sweeps, "archive", readers.Sweep("archive", sweeps.sweep_archive, lambda: 0))
    indexer = Scanner(watcher=lambda progress: None)
    chat.user("walrus")
    catch_up()
    for folders in (["/srv/shop"], []):
        configure("transcript_excluded_folders", folders)
        catch_up()
    chat.user("narwhal")
    catch_up()

    assert (len(search("walrus")), len(search("narwhal"))) == (1, 1)


def test_an_excluded_project_stays_excluded_when_its_folder_moves(
    new_chat, scan, search, configure, admin, tmp_path
):
    old, new = tmp_path / "acme", tmp_path / "acme-2"
    old.mkdir()
    project = admin.post("/api/projects", {"path": str(old)}).json()
    new_chat(str(old)).user("hello").record("ai-title", aiTitle="The walrus deal")
    configure("transcript_excluded_folders", [str(old)])
    scan()

    old.rename(new)
    assert admin.patch(f"/api/projects/{project['id']}", {"path": str(new)}).status_code == 200
    new_chat(str(new)).user("More on the walrus")
    scan()

    assert (search("walrus"), ArchivedFile.objects.count()) == ([], 0)


def test_an_excluded_projects_worktrees_are_left_out_even_once_it_is_deleted(
    new_chat, scan, search, configure, admin, tmp_path
):
    project = admin.post("/api/projects", {"path": str(tmp_path)}).json()
    pooled, other = (new_chat(f"/volume/worktrees/{name}").user("walrus") for name in ("acme-1", "shop-1"))
    Conversation.objects.create(pk=pooled.sid, project_id=project["id"], cwd="/volume/worktrees/acme-1")
    configure("transcript_excluded_folders", [str(tmp_path)])

    def kept():
        scan()
        archived = ArchivedFile.objects.values_list("claude_session_id", flat=True)
        return [hit["claude_session_id"] for hit in search("walrus")], list(archived)

    assert kept() == ([other.sid], [other.sid])
    assert admin.delete(f"/api/projects/{project['id']}").status_code == 204
    pooled.user("More on the walrus")
    assert kept() == ([other.sid], [other.sid])


def test_retention_drops_only_old_conversations_that_the_cli_has_deleted(new_chat, scan, configure, listed):
    old, recent, still_there = (new_chat().user("hello").aged(days) for days in (100, 10, 100))
    scan()
    old.vanish()
    recent.vanish()
    scan()
    assert len(listed()) == 3

    configure("transcript_archive_retention_days", 30)
    scan()
    assert set(listed()) == {recent.sid, still_there.sid}
    assert not places.in_archive(old.path).exists()


@pytest.mark.parametrize("is_another_disk", [False, True])
def test_trash_and_restore_move_every_file(
    full, scan, admin, get, search, listed, monkeypatch, is_another_disk
):
    def across_disks(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    files = full.files()
    scan()
    if is_another_disk:
        monkeypatch.setattr(Path, "rename", across_disks)
    assert admin.post(f"{full.url}/trash").json()["place"] == "trash"
    scan()

    assert list(full.path.parent.iterdir()) == []
    trash_folder = Path(nodes.local().transcripts.trash_folder(full.sid))
    sidecar = json.loads((trash_folder / ".trashmeta.json").read_text())
    assert (sidecar["trashed_by"], set(sidecar["files"])) == ("admin", set(map(str, files)))
    assert (listed(), listed(trashed=True), search("walrus")) == ([], [full.sid], [])
    assert get(f"{full.url}/messages")["results"][0]["text"] == "hello"
    assert admin.post(f"{full.url}/trash").json()["code"] == "ALREADY_TRASHED"

    assert admin.post(f"{full.url}/restore").status_code == 200
    scan()
    assert (full.files(), listed(), len(search("walrus"))) == (files, [full.sid], 1)
    assert not trash_folder.exists()


def test_a_users_own_copy_and_a_links_target_are_left_alone(full, scan, admin, tmp_path):
    content, own_copy = full.path.read_bytes(), full.path.with_name("backup.jsonl")
    own_copy.write_bytes(content)
    full.path.symlink_to(full.path.rename(tmp_path / "elsewhere"))
    scan()

    admin.post(f"{full.url}/trash")
    admin.post(f"{full.url}/restore")
    assert full.path.read_bytes() == content
    assert admin.delete(full.url).status_code == 204
    assert own_copy.read_bytes() == (tmp_path / "elsewhere").read_bytes() == content


def test_a_failed_move_leaves_every_file_in_place(full, admin, monkeypatch, listed):
    def rename(source, target, rename=Path.rename):
        if source == full.path:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(source, target)

    files = full.files()
    monkeypatch.setattr(Path, "rename", rename)

    assert "disk is full" in admin.post(f"{full.url}/trash").json()["error"]
    assert (full.files(), listed(trashed=True)) == (files, [])


def test_a_conversation_in_use_is_refused_unless_forced(full, admin, tmp_path):
    def refusals():
        answers = (admin.post(f"{full.url}/trash"), admin.delete(full.url))
        return {(answer.status_code, answer.json()["code"]) for answer in answers}

    full.agent.assistant("still working")
    assert refusals() == {(409, "ACTIVE")}
    full.aged()
    project = Project.objects.create(path=tmp_path)
    Session.objects.create(project=project, claude_session_id=full.sid, status="running")
    assert refusals() == {(409, "ACTIVE")}

    assert admin.post(f"{full.url}/trash", {"force": True}).status_code == 200
    assert admin.delete(f"{full.url}?force=1").status_code == 204


def test_a_transcript_written_again_after_trash_is_neither_replaced_nor_swept(full, scan, admin):
    admin.post(f"{full.url}/trash")
    written = full.user("the agent went on").path.read_bytes()

    assert admin.post(f"{full.url}/restore").json()["code"] == "EXISTS"
    Trashed.objects.update(at=timezone.now() - timedelta(days=8))
    scan()
    assert full.path.read_bytes() == written
    assert places.in_trash(full.path, full.sid).exists()


@pytest.mark.parametrize("way", ["at once", "unscanned", "by the sweep"])
def test_purge_leaves_only_the_token_counts(full, scan, admin, get, listed, settings, way):
    if way != "unscanned":
        scan()
    if way == "by the sweep":
        admin.post(f"{full.url}/trash")
        scan()
        assert listed(trashed=True) == [full.sid]
        Trashed.objects.update(at=timezone.now() - timedelta(days=8))
    else:
        assert admin.delete(full.url).status_code == 204
    scan()

    assert list(full.path.parent.iterdir()) == kept_files(settings) == listed() == listed(trashed=True) == []
    assert not Passage.objects.exists()
    assert admin.get(f"{full.url}/messages").status_code == admin.delete(full.url).status_code == 404
    assert get("/api/usage/stats", days=3650)["totals"]["output"] == 15


@pytest.mark.parametrize("removal", ["purge", "exclusion"])
def test_a_copy_whose_row_was_lost_in_a_crash_is_still_removed(chat, scan, admin, configure, removal):
    copy = places.in_archive(chat.user("walrus").aged().path)
    scan()
    ArchivedFile.objects.all().delete()
    assert copy.exists()
    if removal == "purge":
        admin.post(f"{chat.url}/trash")
        admin.delete(chat.url)
    else:
        configure("transcript_excluded_folders", [chat.cwd])
        scan()
    assert not copy.exists()


def test_a_first_copy_that_fails_is_reported_and_holds_up_no_other(new_chat, scan):
    blocked, sound = new_chat("/srv/blocked").user("walrus"), new_chat("/srv/sound").user("walrus")
    folder = places.in_archive(blocked.path).parent
    folder.parent.mkdir(parents=True)
    folder.touch()
    scan()
    assert [row.path for row in ArchivedFile.objects.all()] == [str(sound.path)]
    assert [file.path for file in statistics.problems().files] == [str(blocked.path)]
