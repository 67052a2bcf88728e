"""Which session a line leads to, on real repositories."""

import importlib
from datetime import UTC, datetime

import pytest
from django.apps import apps

from landing.models import PullRequest
from review import removal
from scorecards.blame import purging, tracing
from scorecards.models import CommitRecord, LandedWork, SessionRecord, WrittenLines
from sessions_app import services
from sessions_app.models import Session
from tests.support.repositories import commit, git, write
from worktrees.models import Worktree


@pytest.fixture
def blame(admin, folder):
    def asked(place, within=folder, status=200):
        name, _, line = place.rpartition(":")
        response = admin.get(
            "/api/blame", {"path": str(within / name), "line": line, "repository": str(folder)}
        )
        assert response.status_code == status, response.data
        return response.json()

    return asked


def named(answer):
    return answer["basis"], answer["session_id"]


def remove(worker):
    worktree = Worktree.objects.get(baselines__session=worker.session)
    tracing.catch_up([worktree.project_id])
    url = f"/api/sessions/{worker.session.pk}/worktree"
    if confirm := (worker.client.delete(url).data or {}).get("confirm"):
        removal.remove(actor="test", worktree=worktree, confirm=confirm)


@pytest.mark.parametrize("method", ["squash", "rebase", "merge"])
def test_each_line_of_shared_work_leads_to_its_own_author(method, hire, blame, folder, admin):
    developer = hire()
    developer.turn(developer.creates("tíll.py", "def till():\n    pass\n}\n"), developer.commits())
    developer.commit({"by hand.txt": "mine\n"}, f"Mine\n\nCommander-Session: {developer.session.pk}")
    tester = hire("tester", joins=developer)
    tester.turn(tester.appends("tíll.py", "def test():"), tester.appends("tíll.py", "}"))
    developer.turn(developer.appends("app.py", "four"))
    tester.turn(tester.commits({"made.txt": "generated\n"}))
    commit(folder, {"other.txt": "elsewhere\n"})

    landed = developer.land(method=method)["result"]
    remove(developer)
    services.delete(actor="test", session_id=developer.session.pk)
    git(folder, "reflog", "expire", "--expire=now", "--all")
    git(folder, "gc", "--prune=now")

    ids = developer.session.pk, tester.session.pk
    assert [blame(f"tíll.py:{line}")["session_id"] for line in (1, 3, 4, 5)] == [
        ids[0],
        ids[0],
        ids[1],
        ids[1],
    ]
    assert (
        blame("app.py:4").items()
        >= {
            "basis": "edit",
            "commit": git(folder, "log", "-1", "--format=%H", "app.py"),
            "claude_session_id": developer.session.claude_session_id,
            "session_title": None,
            "persona_id": "developer",
            "prompt_version": 1,
            "user": "admin",
        }.items()
    )
    assert named(blame("made.txt:1")) == ("command", ids[1])
    assert named(blame("by hand.txt:1")) == ("person", None)
    assert named(blame("other.txt:1")) == ("unknown", None)
    [found] = admin.get("/api/blame/commits", {"hash": landed[:8].upper()}).json()["results"]
    assert {one["session_id"] for one in found["sessions"]} == set(ids)


def test_an_amended_squashed_or_renamed_line_stays_its_authors(hire, blame):
    developer = hire()
    tester = hire("tester", joins=developer)
    developer.turn(developer.commits({"a.txt": "one\ntwo\nthree\nfour\n"}))
    tester.turn(tester.commits({"b.txt": "amended\n"}, "--amend"))
    developer.commit({"c.txt": "by hand\n"})
    tester.dated("reset", "--soft", "HEAD~2")
    developer.commit({}, "Squashed by hand")
    git(tester.cwd, "mv", "a.txt", "moved.txt")
    tester.turn(tester.commits())

    for within in (developer.cwd, None):
        where = {"within": within} if within else {}
        assert named(blame("moved.txt:2", **where)) == ("command", developer.session.pk)
        assert named(blame("b.txt:1", **where)) == ("command", tester.session.pk)
        assert named(blame("c.txt:1", **where)) == ("person", None)
        if within:
            developer.land()


