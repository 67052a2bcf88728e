import hashlib
import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from artifacts import store
from artifacts.models import Artifact, Version
from artifacts.services import ArtifactSighting, record
from artifacts.store import Copy
from claude_code.transcript import mentions
from claude_code.transcript.artifact_traces import ArtifactTracer
from claude_code.transcript.records import Chunk
from core.models import Conversation, Project
from tests.artifacts.workshop import HOSTED
from tests.support.conversation_files import Chat
from tests.support.pictures import picture
from transcripts.models import TranscriptFile
from transcripts.scanning import scanner


def kinds(rows):
    return {name: row["kind"] for name, row in rows.items()}


def test_each_kind_is_captured_and_images_and_addresses_only_when_asked(shop):
    shop.write("notes.md", "# Notes")
    shop.write("main.py", "print()")
    shop.publish(shop.put("deck.jsx", "<Deck/>"))
    shop.chat.call("Read", "", file_path=str(shop.put("logo.png", picture())))
    shop.chat.call("Read", "", file_path=str(shop.put("read.md", "only read")))
    shop.chat.call("Write", "Denied", is_error=True, file_path=str(shop.put("denied.md", "old")))
    shop.chat.call("WebFetch", "A page", noted={"url": f"{HOSTED}0"}, url=f"{HOSTED}0")
    shop.chat.assistant("See [it](https://claude.ai/artifact/abc123), and (https://example.com/a_(b)).")

    usual = {
        "notes.md": "document",
        "deck.jsx": "artifact-local",
        "https://claude.ai/artifact/abc123": "artifact-hosted",
    }
    assert kinds(shop.listed()) == usual
    assert kinds(shop.listed(include_images=True)) == {**usual, "logo.png": "image"}

    shop.set("artifact_kinds", ["generic-url", "artifact-hosted"])
    assert shop.post("sync") == {"added": 0, "stored": 0, "total": 4}
    assert shop.post("sync", full=True) == {"added": 1, "stored": 0, "total": 5}
    assert list(shop.listed(kind="generic-url")) == ["https://example.com/a_(b)"]


def test_a_path_and_an_address_are_paired_only_by_one_record(shop):
    page = shop.write("page.html", "<p>One")
    shop.chat.assistant(f"page.html is at {HOSTED}")
    assert [(row["local_path"], row["published_url"]) for row in shop.listed().values()] == [
        (None, HOSTED),
        (str(page), None),
    ]

    shop.chat = Chat(shop.chat.config_dir, shop.folder)
    shop.publish(shop.write("page.html", "<p>One"), HOSTED)
    shop.chat.raw(json.dumps({"type": "frame-link", "path": str(page), "frameUrl": HOSTED}).encode() + b"\n")
    shop.chat.raw(b'{"type":"frame-link"}\n').assistant(f"It is at {HOSTED}.")
    shop.write("page.html", "<p>Two")
    (row,) = shop.listed(claude_session_id=shop.chat.sid).values()
    assert (row["name"], row["kind"], row["published_url"]) == ("The page", "artifact-local", HOSTED)
    assert shop.versions("The page") == ["<p>One", "<p>Two"]


def test_a_rewritten_file_is_one_row_with_each_version_and_its_turn(shop):
    path = shop.write("report.md", "one")
    shop.write("report.md", "one")
    edit = {"filePath": str(path), "originalFile": "one", "oldString": "one", "newString": "two"}
    shop.chat.call("Edit", "Edited", noted=edit, file_path=str(path))
    helper = shop.chat.sub_agent("Polish it")
    shop.write("report.md", "three", chat=helper)

    (row,) = shop.listed().values()

    digest = hashlib.sha256(b"three").hexdigest()
    assert (row["sha256"], row["version_count"], row["excerpt"]) == (digest, 3, "three")
    assert (store.folder() / digest[:2] / digest).read_bytes() == b"three"
    turn = shop.client.get(f"{shop.chat.url}/messages/{row['message_id']}", {"agent": row["agent_id"]})
    assert (row["agent_id"], turn.json()["text"]) == (helper.agent_id, "Created")
    shop.post("sync", full=True)
    assert shop.versions("report.md") == ["one", "two", "three"]


def test_a_file_counts_as_a_commands_only_if_it_changed_while_that_ran(shop):
    shop.put("README.md", "older than any command")
    shop.run("cat README.md > copy.md", makes=["copy.md"])
    shop.run("cd out && make", "Wrote table.csv.", makes=["out/table.csv"])
    shop.run('pandoc -o "my paper.pdf"', makes=["my paper.pdf"])
    shop.run("git pull", "CHANGES.md | 2 +", makes=["CHANGES.md"])
    shop.run("npm install", "node_modules/a/README.md", makes=["node_modules/a/README.md"])
    shop.run("python plot.py", makes=["chart.png", "unnamed.png"])
    assert shop.listed().keys() == {"copy.md", "table.csv", "my paper.pdf"}

    shop.chat.assistant("I drew **chart.png**, and left README.md alone.")

    assert shop.listed().keys() == {"copy.md", "table.csv", "my paper.pdf", "chart.png"}


