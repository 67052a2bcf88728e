"""Trash, restore, purge, move, artifacts and draining, for a conversation on a host."""

import math
import os
import shutil
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from artifacts import copies, draining, upkeep
from artifacts.models import Artifact
from common.errors import Refusal
from core import nodes, options
from core.models import Account, Host, Project
from operations.backups import contents
from tests.artifacts.workshop import Workshop
from tests.hosts.mirror.test_copying import found
from tests.support.conversation_files import Chat
from transcripts.mirror import copying, fetching, places
from transcripts.models import TranscriptFile, Trashed
from transcripts.scanning import readers, scanner
from transcripts.storage import account_moves, resuming
from usage.models import LedgerEntry


@pytest.fixture
def chat(machine):
    chat = machine.chat().user("walrus").assistant("Yes")
    chat.sub_agent("Look around").assistant("walrus too")
    chat.aged(days=30)
    machine.sync()
    return chat


def files_with(word, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if word in path.read_bytes() or path.suffix == ".zst"]


def test_a_conversation_is_trashed_restored_and_put_back_on_its_host(machine, chat, admin, get):
    files = chat.files()
    assert admin.post(f"{chat.url}/trash").json()["place"] == "trash"
    machine.sync()
    assert (chat.files(), machine.is_mirrored()) == ({}, True)
    assert "walrus" in str(get(f"/claude-sessions/{chat.sid}/messages"))
    assert admin.post(f"{chat.url}/restore").json()["place"] == "live"
    assert (chat.files(), machine.is_mirrored()) == (files, True)

    chat.vanish()  # and the mirror has not heard of it
    assert admin.post(f"{chat.url}/restore").json()["place"] == "live"
    machine.sync()
    assert (chat.files(), machine.is_mirrored(), found(get, "Yes")) == (files, True, [chat.sid])


def test_an_offline_host_is_no_deletion_and_its_files_are_not_changed(machine, chat, admin, get, settings):
    trashed = machine.chat().user("narwhal").aged()
    machine.sync()
    admin.post(f"{trashed.url}/trash")
    Trashed.objects.update(at=timezone.now() - timedelta(days=30))
    options.change(actor="test", key="transcript_archive_retention_days", value=1)
    machine.become(Host.State.OFFLINE)
    scanner.scan()

    answers = [admin.post(f"{chat.url}/trash"), admin.delete(chat.url), admin.post(f"{trashed.url}/restore")]
    assert [answer.status_code for answer in answers] == [503] * 3
    assert [row["place"] for row in get("/claude-sessions")["results"]] == ["live"]
    assert not TranscriptFile.objects.filter(claude_session_id=chat.sid, is_gone=True)
    assert len(get("/usage/window")["results"]) == 2
    assert Trashed.objects.exists()

    machine.become(Host.State.ONLINE)
    scanner.scan()
    assert not Trashed.objects.exists()
    assert all(path.suffix == ".zst" for path in files_with(b"narwhal", machine.root, settings.HOME))


@pytest.mark.parametrize("state", [Host.State.ONLINE, Host.State.LOST])
def test_a_purge_reaches_the_host_even_one_that_was_lost(machine, chat, admin, get, settings, state):
    machine.become(state)
    assert admin.delete(chat.url).status_code in (200, 204)
    assert files_with(b"walrus", settings.HOME) == []
    assert bool(chat.files()) == (state == Host.State.LOST)

    machine.become(Host.State.ONLINE)
    machine.sync()
    assert files_with(b"walrus", machine.root, settings.HOME) == found(get, "walrus") == []
    assert LedgerEntry.objects.count() == 3


def test_a_conversation_moves_between_accounts_of_its_host_and_to_no_other(machine, chat, get):
    other = machine.add_account(machine.root / "other")
    with pytest.raises(Refusal, match="another machine"):
        account_moves.relocate(chat.sid, source=machine.account, target=Account.objects.get(host=None))

    account_moves.relocate(chat.sid, source=machine.account, target=other)
    machine.sync()
    assert (chat.files(), len(list((machine.root / "other").rglob("*.jsonl")))) == ({}, 2)
    assert found(get, "Yes") == [chat.sid]
    assert set(TranscriptFile.objects.values_list("account", "is_gone")) == {(other.pk, False)}


def test_artifacts_are_read_on_their_host_wait_for_it_and_outlive_it(machine, admin, get, tmp_path):
    shop = Workshop(admin, machine.config_dir, machine.project)
    (tmp_path / "own").mkdir()
    (tmp_path / "own/secret.md").write_text("The server's")
    Project.objects.create(name="own", path=tmp_path / "own")
    shop.chat.user("walrus")
    shop.publish(tmp_path / "own/secret.md")
    shop.publish(shop.put("report.md", "First"))
    fetching.fetch_all(machine.id)
    machine.become(Host.State.OFFLINE)
    assert shop.listed() == {}

    machine.become(Host.State.ONLINE)
    assert shop.raw("report.md").content == b"First"
    assert Artifact.objects.get(local_path__endswith="secret.md").sha256 is None
    assert shop.raw("secret.md").status_code >= 400
    machine.become(Host.State.OFFLINE)
    (tmp_path / "own/secret.md").unlink()
    assert upkeep.prune(actor="test") == 0
    with pytest.raises(Refusal, match="offline"):
        draining.drain(machine.id)

    machine.become(Host.State.ONLINE)
    shop.put("report.md", "Last")
    shop.chat.user("narwhal")
    draining.drain(machine.id)
    machine.become(Host.State.LOST)
    shutil.rmtree(machine.root)
    assert (shop.raw("report.md").content, found(get, "narwhal")) == (b"Last", [shop.chat.sid])


