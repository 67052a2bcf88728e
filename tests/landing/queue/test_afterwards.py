"""What follows a landing: more work, an undone landing, and removal."""

import pytest

from tests.support.repositories import add_remote, commit, git, init


def read(mine):
    return mine.client.get(mine.path).json()


def squash_by_hand(mine, folder):
    git(folder, "merge", "--squash", mine.row()["branch"])
    git(folder, "commit", "--message", "Squashed")


def test_a_worktree_in_the_queue_is_not_removed(work, bare, admin):
    mine = work({"one.txt": "1"})
    git(mine.cwd, "push", "origin", "HEAD")
    entry_id = mine.queue()

    for route in (mine.path, f"/api/sessions/{mine.session.pk}/worktree"):
        assert admin.delete(route).data["landing_id"] == entry_id

    mine.process(entry_id)
    assert admin.delete(mine.path).status_code == 204
    assert (mine.ask().status_code, "has been removed" in mine.ask().data["error"]) == (404, True)


@pytest.mark.parametrize("is_read_first", [True, False])
def test_work_that_a_reset_took_off_the_base_is_open_and_lands_again(work, folder, admin, is_read_first):
    mine = work({"one.txt": "1"})
    mine.land()
    git(folder, "reset", "--hard", "HEAD~")

    if is_read_first:
        assert admin.post("/api/worktrees/clean-up").json()["results"][0]["code"] == "NOT_LANDED"
        assert admin.delete(mine.path).data["code"] == "UNSAVED_WORK"
    assert len(mine.land()["commits"]) == 1
    assert read(mine)["state"] == "landed"


@pytest.mark.parametrize("is_by_hand", [True, False])
def test_taking_back_some_landed_work_is_new_work(work, folder, admin, is_by_hand):
    mine = work({"one.txt": "1", "debug.txt": "x"})
    squash_by_hand(mine, folder) if is_by_hand else mine.land()
    git(mine.cwd, "rm", "debug.txt")
    mine.commit({}, "Tidy")

    assert read(mine)["state"] == "open"
    assert admin.delete(mine.path).data["code"] == "UNSAVED_WORK"
    if is_by_hand:  # nobody saw the first part land
        assert "Have it rebased" in mine.land()["detail"]
        git(mine.cwd, "rebase", "main")
    shown = admin.get(f"/api/sessions/{mine.session.pk}/diff").json()["results"]
    assert [(file["path"], file["status"]) for file in shown] == [("debug.txt", "deleted")]
    assert len(mine.land()["commits"]) == 1
    assert not (folder / "debug.txt").exists()


def test_going_back_to_what_landed_before_is_new_work(work, folder):
    mine = work()
    for text in ("first\n", "second\n", "first\n"):
        mine.commit({"app.py": text})
        assert [read(mine)[name] for name in ("state", "ahead", "conflicts")] == ["open", 1, []]
        mine.land()
        assert ((folder / "app.py").read_text(), read(mine)["ahead"]) == (text, 0)


@pytest.mark.parametrize("is_read_first", [True, False])
def test_work_that_was_squashed_by_hand_and_reverted_does_not_land_twice(work, folder, is_read_first):
    mine = work({"one.txt": "1"})
    squash_by_hand(mine, folder)
    git(folder, "revert", "--no-edit", "HEAD")

    if is_read_first:
        assert (read(mine)["state"], mine.ask().data["code"]) == ("landed", "NOTHING_TO_LAND")
    else:
        assert mine.land()["commits"] == []
    mine.commit({"two.txt": "2"})
    mine.land()
    assert [(folder / name).exists() for name in ("one.txt", "two.txt")] == [False, True]


def test_a_landing_holds_in_a_clone_that_follows_another_branch(work, folder, bare):
    git(folder, "config", "remote.origin.fetch", "+refs/heads/other:refs/remotes/origin/other")
    mine = work({"one.txt": "1"})

    mine.land()

    assert read(mine)["state"] == "landed"


def test_removal_keeps_a_branch_that_other_work_lands_on(work, folder, admin):
    lower = work({"one.txt": "1"})
    branch = lower.row()["branch"]
    upper = work({"two.txt": "2"}, base=branch)
    lower.land()

    assert admin.delete(lower.path).status_code == 204

    assert upper.land()["result"] == git(folder, "rev-parse", branch)


def test_a_pointer_to_a_commit_that_only_the_worktree_has_does_not_land(work, folder, tmp_path):
    library = add_remote(init(tmp_path / "library", {"a": ""}), tmp_path / "library.git")
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(folder, {})
    mine = work()
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    git(mine.cwd / "lib", *identity, "commit", "--allow-empty", "--message", "Only here")
    mine.commit({})

    assert mine.ask().data["code"] == "SUBMODULE_UNPUSHED"
    git(mine.cwd / "lib", "push", "origin", "HEAD:main")
    assert mine.land()["state"] == "landed"