def test_the_filter_ignores_case_in_any_alphabet(shop):
    shop.write("Été (1).md", "a")
    shop.write("ОТЧЁТ.md", "b")

    assert list(shop.listed(q="éTÉ (1")) == ["Été (1).md"]
    assert list(shop.listed(q="отчёт")) == ["ОТЧЁТ.md"]
    assert shop.listed(q="é.é") == {}


def test_a_list_is_scoped_to_a_session_a_project_or_nothing(shop, tmp_path, client_as):
    shop.write("mine.md", "a")
    shop.write(tmp_path / "theirs.md", "b", chat=Chat(shop.chat.config_dir, tmp_path))
    shop.listed()
    Conversation.objects.filter(pk=shop.chat.sid).update(session_id=7)

    assert list(shop.listed(scope="session", session=7)) == ["mine.md"]
    assert list(shop.listed(scope="project", project=shop.project.pk)) == ["mine.md"]
    assert len(shop.listed(scope="all", session=7)) == 2
    assert list(shop.listed(q="THEIRS")) == ["theirs.md"]
    assert shop.listed(session=10**30) == {}
    assert shop.client.get("/api/artifacts", {"scope": "session"}).status_code == 400
    shop.set("transcript_excluded_folders", [str(shop.folder)])
    assert list(shop.listed()) == ["theirs.md"]

    viewer = client_as("viewer")
    answers = [viewer.get("/api/artifacts"), viewer.get("/api/artifacts/1/raw")]
    answers += [viewer.post("/api/artifacts/sync"), viewer.post("/api/artifacts/prune")]
    assert [answer.status_code for answer in answers] == [403] * 4


def test_a_sessions_sync_leaves_the_backlog_to_the_indexer(shop):
    shop.write("mine.md", "a")
    shop.write("old.md", "b", chat=Chat(shop.chat.config_dir, shop.folder))
    Conversation.objects.create(pk=shop.chat.sid, session_id=7)

    assert shop.post("sync", session=10**30)["total"] == 0
    assert shop.post("sync", session=7) == {"added": 1, "stored": 1, "total": 1}
    assert shop.client.post("/api/artifacts/sync", {"session": 7, "full": True}).status_code == 400
    assert shop.post("sync") == {"added": 1, "stored": 1, "total": 2}


def test_a_file_is_copied_once_its_folder_becomes_a_project(shop, tmp_path):
    shop.write(tmp_path / "later/plan.md", "The plan")
    scanner.scan()
    assert shop.listed()["plan.md"]["sha256"] is None

    Project.objects.create(name="later", path=tmp_path / "later")
    scanner.scan()

    (tmp_path / "later/plan.md").unlink()
    assert shop.raw("plan.md").content == b"The plan"


def test_an_old_folders_versions_hold_what_the_agent_wrote_or_say_that_they_were_read_later(shop, tmp_path):
    plan = shop.write(tmp_path / "old/plan.md", "The agent's first")
    shop.write(plan, "The agent's second")
    shop.publish(shop.put(tmp_path / "old/page.html", "The agent's page"))
    shop.run(f"make {tmp_path}/old/kept.csv", makes=[tmp_path / "old/kept.csv"])
    scanner.scan()
    plan.write_text("Edited by hand")
    (tmp_path / "old/page.html").write_text("Edited by hand too")

    Project.objects.create(name="old", path=tmp_path / "old")
    indexer = scanner.Scanner(watcher=lambda _: None)
    for _ in range(3):
        indexer.round()

    def read_later(name):
        return [
            bool(version.read_at) for version in Version.objects.filter(artifact__local_path__endswith=name)
        ]

    assert [store.get(version.sha256) for version in Version.objects.filter(artifact__local_path=plan)] == [
        b"The agent's first",
        b"The agent's second",
    ]
    assert [read_later(name) for name in ("plan.md", "page.html", "kept.csv")] == [
        [False] * 2,
        [True],
        [False],
    ]
    row = shop.listed()["plan.md"]
    assert (row["excerpt"], row["version_count"]) == ("The agent's second", 2)
    assert shop.client.get(f"/api/artifacts/{shop.listed()['page.html']['id']}").data["versions"][0][
        "read_at"
    ]


def test_an_edit_is_not_replayed_on_text_that_a_command_may_have_changed(shop):
    path = shop.write("long.md", "one\n")
    shop.run("sed -i '$a two' *")
    hunk = {"oldStart": 1, "lines": ["-one", "+1"]}
    noted = {"filePath": str(path), "oldString": "one", "newString": "1", "structuredPatch": [hunk]}
    shop.chat.call("Edit", "Edited", noted=noted, file_path=str(path))
    path.write_text("1\ntwo\nthree\n")

    assert shop.versions("long.md") == ["one\n", "1\ntwo\nthree\n"]
    assert [bool(version.read_at) for version in Version.objects.all()] == [False, True]