def test_work_that_a_person_squashes_or_picks_is_traced_and_a_trailer_alone_is_not(
    hire, blame, folder, project
):
    squashed, picked = hire(), hire()
    squashed.turn(squashed.commits({"a.txt": "one\ntwo\n"}))
    picked.turn(picked.commits({"b.txt": "three\n"}))
    commit(folder, {"typed.txt": "one\ntwo\n"}, f"Typed\n\nCommander-Session: {squashed.session.pk}")
    git(folder, "merge", "--squash", git(squashed.cwd, "rev-parse", "HEAD"))
    git(folder, "commit", "--message", "Squashed")
    git(folder, "cherry-pick", git(picked.cwd, "rev-parse", "HEAD"))

    assert named(blame("b.txt:1")) == ("command", picked.session.pk)
    assert named(blame("a.txt:1")) == ("unknown", None)  # the same lines could be anybody's
    remove(squashed)  # which notices that the base has the work
    assert named(blame("a.txt:1")) == ("command", squashed.session.pk)
    typed = blame("typed.txt:1")
    assert (named(typed), "proves nothing" in typed["detail"]) == (("unknown", None), True)


def test_a_line_that_either_of_two_could_have_written_names_neither(hire, blame):
    developer = hire()
    tester = hire("tester", joins=developer)
    developer.turn(developer.runs({"a.txt": "one\n"}))
    tester.turn(tester.runs({"b.txt": "two\n"}), tester.creates("c.txt", "three\n"))
    assert (
        tester.client.post(f"/api/sessions/{developer.session.pk}/commit", {"message": "Both"}).status_code
        < 300
    )

    unsure = blame("a.txt:1", developer.cwd)
    assert named(unsure) == ("several", None)
    assert [one["persona_id"] for one in unsure["candidates"]] == ["developer", "tester"]
    assert named(blame("c.txt:1", developer.cwd)) == ("edit", tester.session.pk)

    purging.erase(tester.session.claude_session_id)
    assert not WrittenLines.objects.filter(turn__isnull=False).exists()
    assert named(blame("c.txt:1", developer.cwd)) == ("several", None)


def test_an_edit_in_the_projects_own_folder_is_found_once_a_person_commits_it(hire, blame, folder):
    worker = hire(worktree=False)
    worker.turn(worker.appends("app.py", "four"), worker.creates("new.txt", "new\n"))
    assert named(blame("app.py:4")) == named(blame("new.txt:1")) == ("uncommitted", None)

    worker.commit({"notes.txt": "notes\nmine\n"})
    git(folder, "worktree", "add", folder.parent / "own")

    assert (
        named(blame("app.py:4"))
        == named(blame("app.py:4", folder.parent / "own"))
        == ("edit", worker.session.pk)
    )
    assert named(blame("notes.txt:2")) == ("person", None)


def test_a_common_line_of_a_persons_is_not_credited_to_an_edit_with_the_same_text(hire, blame):
    worker = hire()
    till = "if (till) {\nring();\n}\n"
    worker.turn(*(worker.creates(name, till) for name in ("undone.js", "longer.js", "copied.js")))
    mine = "if (mine) {\nstop();\n}\n"
    worker.commit({"undone.js": mine, "longer.js": till + mine, "copied.js": till * 3})

    for place in ("undone.js:3", "longer.js:6", "copied.js:8"):
        assert named(blame(place, worker.cwd)) == ("several", None), place
    assert named(blame("longer.js:2", worker.cwd)) == ("edit", worker.session.pk)


def test_a_common_line_that_was_added_on_the_forge_is_not_the_sessions(hire, blame, folder):
    worker = hire()
    till = "if (till) {\nring();\n}\n\nend();\n"
    worker.turn(worker.creates("a.js", till), worker.commits())
    commit(folder, {"a.js": f"if (mine) {{\nstop();\n}}\n\n{till}"}, "Squashed (#1)")
    merged = {"state": "merged", "merge_commit": git(folder, "rev-parse", "HEAD")}
    PullRequest.objects.create(worktree_id=worker.session.baseline.worktree_id, number=1, **merged)

    assert [blame(f"a.js:{line}")["basis"] for line in (3, 4, 7)] == ["untraced", "untraced", "edit"]


