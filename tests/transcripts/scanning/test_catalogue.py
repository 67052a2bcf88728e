import os

from django.core.management import call_command

from core.models import Conversation, Project
from tests.support.billing import append, lines, new_id
from transcripts.models import TranscriptFile
from transcripts.scanning import adoption, scanner, statistics


def test_kinds_fan_out_and_the_unknown_share(folder, admin, capsys):
    parent = new_id()
    folder.write(name=new_id())
    folder.write({"type": "from-the-future"}, name=parent)
    folder.write({"type": "summary"}, {"type": "user", "sessionId": parent}, name="agent-acompact-3f")
    for name in ("agent-a1", "workflows/run/agent-a2", "workflows/run/journal"):
        folder.write(name=f"{parent}/subagents/{name}")
    scanner.scan(first_only=True)
    stats = admin.get("/api/transcripts/stats").json()
    assert (stats["primary"], stats["subagent"], stats["unknownPct"], stats["alert"]) == (2, 4, 0, False)
    assert [band["conversations"] for band in stats["fanOut"]] == [1, 0, 1, 0, 0]
    assert [problem["kind"] for problem in stats["problems"]["kinds"]] == ["unknown_record"]
    assert set(TranscriptFile.objects.filter(kind="subagent").values_list("claude_session_id")) == {(parent,)}

    strange = folder.write(name="strange")
    append(strange.with_name(os.fsdecode(b"\xff.jsonl")), b"")
    call_command("scan")
    printed = capsys.readouterr()
    assert "7 transcripts" in printed.out
    assert "14.29% of transcripts are of no known kind" in printed.err
    assert "Its name is not UTF-8" in printed.err

    strange.unlink()
    scanner.scan(first_only=True)
    assert admin.get("/api/transcripts/stats").json()["alert"] is False


def test_nul_in_text_is_counted_but_its_spelling_is_not(folder):
    folder.write(*({"type": "user", "message": {"content": text}} for text in ("a\0b\0", "\\u0000", "\\\0")))
    scanner.scan()
    assert [(problem.kind, problem.count) for problem in statistics.problems().kinds] == [("nul", 2)]


def test_a_conversation_joins_the_project_around_the_folder_that_its_records_name(folder):
    outer = Project.objects.create(path="/srv/a-b")
    launched = Conversation.objects.create(pk=new_id(), session_id=1, cwd="/launched")
    folder.write({"cwd": "/srv/a-b"}, name=launched.pk)
    folders = ("/srv/a-b", "/srv/a/b", "/srv/a-b/inner/src", "/srv/a-bc")
    paths = [folder.write({"type": "mode"}) for _ in folders]
    scanner.scan(first_only=True)
    for path, cwd in zip(paths, folders, strict=True):
        append(path, lines({"type": "user", "cwd": cwd}))

    def projects():
        scanner.scan(first_only=True)
        return [Conversation.objects.get(pk=path.stem, account=folder.account).project for path in paths]

    assert projects() == [outer, None, outer, None]
    inner = Project.objects.create(path="/srv/a-b/inner")
    assert projects() == [outer, None, inner, None]
    launched.refresh_from_db()
    assert (launched.project, launched.cwd) == (None, "/launched")


def test_a_project_deleted_during_a_round_gets_no_conversation(db):
    Conversation.objects.create(pk=new_id(), cwd="/srv/shop")
    kept = Project.objects.create(name="Shop", path="/srv/shop")

    adoption.match_projects({"/srv/shop": kept.pk + 1})
    assert Conversation.objects.get().project_id is None
    adoption.match_projects({"/srv/shop": kept.pk})
    assert Conversation.objects.get().project_id == kept.pk