def test_prune_hides_only_what_is_lost_and_delete_takes_the_copies(shop):
    shop.set("artifact_scan_batch_records", 1)
    shop.write("stored.md", "same").unlink()
    shop.write("twin.md", "same")
    shop.publish(shop.folder / "lost.html")
    shop.publish(shop.folder / "hosted.html", HOSTED)
    rows = shop.listed()
    orphan = store.path_of(store.put(b"named by no row", name="").sha256)

    assert shop.post("prune") == {"pruned": 1}

    assert not orphan.exists()
    copy = store.path_of(rows["twin.md"]["sha256"])
    for name, is_kept in (("stored.md", True), ("twin.md", False)):
        assert shop.client.delete(f"/api/artifacts/{rows[name]['id']}").status_code == 204
        assert copy.exists() == is_kept
    shop.post("sync", full=True)
    assert (list(shop.listed()), Artifact.objects.count()) == (["The page"], 4)
    assert ((shop.folder / "twin.md").exists(), copy.exists()) == (True, False)

    shop.chat.clock = shop.chat.clock.replace(year=2100)
    shop.write("twin.md", "again")
    assert shop.versions("twin.md") == ["again"]


def test_a_full_disk_leaves_no_blob_and_the_next_scan_catches_up(shop, full_disk):
    shop.write("report.md", "text")
    full_disk()
    assert shop.listed() == {}
    assert [path for path in store.folder().rglob("*") if path.is_file()] == []
    assert "No space left" in TranscriptFile.objects.get().error

    full_disk.undo()

    assert shop.versions("report.md") == ["text"]


def test_records_of_any_shape_stop_nothing(shop):
    odd = [None, 7, [], {}, "", "\0.md", "\ud800.md", "a" * 5000 + ".md", "/", "../" * 40 + "x.md", ["a.md"]]
    for value in odd:
        noted = dict.fromkeys(("filePath", "path", "url", "title", "content", "newString", "stdout"), value)
        for name in ("Write", "Artifact", "Bash", "mcp__browser__shot"):
            shop.chat.call(name, value, noted=noted, file_path=value, command=value)
    shop.write("last.md", "nul \0 and done")

    assert shop.listed()["last.md"]["excerpt"] == "nul \ufffd and done"
    assert TranscriptFile.objects.get().error == ""


def test_traces_do_not_depend_on_where_a_transcript_is_cut(shop):
    for number in range(10):
        shop.publish(shop.write(f"{number}.html", "text"), f"{HOSTED}{number}")
        shop.run(f"cd a; make {number}.pdf", f"and {number}.csv")
    lines = shop.chat.path.read_bytes().splitlines(keepends=True)

    def traces(cuts):
        found, memo = [], {}
        for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
            chunk = Chunk(b"".join(lines[start:end]), sum(map(len, lines[:start])))
            found += ArtifactTracer(memo, cwd="", fallback_time=0).traces(chunk)
            memo = json.loads(json.dumps(memo))
        return found

    whole, dice = traces([]), random.Random(7)
    assert {str(shop.folder / name) for name in ("9.html", "a/9.pdf", "a/9.csv")} <= {
        trace.path for trace in whole
    }
    for _ in range(20):
        assert traces(sorted(dice.sample(range(len(lines)), 12))) == whole


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("--output=out/a.PNG", "/p/out/a.PNG"),
        ("[the report](../r.html).", "/r.html"),
        ("savefig('two words.svg')", "/p/two words.svg"),
        ("Saved to /my files/b.pdf\n", "/my files/b.pdf"),
        ("报告.md, 完成", "/p/报告.md"),
    ],
)
def test_a_name_is_found_as_people_and_programs_write_it(text, path):
    assert path in mentions.paths(text, "/p")
    assert mentions.paths("a.mdx a.md.bak a.html/x", "/p") == []


def test_sightings_in_any_order_and_any_batches_give_the_same_row(shop):
    dice, start = random.Random(7), datetime(2026, 3, 1, tzinfo=UTC)
    for attempt in range(10):
        name = Conversation.objects.create(pk=str(attempt)).pk
        turns = [
            (start + timedelta(seconds=turn), "", f"{turn}-0", Copy(str(turn), 1, "")) for turn in range(6)
        ]
        sightings = [ArtifactSighting(name, "document", "/a.md", "", "", *turn) for turn in turns] * 2
        dice.shuffle(sightings)
        cut = dice.randrange(len(sightings))
        record(sightings[:cut])
        record(sightings[cut:])

        row = Artifact.objects.get(conversation=name)
        assert (row.sha256, row.message_id, row.version_count, row.created_at) == ("5", "5-0", 6, start)
        assert [version.sha256 for version in row.versions.all()] == list("012345")