def test_an_edit_too_long_to_record_is_not_credited_to_another_session(hire, blame):
    developer = hire()
    tester = hire("tester", joins=developer)
    developer.turn(developer.creates("long.txt", "line\n" * 5001))
    tester.turn(tester.commits())

    assert named(blame("long.txt:1", developer.cwd)) == ("several", None)


def test_a_command_is_not_credited_while_another_session_there_is_in_its_turn(hire, blame):
    developer = hire()
    tester = hire("tester", joins=developer)
    began = datetime.fromtimestamp(tester.clock.tick(), UTC)
    Session.objects.filter(pk=tester.session.pk).update(
        status="running", activity="working", activity_since=began
    )
    write(tester.cwd, {"generated.txt": "the tester's\n"})
    developer.turn(developer.commits())

    assert named(blame("generated.txt:1", developer.cwd)) == ("pending", None)


def test_a_purge_takes_the_hashes_of_abandoned_commits(hire):
    worker = hire()
    worker.turn(worker.commits({"secret.txt": "hunter2\n"}))
    remove(worker)
    assert WrittenLines.objects.exists()

    purging.erase(worker.session.claude_session_id)
    assert not WrittenLines.objects.exists()


def test_a_line_that_is_not_there_or_has_changed_is_refused(hire, blame, folder, admin, tmp_path):
    worker = hire()
    git(folder, "config", "blame.ignoreRevsFile", "missing")
    write(tmp_path, {"outside.txt": "secret\n"})
    in_diff = f"/api/sessions/{worker.session.pk}/blame"

    assert blame("app.py:4", status=404)["code"] == "NO_SUCH_LINE"
    assert blame("gone.py:1", status=404)["code"] == "NO_SUCH_FILE"
    assert (
        admin.get("/api/blame", {"path": str(tmp_path / "outside.txt"), "line": 1}).data["code"]
        == "NO_PROJECT"
    )
    assert admin.get(in_diff, {"path": "../../../outside.txt", "line": 1}).status_code == 400
    assert admin.get(in_diff, {"path": "app.py", "line": 1, "start": "two"}).data["code"] == "CHANGED"
    assert admin.get(in_diff, {"path": "app.py", "line": 1, "start": "one"}).data["basis"] == "unknown"
    assert admin.get("/api/blame/commits", {"hash": "0" * 12}).json() == {"results": [], "unreachable": []}


def test_a_forges_squash_is_traced_also_when_the_worktree_was_removed_before_it(hire, blame, folder):
    for name, is_followed in (("followed.txt", True), ("removed.txt", False)):
        worker = hire()
        worker.turn(worker.commits({name: "one\ntwo\n"}))
        pull = PullRequest.objects.create(worktree_id=worker.session.baseline.worktree_id, number=1)
        if not is_followed:
            remove(worker)
        commit(folder, {name: "one\ntwo\n"}, "Squashed (#1)")
        if is_followed:
            pull.state, pull.merge_commit = "merged", git(folder, "rev-parse", "HEAD")
            pull.save()

        assert named(blame(f"{name}:2")) == ("command", worker.session.pk)


def test_work_from_before_the_upgrade_is_recorded_from_what_was_kept(hire, blame, admin):
    worker = hire()
    worker.commit({"unsure.txt": "before any turn was stored\n"})
    worker.turn(worker.creates("a.txt", "one\n"), worker.commits())
    write(worker.cwd, {"b.txt": "two\n"})
    admin.post(f"/api/sessions/{worker.session.pk}/commit", {"message": "More"})
    worker.land()
    for model in (CommitRecord, SessionRecord, LandedWork):
        model.objects.all().delete()

    importlib.import_module("scorecards.migrations.0002_earlier_sessions").record_earlier_work(apps, None)

    assert named(blame("a.txt:1")) == ("edit", worker.session.pk)
    assert named(blame("b.txt:1")) == ("commit", worker.session.pk)
    assert named(blame("unsure.txt:1")) == ("untraced", None)
    [row] = admin.get("/api/personas/developer/scorecard").json()["results"]
    assert (row["sessions"], row["landed"], row["step_ins"]["value"]) == (1, 1, None)
