"""A conversation's files go to another project folder, as they do when its agent enters a worktree."""

import itertools
import shutil

import pytest

from tests.support.reads import counted_reads
from transcripts.models import ArchivedFile, TranscriptFile
from transcripts.scanning import moves, scanner
from transcripts.storage import places
from usage import reports


@pytest.fixture
def chat(chat):
    chat.side_file("tool-results/big.txt", "in full")
    chat.user("walrus").sub_agent("Look around").assistant("narwhal")
    return chat.record("ai-title", aiTitle="Tusks")


def move(chat, folder, *, between=lambda: None):
    target = chat.config_dir / "projects" / folder
    target.mkdir(exist_ok=True)
    chat.path = shutil.move(chat.path, target / chat.path.name)
    between()
    chat.folder = shutil.move(chat.folder, target / chat.folder.name)
    return chat


@pytest.fixture
def has_each_once(search, get, listed):
    def check(chat):
        files = chat.files()
        assert [len(search(word)) for word in ("walrus", "narwhal", "tusks")] == [1, 1, 1]
        assert sorted(ArchivedFile.objects.values_list("path", flat=True)) == sorted(map(str, files))
        assert len(list(places.archive_folder().rglob("*.zst"))) == len(files)
        for path, content in files.items():
            with places.decompressed(places.in_archive(path)) as copy:
                assert copy.read() == content
        assert (TranscriptFile.objects.count(), listed(), get(chat.url)["place"]) == (2, [chat.sid], "live")
        assert [agent["name"] for agent in get(f"{chat.url}/agents")["results"]] == ["Look around"]
        return True

    return check


@pytest.mark.parametrize("scans_halfway", [False, True])
def test_all_that_is_kept_follows_there_and_back(chat, scan, has_each_once, scans_halfway):
    home = chat.path.parent.name
    scan()
    for folder in ("-worktree", home):
        move(chat, folder, between=scan if scans_halfway else lambda: None).assistant("more")
        scan()
        assert has_each_once(chat)
    assert reports.of_conversations([chat.sid]).totals.requests == 4


def test_a_running_indexer_follows_without_reading_the_file_again(chat, search):
    chat.record("progress", data="x" * 5_000_000)
    indexer = scanner.Scanner(watcher=lambda _: None)
    while not indexer.round():
        pass
    move(chat, "-worktree").user("okapi")
    with counted_reads() as reads:
        while not indexer.round():
            pass
    assert ([len(search(word)) for word in ("walrus", "okapi")], reads.bytes < 1_000_000) == ([1, 1], True)


def test_what_an_earlier_release_kept_twice_is_joined(chat, scan, has_each_once, monkeypatch):
    scan()
    with monkeypatch.context() as earlier:
        earlier.setattr(moves, "follow_files", lambda *_: False)
        move(chat, "-worktree").assistant("more")
        scan()
    assert TranscriptFile.objects.count() == 4
    scan()
    assert has_each_once(chat)


@pytest.mark.parametrize("steps", range(4))
def test_a_crash_while_following_loses_nothing(chat, scan, has_each_once, monkeypatch, steps):
    scan()
    move(chat, "-worktree")
    rename, calls = moves.archive.rename, itertools.count()

    def crashing(original, moved):
        rename(original, moved)
        if next(calls) == steps:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(moves.archive, "rename", crashing)
        with pytest.raises(KeyboardInterrupt):
            scan()
    scan()
    assert has_each_once(chat)


def test_a_restore_just_after_a_move_writes_no_second_copy(chat, scan, admin, config_dir):
    scan()
    move(chat, "-worktree")
    admin.post(f"{chat.url}/restore")
    assert list(config_dir.glob("projects/*/*.jsonl")) == [chat.path]


def test_another_file_of_the_same_name_does_not_take_the_archives_copy(chat, new_chat, scan, search):
    scan()
    content = chat.path.read_bytes()
    chat.vanish()
    new_chat("/srv/other", sid=chat.sid).user("okapi")
    scan()
    with places.decompressed(places.in_archive(chat.path)) as copy:
        assert (copy.read(), len(search("walrus"))) == (content, 1)
