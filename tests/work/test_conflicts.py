"""Conflicts between worktrees and with their base, on real repositories."""

import shutil

from django.db import connection
from django.test.utils import CaptureQueriesContext

from common import processes
from review.conflicts.watching import fetcher, watcher
from sessions_app.models import Session, Turn
from tests.support.repositories import commit, git, init, write
from tests.work.conftest import Work
from worktrees import fetching


def end_turn(one):
    watcher.on_turn_ended(one.session, Turn(), None)
    watcher.step()


def test_uncommitted_edits_conflict_and_no_worktree_is_touched(work, folder):
    first, second, third = work(), work(), work()
    write(first.cwd, {"app.py": "ONE\ntwo\nthree\n", "new ü.txt": "mine\n"})
    write(second.cwd, {"app.py": "uno\ntwo\nthree\n", "new ü.txt": "theirs\n"})
    write(third.cwd, {"app.py": "one\ntwo\nthree\nfour\n"})

    def files():
        tops = [folder, first.cwd, second.cwd]
        return {path: path.read_bytes() for top in tops for path in top.rglob("*") if path.is_file()}

    before, shown = files(), first.read()

    assert shown["conflicts"] == [{"worktree_id": second.id, "paths": ["app.py", "new ü.txt"]}]
    assert second.stored()["conflicts"] == [{"worktree_id": first.id, "paths": ["app.py", "new ü.txt"]}]
    assert third.stored()["conflicts"] == []
    counts = [shown[name] for name in ("state", "base", "ahead", "uncommitted", "additions", "deletions")]
    assert counts == ["open", "main", 0, 2, 2, 1]
    assert files() == before

    confirm = second.client.delete(second.path).json()["confirm"]
    assert second.client.delete(f"{second.path}?confirm={confirm}").status_code == 204
    assert first.stored()["conflicts"] == []
    assert not list(second.cwd.parents[1].glob(f"comparisons/{second.row.name}"))


def test_a_fetch_shows_a_conflict_with_the_base_and_the_agent_is_asked_once(teammate, work):
    early = work()
    commit(early.cwd, {"app.py": "ONE\ntwo\nthree\n"})
    assert early.read()["conflicts"] == []
    assert early.client.post(f"{early.path}/rebase").json()["code"] == "UP_TO_DATE"
    commit(teammate, {"app.py": "uno\ntwo\nthree\n"})
    git(teammate, "push")

    fetching.fetch(early.row.project)
    watcher.step()

    shown = early.stored()
    assert (shown["ahead"], shown["behind"]) == (1, 1)
    assert shown["conflicts"] == [{"worktree_id": None, "paths": ["app.py"]}]
    late = work()
    git(late.cwd, "merge", "origin/main")
    write(late.cwd, {"notes.txt": "more\n"})
    assert late.read()["conflicts"] == []  # the teammate's commit is not its own

    assert early.client.post(f"{early.path}/rebase", {"force": True}).status_code == 400
    asked = [early.client.post(f"{early.path}/rebase").json() for _ in range(2)]
    assert asked[0]["id"] == asked[1]["id"] == early.session.prompts.get().pk
    assert '- "app.py"' in asked[0]["text"]
    assert "`git rebase origin/main`" in asked[0]["text"]

    git(early.cwd, "rebase", "--strategy-option=theirs", "origin/main")
    assert [early.read()[name] for name in ("conflicts", "behind", "state")] == [[], 0, "open"]


def test_opening_a_worktree_fetches_in_the_background(teammate, work, monkeypatch):
    monkeypatch.setattr(fetcher, "_asked_at", {})
    one = work()
    commit(teammate, {"notes.txt": "news\n"})
    git(teammate, "push")

    assert one.read()["behind"] == 0
    fetcher.step()
    watcher.step()

    assert one.stored()["behind"] == 1


def test_a_turns_end_reads_only_the_worktrees_in_use(work, monkeypatch):
    idle, busy, ended, unused = work(), work(), work(), work()
    write(idle.cwd, {"app.py": "idle\n"})
    end_turn(idle)
    write(busy.cwd, {"notes.txt": "busy\n"})
    write(ended.cwd, {"app.py": "ended\n", "notes.txt": "ended\n"})
    Session.objects.filter(pk=busy.session.pk).update(status="running", activity="working")
    folders, run = [], processes.run

    def recorded(command, **options):
        folders.append(options.get("cwd"))
        return run(command, **options)

    monkeypatch.setattr(processes, "run", recorded)
    end_turn(ended)

    assert ended.stored()["conflicts"] == [
        {"worktree_id": idle.id, "paths": ["app.py"]},
        {"worktree_id": busy.id, "paths": ["notes.txt"]},
    ]
    assert {idle.cwd, unused.cwd, ended.cwd} & set(folders) == {ended.cwd}
    folders.clear()
    watcher.step()
    assert len(ended.client.get("/api/worktrees").json()["results"]) == 4
    assert folders == []


def test_a_file_against_a_folder_and_an_edit_against_a_deletion(work):
    first, second = work(), work()
    write(first.cwd, {"docs": "a file\n", "notes.txt": "edited\n"})
    write(second.cwd, {"docs/index.md": "a folder\n"})
    (second.cwd / "notes.txt").unlink()

    assert first.read()["conflicts"] == [{"worktree_id": second.id, "paths": ["docs", "notes.txt"]}]
    text = first.client.post(f"{first.path}/rebase").json()["text"]
    assert second.row.branch in text

    first.session.delete()
    assert first.client.post(f"{first.path}/rebase").json()["code"] == "NO_AUTHOR"


def test_a_broken_worktree_says_so_and_holds_up_no_other(work, tmp_path, settings):
    gone, relinked, first, second = work(), work(), work(), work()
    shutil.rmtree(gone.cwd)
    other = init(tmp_path / "other", {"a": "a"})
    git(other, "worktree", "add", tmp_path / "linked")
    shutil.copy(tmp_path / "linked/.git", relinked.cwd)
    write(first.cwd, {"app.py": "first\n"})
    write(second.cwd, {"app.py": "second\n"})

    assert first.client.post("/api/worktrees/compare").status_code == 204

    assert "folder is gone" in gone.stored()["problem"]
    assert "no longer linked" in relinked.stored()["problem"]
    shutil.rmtree(settings.HOME / "comparisons")  # as after a restore
    write(first.cwd, {"app.py": "first again\n"})
    end_turn(first)
    assert first.stored()["conflicts"] == [{"worktree_id": second.id, "paths": ["app.py"]}]


def test_the_list_makes_no_query_for_each_worktree(work, admin):
    def queries():
        admin.post("/api/worktrees/compare")
        with CaptureQueriesContext(connection) as captured:
            admin.get("/api/worktrees")
        return len(captured)

    work()
    for_one = queries()
    work(), work()

    assert queries() == for_one


def test_worktrees_of_different_bases_are_no_rivals(begin, work, folder):
    git(folder, "branch", "release")
    on_main, on_release = work(), Work(begin(base="release"))
    write(on_main.cwd, {"app.py": "new\n"})
    write(on_release.cwd, {"app.py": "old\n"})

    assert on_main.client.post("/api/worktrees/compare").status_code == 204

    assert [one.stored()["conflicts"] for one in (on_main, on_release)] == [[], []]
    assert on_release.stored()["base"] == "release"
