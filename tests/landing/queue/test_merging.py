"""What reaches the base."""

import pytest

from tests.landing.queue.conftest import hook
from tests.support.repositories import commit, git, write


def subjects(repository):
    return git(repository, "log", "--topo-order", "--format=%s", "main").split("\n")


@pytest.mark.parametrize(
    ("method", "made"),
    [("squash", ["-x # Land it"]), ("merge", ["-x # Land it", "Two", "One"]), ("rebase", ["Two", "One"])],
)
def test_work_lands_on_the_newest_base_and_keeps_its_commits(
    work, folder, bare, teammate, admin, method, made
):
    mine = work()
    mine.commit({"one.txt": "1"}, "One")
    head = mine.commit({"two.txt": "2"}, "Two\n\nCommander-Session: 999")
    write(folder, {"notes.txt": "unsaved"})
    before, theirs = git(folder, "rev-parse", "HEAD"), teammate({"theirs.txt": "3"})

    entry = mine.land(method=method, message="-x # Land it", commit=head[:7])

    assert (entry["state"], entry["onto"], entry["result"]) == (
        "landed",
        theirs,
        git(bare, "rev-parse", "main"),
    )
    assert subjects(bare) == [*made, "A teammate's change", "Begin"]
    assert entry["commits"] == git(bare, "rev-list", "--reverse", "--topo-order", f"{theirs}..main").split()
    named = git(bare, "log", "--format=%(trailers:key=Commander-Session,valueonly)", "main").split()
    assert set(named) == {"999", str(mine.session.pk)}
    assert {"one.txt", "two.txt", "theirs.txt"} < set(git(bare, "ls-tree", "--name-only", "main").split())
    found = admin.get("/api/landings", {"made": entry["commits"][0][:10]}).json()["results"]
    assert [one["session_id"] for one in found] == [mine.session.pk]
    assert admin.get("/api/landings", {"made": theirs}).json()["results"] == []
    assert (git(folder, "rev-parse", "HEAD"), git(folder, "status", "--short")) == (before, "M notes.txt")
    assert (git(mine.cwd, "rev-parse", "HEAD"), mine.row()["state"]) == (head, "landed")
    assert mine.ask().data["code"] == "NOTHING_TO_LAND"


def test_only_the_commit_that_was_seen_lands(work, bare):
    mine = work()
    assert mine.ask().data["code"] == "NOTHING_TO_LAND"
    stale = mine.commit({"seen.txt": "1"})
    seen = mine.commit({"seen.txt": "2"})
    write(mine.cwd, {"draft.txt": ""})

    assert mine.ask(commit=stale).data["code"] == "CHANGED"
    assert (mine.ask().data["code"], mine.ask().data["paths"]) == ("UNCOMMITTED", ["draft.txt"])
    for bad in ({"commit": "--all"}, {"commit": ""}, {"method": "force"}, {"message": " "}, {"force": True}):
        assert mine.ask(**bad).status_code == 400
    entry_id = mine.queue(commit=seen)
    assert (mine.ask(commit=seen).data["code"], mine.row()["state"]) == ("ALREADY_QUEUED", "landing")
    mine.commit({"seen.txt": "3"})

    assert mine.process(entry_id)["state"] == "landed"
    assert git(mine.cwd, "diff", "origin/main", seen) == ""


@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_more_work_lands_after_a_squash_without_conflicting_with_itself(work, bare, admin, method):
    mine = work({"app.py": "first\n"})
    mine.land()
    mine.commit({"app.py": "second\n"}, "Again")

    assert admin.get(f"{mine.path}/land").json()["message"] == "Again"
    assert len(mine.land(method=method)["commits"]) == 1
    assert git(bare, "show", "main:app.py") == "second"


def test_work_that_the_base_has_already_adds_no_commit(work, bare, teammate):
    mine = work({"same.txt": "1"})
    theirs = teammate({"same.txt": "1"})

    entry = mine.land()

    assert (entry["state"], entry["commits"], git(bare, "rev-parse", "main")) == ("landed", [], theirs)


def test_a_conflict_blocks_its_entry_alone_and_goes_back_once(work, bare, admin):
    first, second, third = work({"app.py": "a\n"}), work({"app.py": "b\n"}), work({"other.txt": ""})

    entries = [one.land() for one in (first, second, third)]

    assert [entry["state"] for entry in entries] == ["landed", "blocked", "landed"]
    row = second.row()
    assert (row["state"], row["landing"]["cause"], row["landing"]["paths"]) == (
        "blocked",
        "conflict",
        ["app.py"],
    )
    route = f"/api/landings/{entries[1]['id']}"
    assert admin.post(f"{route}/send-back").status_code == 201
    assert admin.post(f"{route}/send-back").data["code"] == "ALREADY_SENT"
    assert f"> app.py\n\nRebase onto {entries[0]['result']}" in second.session.prompts.last().text
    assert admin.post(f"{route}/cancel").status_code == 200
    assert second.row()["state"] == "open"
    assert admin.post(f"/api/landings/{entries[0]['id']}/cancel").data["code"] == "TOO_LATE"


