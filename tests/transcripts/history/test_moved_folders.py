"""An account's config folder gets a new path, as after a restore on another machine."""

import itertools
import os
import shutil

import pytest

from core.models import Account
from hosts import checks
from transcripts.models import ArchivedFile, TranscriptFile
from transcripts.storage import places, resuming


@pytest.fixture
def chat(chat):
    output = chat.side_file("tool-results/big.txt", "walrus in full")
    chat.user("hello").call("Bash", "preview", noted={"persistedOutputPath": str(output)})
    chat.sub_agent("Look around").assistant("narwhal")
    return chat.aged()


@pytest.fixture
def moved(tmp_path):
    return tmp_path / "moved"


@pytest.fixture
def edit_account(admin, moved):
    def edit():
        url = f"/api/accounts/{Account.objects.get(is_default=True).pk}"
        assert admin.patch(url, {"config_dir": str(moved)}).status_code == 200

    return edit


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_archive_and_the_trash_restore_into_the_new_folder(
    chat, new_chat, config_dir, moved, edit_account, scan, admin, search
):
    binned = new_chat().user("okapi").aged()
    files = contents(config_dir)
    scan()
    admin.post(f"{binned.url}/trash")
    shutil.rmtree(config_dir)
    scan()
    assert "is gone" in checks.account(Account.objects.get()).detail

    edit_account()
    scan()

    assert resuming.can_put_back(chat.sid, moved)
    assert len(search("walrus")) == 1
    assert [admin.post(f"{one.url}/restore").json()["place"] for one in (chat, binned)] == ["live"] * 2
    assert (contents(moved), config_dir.exists()) == (files, False)


@pytest.mark.parametrize("way", ["copied before", "copied after", "linked"])
def test_transcripts_that_come_along_are_kept_and_found_once(
    way, chat, config_dir, moved, edit_account, scan, get, search
):
    def counts():
        found = [len(search(word)) for word in ("walrus", "narwhal")]
        return found, get("/api/transcripts/archive"), get("/api/usage/stats", days=3650)["totals"]

    scan()
    before = counts()
    if way == "linked":
        config_dir.rename(moved)
        config_dir.symlink_to(moved)
    elif way == "copied before":
        shutil.copytree(config_dir, moved)
        edit_account()
    else:
        edit_account()
        scan()
        shutil.copytree(config_dir, moved, dirs_exist_ok=True)
    scan()

    assert counts() == before
    assert before[0] == [1, 1]
    assert get(chat.url)["place"] == "live"


def test_nothing_leaves_a_folder_that_another_account_still_uses(chat, config_dir, edit_account, scan):
    Account.objects.create(name="Sharer", config_dir=config_dir)
    scan()
    edit_account()
    scan()

    assert TranscriptFile.objects.get(path=chat.path).account.name == "Sharer"
    assert places.in_archive(chat.path).exists()


@pytest.mark.parametrize("renames", range(1, 6))
def test_a_move_that_is_cut_short_is_finished_by_the_next_scan(
    renames, chat, config_dir, moved, edit_account, scan, settings, monkeypatch
):
    for _ in range(2):  # each rewrite leaves an earlier version in the archive
        scan()
        chat.path.write_bytes(chat.path.read_bytes().replace(b"hello", b"hello again"))
    scan()
    kept = contents(places.archive_folder() / config_dir.relative_to("/"))
    edit_account()
    rename, done = os.renames, itertools.count(1)

    def crashing(old, new):
        rename(old, new)
        if next(done) == renames:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "renames", crashing)
    with pytest.raises(KeyboardInterrupt):
        scan()
    scan()

    assert contents(places.archive_folder() / moved.relative_to("/")) == kept
    assert len(contents(places.archive_folder())) == len(kept)
    assert not ArchivedFile.objects.filter(path__startswith=config_dir).exists()
