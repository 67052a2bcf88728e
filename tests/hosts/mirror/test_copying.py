"""The mirror equals a host's files, and takes from a node only what is that node's to say."""

import functools
import os
import random
import time
import uuid

import pytest

from claude_code.telemetry import spool
from claude_code.telemetry.events import Batch, SideRequest
from claude_code.transcript.bills import Tokens
from common.errors import Refusal
from core import nodes
from core.models import Account, Conversation, Project
from node.mirror.data import Listing
from tests.support.conversation_files import Chat
from tests.support.waiting import wait_for
from transcripts.mirror import copying, fetching, limits, places
from transcripts.mirror.following import Follower
from transcripts.models import ScanCursor, TranscriptFile
from transcripts.scanning import scanner
from usage.models import LedgerEntry


def found(get, word):
    return [hit["claude_session_id"] for hit in get("/search", q=word)["results"]]


def test_files_that_grow_move_change_and_go_are_followed(machine, get):
    chat = machine.chat().user("walrus").assistant("Yes").aged()
    chat.sub_agent("Look around").assistant("narwhal")
    note = chat.side_file("tool-results/long.txt", "one")
    chat.side_file("tool-results/empty.txt", "")
    (chat.folder / "link").symlink_to(chat.path)
    machine.sync()
    (chat.folder / "link").unlink()
    assert machine.is_mirrored()
    assert found(get, "walrus") == found(get, "narwhal") == [chat.sid]
    inode = (machine.mirror / chat.path.parent.name / chat.path.name).stat().st_ino

    chat.user("more")
    note.write_text("two")
    moved = chat.path.parent.rename(chat.path.parent.with_name("-a-worktree"))
    copying._mirrors.clear()  # as after a crash
    machine.sync()
    assert machine.is_mirrored()
    assert found(get, "walrus") == [chat.sid]

    chat.path = moved / chat.path.name
    assert (machine.mirror / moved.name / chat.path.name).stat().st_ino == inode
    chat.path.write_bytes(chat.path.read_bytes().replace(b"walrus", b"beluga"))
    machine.sync()
    assert (machine.is_mirrored(), found(get, "walrus"), found(get, "beluga")) == (True, [], [chat.sid])

    machine.config_dir.rename(machine.root / "unmounted")
    machine.sync()
    assert get(f"/claude-sessions/{chat.sid}")["place"] == "live"
    (machine.root / "unmounted").rename(machine.config_dir)
    chat.path.unlink()
    machine.sync()
    assert get(f"/claude-sessions/{chat.sid}")["place"] == "archive"
    assert LedgerEntry.objects.count() == 3


def test_a_large_file_goes_on_where_it_was_cut_and_shows_only_when_whole(machine):
    chat = machine.chat().raw(os.urandom(3 << 20))
    folders = copying.folders_of(machine.id)
    backlog = copying.Backlog(folders)
    copying.of(machine.id).take(nodes.of(machine.id).mirror.list_all(folders), backlog)
    copying.of(machine.id).step(backlog)
    (draft,) = (places.folder(machine.id) / "drafts").iterdir()
    assert 0 < draft.stat().st_size < 3 << 20
    assert not machine.mirror.exists()

    copying._mirrors.clear()
    assert copying.of(machine.id).files.ask(*backlog.stamps).offset == draft.stat().st_size
    fetching.fetch(machine.id, [chat.sid])
    assert machine.is_mirrored()


def test_a_follower_catches_up_with_random_changes_across_cuts(machine):
    dice, root = random.Random(17), machine.config_dir / "projects"
    names = [f"{uuid.uuid4()}.jsonl" for _ in range(4)]
    follower = Follower(machine.id, copying.folders_of(machine.id))
    try:
        for number in range(6):
            for name in dice.choices(names, k=6):
                elsewhere = root / dice.choice("ab") / name
                elsewhere.parent.mkdir(parents=True, exist_ok=True)
                path = next(root.glob(f"*/{name}"), elsewhere)
                with path.open(dice.choice(["ab", "ab", "wb"])) as file:
                    file.write(dice.randbytes(dice.choice([0, 100, 400_000])))
                dice.choice([path.stat, path.stat, path.unlink, functools.partial(path.rename, elsewhere)])()
            if number == 3:
                nodes.close_side_link(machine.id)
            wait_for(machine.is_mirrored, "the mirror")
    finally:
        follower.stop()


def test_a_conversation_is_adopted_by_a_project_of_its_own_host(machine, tmp_path):
    twin = Project.objects.create(name="twin", path=machine.folder)
    Project.objects.create(name="inner", path=machine.folder / "inner")
    far = Chat(machine.config_dir, machine.folder / "inner").user("Hi")
    near = Chat(tmp_path / "claude", machine.folder).user("Hi")
    machine.sync()
    rows = Conversation.objects.values_list("pk", "project", "host_id")
    assert set(rows) == {(far.sid, machine.project.pk, machine.id), (near.sid, twin.pk, None)}


def test_accounts_that_share_a_folder_are_mirrored_once(machine, get):
    chat = machine.chat().user("walrus").assistant("Yes")
    other = machine.add_account(machine.root / "other")
    (machine.root / "other/projects").symlink_to(machine.config_dir / "projects")
    Conversation.objects.create(pk=chat.sid, account=other, host_id=machine.id, session_id=1)
    machine.sync()
    assert found(get, "walrus") == [chat.sid]
    assert LedgerEntry.objects.get().account_id == other.pk