def test_a_pools_host_that_is_made_again_gets_its_conversation_from_the_mirror(machine, admin, get):
    Host.objects.update(phase=Host.Phase.READY)
    options.change(actor="test", key="transcript_excluded_folders", value=[str(machine.folder)])
    resumed, other = machine.chat().user("walrus"), machine.chat().user("narwhal")
    resumed.sub_agent("Look around")
    files = resumed.files()
    draining.drain(machine.id)
    shutil.rmtree(machine.config_dir / "projects")
    machine.sync()

    assert resuming.can_put_back(resumed.sid, machine.mirror.parent)
    assert admin.post(f"{resumed.url}/restore").status_code == 200
    assert (resumed.files(), other.files()) == (files, {})
    assert "narwhal" in str(get(f"/claude-sessions/{other.sid}/messages"))


def test_a_backup_has_the_archives_copy_which_a_new_home_finds(machine, chat, get, settings, tmp_path):
    for path in list(contents.files()):
        copy = tmp_path / "restored" / path.relative_to(settings.HOME)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    shutil.rmtree(settings.HOME)
    settings.HOME = tmp_path / "restored"
    assert list(settings.HOME.rglob("*.jsonl")) == []
    copying._mirrors.clear()

    scanner.scan()
    assert get(f"/claude-sessions/{chat.sid}")["place"] == "archive"
    machine.sync()
    assert (get(f"/claude-sessions/{chat.sid}")["place"], found(get, "Yes")) == ("live", [chat.sid])


def test_a_deleted_hosts_conversations_stay_and_its_mirror_goes_with_the_last_purge(
    machine, chat, admin, get, settings
):
    options.change(actor="test", key="transcript_excluded_folders", value=[str(machine.root / "private")])
    excluded = Chat(machine.config_dir, machine.root / "private").user("narwhal").aged()
    machine.sync()
    machine.project.delete()
    machine.account.delete()
    assert admin.delete(f"/api/hosts/{machine.id}").status_code == 204
    scanner.scan()

    assert [path.stem for path in machine.mirror.rglob("*.jsonl")] == [excluded.sid]
    assert (get(f"/claude-sessions/{chat.sid}")["place"], found(get, "Yes")) == ("archive", [chat.sid])
    for kept, word in ((chat, "walrus"), (excluded, "narwhal")):
        assert word in str(get(f"/claude-sessions/{kept.sid}/messages"))
        assert admin.delete(kept.url).status_code in (200, 204)
    scanner.scan()
    assert files_with(b"walrus", settings.HOME) == files_with(b"narwhal", settings.HOME) == []
    assert not places.folder(machine.id).parent.exists()


def test_a_destroyed_hosts_mirror_goes_to_the_archive_after_a_month_and_can_still_be_resumed(
    machine, chat, admin, settings
):
    def scan_at_age(days):
        for path in places.folder(machine.id).rglob("*"):
            os.utime(path, (time.time() - days * 86_400,) * 2)
        scanner.scan()

    files = chat.files()
    Host.objects.update(phase=Host.Phase.GONE)
    machine.become(Host.State.LOST)
    shutil.rmtree(machine.config_dir / "projects")
    scan_at_age(29)
    assert machine.mirror.exists()

    [copy] = settings.HOME.rglob(f"{chat.sid}.jsonl.zst")
    whole = copy.read_bytes()
    copy.write_bytes(bytes(len(whole)))
    scan_at_age(31)
    assert [path.stem for path in machine.mirror.rglob("*.jsonl")] == [chat.sid], "its copy is damaged"
    copy.write_bytes(whole)
    scan_at_age(31)
    assert not machine.mirror.exists()

    assert resuming.can_put_back(chat.sid, machine.mirror.parent)
    Host.objects.update(phase=Host.Phase.READY)
    machine.become(Host.State.ONLINE)
    assert admin.post(f"{chat.url}/restore").status_code == 200
    assert chat.files() == files


def test_a_host_that_has_just_failed_to_answer_is_drained_of_its_artifacts(machine, admin, monkeypatch):
    shop = Workshop(admin, machine.config_dir, machine.project)
    shop.chat.user("walrus")
    shop.publish(shop.put("report.md", "Last"))
    monkeypatch.setattr(readers.extractors["artifacts"], "_resting_until", {machine.id: math.inf})

    draining.drain(machine.id)

    assert Artifact.objects.get().size == len("Last")


def test_a_host_is_asked_once_about_all_files_that_have_no_copy(machine, admin, monkeypatch):
    shop = Workshop(admin, machine.config_dir, machine.project)
    shop.chat.user("walrus")
    for number in range(20):
        shop.publish(machine.folder / f"{number}.md")
    machine.sync()
    shop.put("7.md", "Back")
    shop.put("8.md", "Too")
    asked, for_bulk = [], nodes.for_bulk
    monkeypatch.setattr(nodes, "for_bulk", lambda host_id: asked.append(host_id) or for_bulk(host_id))

    copies.CopyRound(machine.id).run()
    assert asked.count(machine.id) == 4  # for its roots, which files are there, and the two that are
    assert upkeep.prune(actor="test") == 18
    assert asked.count(machine.id) == 5


def test_copying_that_ran_out_of_time_goes_on_where_it_stopped(machine, admin, monkeypatch):
    shop = Workshop(admin, machine.config_dir, machine.project)
    shop.chat.user("walrus")
    for name in ("a.md", "b.md"):
        shop.publish(machine.folder / name)
    machine.sync()
    for name in ("a.md", "b.md"):
        shop.put(name, name)
    monkeypatch.setattr(copies, "SLICE_S", 0)
    sweep = copies.RootsSweep()

    stored = [(sweep(), Artifact.objects.exclude(sha256=None).count()) for _ in range(3)]

    assert stored == [(readers.UNFINISHED, 1), (readers.UNFINISHED, 2), (None, 2)]