def test_a_rebase_never_drops_what_a_merge_commit_changed(work, bare, teammate):
    mine = work({"one.txt": "1"})
    teammate({"theirs.txt": ""})
    git(mine.cwd, "pull", "--no-rebase", "--no-commit", "origin", "main")
    mine.commit({"fix.txt": "made in the merge"})

    assert mine.land(method="rebase")["paths"] == ["fix.txt"]
    assert mine.land()["state"] == "landed"


def test_the_users_unpushed_commits_are_not_published_with_the_work(work, folder, bare):
    apart = work({"apart.txt": ""})
    commit(folder, {"private.txt": ""})
    on_top = work({"on-top.txt": ""})

    assert "Push main first" in on_top.land()["detail"]
    assert apart.land()["state"] == "landed"
    assert "private.txt" not in git(bare, "ls-tree", "main")


def test_hooks_may_refuse_and_the_works_own_hooks_never_run(work, folder, bare, configure, tmp_path):
    git(folder, "config", "core.hooksPath", "hooks")
    configure(check_command="true")
    mine = work()
    for name in ("post-checkout", "pre-push"):
        hook(mine.cwd, name, f"touch {tmp_path}/ran")
    mine.commit({})
    hook(folder, "commit-msg", 'grep -q ^feat "$1" || { echo Say feat; exit 1; }')
    refusing = hook(bare, "pre-receive", "echo Frozen; exit 1")

    assert mine.land()["output"] == "Say feat"
    entry = mine.land(message="feat: hooks")
    assert (entry["cause"], "Frozen" in entry["output"]) == ("refused", True)
    refusing.unlink()
    assert mine.land(message="feat: hooks")["state"] == "landed"
    assert not (tmp_path / "ran").exists()


def test_a_push_whose_answer_was_lost_does_not_land_twice(work, folder, bare, admin):
    mine = work({"one.txt": ""})
    away = bare.with_name("away.git")
    # The push arrives, but fails as its sender sees it, and then the remote cannot be reached.
    cut = hook(
        folder / ".git",
        "pre-push",
        f'read _ new _; git push --no-verify "$1" $new:main; mv {bare} {away}; exit 1',
    )

    first = mine.land()
    assert (first["state"], "not known" in first["detail"]) == ("blocked", True)
    cut.unlink()
    away.rename(bare)
    git(folder, "update-ref", "refs/remotes/origin/main", first["onto"])
    second = mine.land()

    assert (second["state"], second["commits"], subjects(bare)) == ("landed", [], ["Land it", "Begin"])
    assert admin.get(f"/api/landings/{first['id']}").json()["commits"] == [git(bare, "rev-parse", "main")]


def test_with_no_remote_the_branch_moves_only_where_that_is_safe(work, folder, begin):
    mine = work({"new.txt": "theirs"})
    before = git(folder, "rev-parse", "main")

    write(folder, {"notes.txt": "unsaved"})
    assert "uncommitted changes" in mine.land()["detail"]
    git(folder, "checkout", ".")
    write(folder, {"new.txt": "mine", ".git/info/exclude": "new.txt"})
    assert "new.txt" in mine.land()["output"]
    assert (folder / "new.txt").read_text() == "mine"
    (folder / "new.txt").unlink()
    sessions = type(mine.session).objects.filter(pk=begin().session.pk)
    sessions.update(status="running", activity="working")
    assert "an agent is working" in mine.land()["detail"]
    sessions.update(activity="idle")
    git(folder, "-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "--interactive", "--root")
    assert mine.land()["state"] == "blocked"
    git(folder, "rebase", "--abort")
    assert git(folder, "rev-parse", "main") == before

    assert mine.land()["state"] == "landed"
    assert ((folder / "new.txt").read_text(), git(folder, "status", "--short")) == ("theirs", "")

    other = work({"other.txt": ""})
    git(folder, "switch", "--create", "elsewhere")
    write(folder, {"notes.txt": "unsaved"})
    assert other.land()["result"] == git(folder, "rev-parse", "main")
    assert not (folder / "other.txt").exists()
