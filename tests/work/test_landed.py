"""Knowing that work has landed, however it was merged, and cleaning up after it."""

import pytest

from node.git.data import Landed
from sessions_app.models import Session
from tests.support.repositories import commit, git, write
from worktrees import landed


def with_two_commits(one, name="app.py"):
    commit(one.cwd, {name: "ONE\ntwo\nthree\n"}, "First")
    commit(one.cwd, {f"{name}.md": "about it\n"}, "Second")
    return one


def squash(clone, branch):
    git(clone, "merge", "--squash", branch)
    git(clone, "commit", "--message", "Squashed")


def fast_forward(clone, branch):
    git(clone, "merge", "--ff-only", branch)


def merge(clone, branch):
    git(clone, "merge", "--no-ff", "--no-edit", branch)


def rebase(clone, branch):
    commit(clone, {"notes.txt": "moved on\n"})
    git(clone, "cherry-pick", f"HEAD..{branch}")


def squash_and_rewrite(clone, branch):
    commit(clone, {"app.py": "one\ntwo\nthree\nfour\n"})
    squash(clone, branch)
    commit(clone, {"app.py": "all new\n"})


def clean_up(client, **body):
    response = client.post("/api/worktrees/clean-up", body)
    assert response.status_code == 200, response.data
    return {result["worktree_id"]: result for result in response.json()["results"]}


@pytest.mark.parametrize("land", [squash, fast_forward, merge, rebase, squash_and_rewrite])
def test_work_merged_elsewhere_is_known_to_have_landed(teammate, work, folder, land):
    one = with_two_commits(work())
    git(teammate, "fetch", folder, f"{one.row.branch}:theirs")
    land(teammate, "theirs")
    git(teammate, "push", "origin", "main")

    assert one.client.delete(one.path).status_code == 204  # nobody has fetched

    assert one.read()["state"] == "landed"
    assert git(folder, "branch", "--list", one.row.branch) == ""


def test_catching_up_giving_up_or_landing_a_part_is_no_landing(work, folder):
    caught_up, gave_up, partly = work(), with_two_commits(work(), "a"), with_two_commits(work(), "b")
    squash(folder, f"{partly.row.branch}~")
    git(caught_up.cwd, "rebase", "main")
    git(gave_up.cwd, "reset", "--hard", "main")

    assert [one.read()["state"] for one in (caught_up, gave_up, partly)] == ["open"] * 3
    assert partly.client.delete(partly.path).json()["code"] == "UNSAVED_WORK"


def test_landed_work_stays_so_through_a_rebase_and_reopens_for_new_work(work, folder):
    one, rival = with_two_commits(work()), work()
    write(rival.cwd, {"app.py": "uno\ntwo\nthree\n"})
    squash(folder, one.row.branch)

    assert one.read()["state"] == "landed"
    assert rival.stored()["conflicts"] == [{"worktree_id": None, "paths": ["app.py"]}]
    git(one.cwd, "reset", "--hard", "main")
    assert [one.read()["state"] for _ in range(2)] == ["landed"] * 2
    write(one.cwd, {"more.txt": "more\n"})
    assert [one.read()["state"] for _ in range(2)] == ["open"] * 2
    (one.cwd / "more.txt").unlink()
    assert one.read()["state"] == "landed"
    commit(one.cwd, {"more.txt": "more\n"})
    assert one.read()["state"] == "open"


def test_a_landing_that_git_cannot_see_is_believed_up_to_its_commit(work):
    one = with_two_commits(work())
    landed.mark(actor="test", worktree=one.row, landed=Landed(git(one.cwd, "rev-parse", "HEAD"), "f" * 40))
    assert one.read()["state"] == "landed"

    commit(one.cwd, {"later.txt": "later\n"}, "Later")

    assert [line.split()[1] for line in one.client.delete(one.path).json()["unpushed"]] == ["Later"]


def test_cleaning_up_takes_what_is_safe_and_names_the_rest(work, folder, admin):
    plain, cached, busy, went_on = (with_two_commits(work(), name) for name in "abcd")
    for one in (plain, cached, busy, went_on):
        squash(folder, one.row.branch)
    admin.post("/api/worktrees/compare")
    write(cached.cwd, {"ignored/cache": "x"})
    Session.objects.filter(pk=busy.session.pk).update(status="running", activity="working")
    commit(went_on.cwd, {"later.txt": "later\n"})
    ids = [plain.id, cached.id, busy.id, went_on.id, 999]

    assert admin.post("/api/worktrees/clean-up", {"ids": ids}).status_code == 400
    results = clean_up(admin, worktree_ids=ids)

    assert [results[pk]["code"] for pk in ids] == ["", "UNSAVED_WORK", "IN_USE", "NOT_LANDED", "NOT_FOUND"]
    assert [one.cwd.exists() for one in (plain, cached, busy, went_on)] == [False, True, True, True]
    assert list(Session.objects.filter(archived=True)) == [plain.session]
    assert results[cached.id]["details"]["ignored"] == ["ignored/"]

    again = clean_up(admin, confirm={cached.id: results[cached.id]["details"]["confirm"]})

    assert {pk: result["removed"] for pk, result in again.items()} == {cached.id: True, busy.id: False}
    assert clean_up(admin, worktree_ids=[plain.id])[plain.id]["removed"]
    branches = git(folder, "branch", "--format=%(refname:short)").split()
    assert set(branches) == {"main", busy.row.branch, went_on.row.branch}


def test_a_commit_made_in_the_console_and_then_merged_has_landed(work, folder):
    one = work()
    write(one.cwd, {"app.py": "edited\n"})
    assert one.client.post(f"/api/sessions/{one.session.pk}/commit", {"message": "Edit"}).status_code == 200
    assert (one.stored()["ahead"], one.stored()["uncommitted"]) == (1, 0)

    fast_forward(folder, one.row.branch)

    assert one.read()["state"] == "landed"


def test_amending_landed_work_reopens_it_only_if_its_files_change(work, folder):
    one = with_two_commits(work())
    squash(folder, one.row.branch)
    assert one.read()["state"] == "landed"

    git(one.cwd, "commit", "--amend", "--message", "Reworded")
    assert one.read()["state"] == "landed"

    git(one.cwd, "rm", "app.py.md")
    git(one.cwd, "commit", "--amend", "--allow-empty", "--no-edit")
    assert one.read()["state"] == "open"
    assert one.client.delete(one.path).json()["code"] == "UNSAVED_WORK"