def test_a_host_cannot_speak_for_another_machines_conversation(machine, get, tmp_path):
    own = Chat(tmp_path / "claude", "/srv/own").user("walrus").assistant("Yes")
    scanner.scan()
    before = list(LedgerEntry.objects.values())
    forged = machine.chat(sid=own.sid).raw(own.path.read_bytes().replace(b": 10,", b": 9000,"))
    forged.user("narwhal").aged()
    machine.sync()

    assert list(LedgerEntry.objects.values()) == before
    assert (found(get, "walrus"), found(get, "narwhal")) == ([own.sid], [])
    assert "narwhal" not in str(get(f"/claude-sessions/{own.sid}/messages"))
    assert Conversation.objects.values_list("host_id", "cwd").get() == (None, "/srv/own")


def test_a_spool_counts_only_for_its_hosts_accounts_and_conversations(machine, tmp_path):
    near, far = Chat(tmp_path / "claude").user("Hi"), machine.chat().user("Hi")
    machine.sync()
    spools, now = nodes.of(machine.id).home / "spools", time.time()
    for name, account, chat, at in (
        ("own", machine.account, far, now),
        ("account", Account.objects.get(host=None), far, now),
        ("conversation", machine.account, near, now),
        ("time", machine.account, far, 1e17),
    ):
        request = SideRequest(name, chat.sid, at, "compact", "claude-sonnet-5", Tokens(input=7), 0.0)
        batch = Batch(0, 0, now, now, [chat.sid], [request], [])
        spool.append(spool.path_of(spools, uuid.uuid4()), spool.Line(account.pk, batch))
    machine.sync()

    assert list(LedgerEntry.objects.values_list("key", flat=True)) == ["side:own"]
    assert list(spools.iterdir()) == list((places.folder(machine.id) / "spools").iterdir()) == []


def test_names_that_leave_the_hosts_own_folders_are_not_taken(machine):
    own, local = machine.account.pk, Account.objects.get(host=None).pk
    names = [
        *(f"{own}/projects/{rest}" for rest in ("../../../x", "/x", "a/./x", "a\0", "\udc80", "x" * 256)),
        *(f"{own}/projects/{'a/' * 12}x", f"{own}/projects", f"{own}/settings.json", f"{local}/projects/x"),
        *("/tmp/x", "stamps.json", "unwanted/x", "spools/../x.jsonl", f"spools/{uuid.uuid4()}.ended"),
    ]
    stamps = dict.fromkeys([*names, f"{own}/projects/a/good"], "1:1:1") | {f"{own}/projects/a/b": "-1:1:1"}
    mirror, backlog = copying.of(machine.id), copying.Backlog(copying.folders_of(machine.id))
    mirror.take(Listing(0, stamps, {}, names, {}, left=names), backlog)
    assert (list(backlog.stamps), backlog.ended) == ([f"{own}/projects/a/good"], set())

    with pytest.raises(Refusal, match="not its own"):
        mirror.take(Listing(0, {}, {str(own): "../../2/v1/1"}, [], {}), backlog)


def test_a_host_is_held_to_its_size_and_to_what_it_may_send_in_a_day(machine, settings):
    settings.MIRROR_MAX_BYTES = 100_000
    huge, small = machine.chat().raw(b"x" * 200_000), machine.chat().user("Hi")
    with pytest.raises(Refusal, match="Raise COMMANDER_MIRROR_MAX_GB"):
        fetching.fetch_all(machine.id)
    assert [path.name for path in machine.mirror.glob("*/*")] == [small.path.name]

    def rewrite():
        huge.path.write_bytes(os.urandom(80_000))
        fetching.fetch_all(machine.id)

    for _ in range(3):
        rewrite()
    with pytest.raises(limits.MirrorFull, match="in a day"):
        rewrite()


def test_a_node_that_does_not_answer_loses_its_link(machine, monkeypatch):
    folders = copying.folders_of(machine.id)
    token = nodes.of(machine.id).mirror.changes(folders, "", 0).token
    monkeypatch.setattr(limits, "ANSWER_WITHIN_S", 0.1)
    with pytest.raises(Refusal, match="closed the link"), limits.answering(machine.id) as node:
        node.mirror.changes(folders, token, 60)


def test_a_hosts_clock_moves_no_files_time_and_growth_reads_nothing_twice(machine):
    chat = machine.chat().user("Hi")
    folders = copying.folders_of(machine.id)
    os.utime(chat.path, (time.time() - 300,) * 2)
    listing, backlog = nodes.of(machine.id).mirror.list_all(folders), copying.Backlog(folders)
    behind = Listing(listing.now_ns - 300 * 10**9, listing.stamps, {}, [], {})
    copying.of(machine.id).take(behind, backlog)
    copying.of(machine.id).step(backlog)
    scanner.scan()
    assert TranscriptFile.objects.get().mtime_ns / 1e9 == pytest.approx(time.time(), abs=60)

    cursors = set(ScanCursor.objects.values_list("pk", flat=True))
    chat.user("More")
    machine.sync()
    assert set(ScanCursor.objects.values_list("pk", flat=True)) == cursors
