"""A worktree's diff holds its own work, whatever git is used for there."""

import os
import shutil
import subprocess

import pytest

from review import hand_offs, work
from sessions_app.models import Launch
from tests.support.repositories import add_remote, commit, git, init, write
from worktrees.models import Worktree

THEIRS = {f"theirs/{number}.py": f"{number}\n" for number in range(14)}


def subjects(begun):
    return [one["subject"] for one in begun.get("commits").data["results"]]


@pytest.mark.parametrize("verb", ["rebase", "merge"])
@pytest.mark.parametrize("onto", ["main", "origin/main"])
def test_a_rebase_or_a_merge_from_the_base_changes_nothing(begin, folder, tmp_path, verb, onto):
    bare = add_remote(folder, tmp_path / "bare.git")
    begun = begin(worktree=True)
    commit(begun.cwd, {"mine.py": "x\n"}, "Mine")
    write(begun.cwd, {"draft.py": "y\n"})
    begun.post("push")
    before = begun.diff()
    git(bare, "clone", bare, tmp_path / "teammate")
    commit(init(tmp_path / "teammate"), THEIRS)
    git(tmp_path / "teammate", "push")
    commit(folder, {"local.py": "x\n"})  # the two tips have parted
    git(folder, "fetch")
    assert begun.diff() == before

    git(begun.cwd, verb, onto)

    assert begun.diff() == before
    assert subjects(begun)[verb == "merge" :] == ["Mine"]
    assert git(folder, "rev-parse", onto) in hand_offs._how_to_see(
        begun.session, work.baseline_of(begun.session)
    )
    assert begun.get("checkout").data["replaced_count"] == (verb == "rebase")


def test_a_merge_that_stopped_at_a_conflict_shows_only_that(begin, folder):
    begun = begin(worktree=True)
    commit(begun.cwd, {"app.py": "mine\n"})
    commit(folder, {"app.py": "theirs\n", **THEIRS})
    subprocess.run(["git", "merge", "main"], cwd=begun.cwd, capture_output=True)

    assert list(begun.diff()) == ["app.py"]


def test_a_worktree_that_the_agent_made_may_be_rebased_too(begin, folder, tmp_path):
    begun, entered = begin(), tmp_path / "entered"
    git(folder, "worktree", "add", "-b", "entered", entered)
    Launch.objects.update(current_cwd=str(entered))
    commit(entered, {"mine.py": "x\n"})
    commit(folder, THEIRS)
    git(entered, "rebase", "main")

    assert list(begun.diff()) == ["mine.py"]


def test_work_is_still_shown_on_the_base_itself_and_once_the_base_is_gone(begin, folder):
    begun = begin(worktree=True)
    git(folder, "switch", "--detach")
    git(begun.cwd, "switch", "main")
    commit(begun.cwd, {"mine.py": "x\n"})
    assert list(begun.diff()) == ["mine.py"]

    git(begun.cwd, "branch", "--move", "renamed")
    assert list(begun.diff()) == ["mine.py"]


def test_a_file_that_was_moved_or_forgotten_without_git_is_matched_with_its_old_self(begin):
    begun = begin(worktree=True)
    (begun.cwd / "app.py").rename(begun.cwd / "main.py")
    git(begun.cwd, "rm", "--cached", "notes.txt")
    write(begun.cwd, {"run": "#!/bin/sh\n"})
    (begun.cwd / "run").chmod(0o755)
    (begun.cwd / "link").symlink_to("run")

    files = begun.diff()

    assert [(path, file["old_path"]) for path, file in files.items()] == [
        ("link", None),
        ("main.py", "app.py"),
        ("run", None),
    ]
    assert "new file mode 100755" in files["run"]["patch"]
    assert "new file mode 120000" in files["link"]["patch"]


def test_each_commit_is_listed_with_its_session_and_has_a_diff(begin, folder):
    begun = begin(worktree=True)
    commit(begun.cwd, {"first.py": "x\n"}, "By the agent\n\nWhy.")
    write(begun.cwd, {"second.py": "y\n"})
    begun.post("commit", message="By hand")
    write(begun.cwd, {"draft.py": "z\n"})

    newer, older = begun.get("commits").json()["results"]

    assert (newer["subject"], newer["session_ids"]) == ("By hand", [begun.session.pk])
    assert (older["subject"], older["author"], older["session_ids"]) == ("By the agent", "Test", [])
    for name, paths in {older["id"]: 1, git(folder, "rev-parse", "main"): 3}.items():
        assert len(begun.get(f"diff?commit={name}").data["results"]) == paths
    refused = {"commit=--output=x": 400, "commit=abcd&uncommitted=true": 400, f"commit={'0' * 40}": 404}
    assert {query: begun.get(f"diff?{query}").status_code for query in refused} == refused


def test_the_worktree_follows_its_branch_and_forgets_no_work(begin, folder, admin):
    git(folder, "branch", "users-own")
    begun = begin(worktree=True)
    first = Worktree.objects.get().branch
    commit(begun.cwd, {"a.py": "a\n"}, "On the first")
    git(begun.cwd, "switch", "--create", "never-seen", "main")
    commit(begun.cwd, {"b.py": "b\n"}, "On the second")
    git(begun.cwd, "switch", "users-own")

    assert admin.get("/api/worktrees").data["results"][0]["branch"] == "users-own"
    left = begun.get("checkout").json()["left_branches"]
    assert left == [{"name": first, "commit_count": 1}, {"name": "never-seen", "commit_count": 1}]
    refusal = admin.delete(f"{begun.path}/worktree").data
    assert {line.partition(" ")[2] for line in refusal["unpushed"]} == {"On the first", "On the second"}

    assert admin.delete(f"{begun.path}/worktree?confirm={refusal['confirm']}").status_code == 204
    assert set(git(folder, "branch", "--format=%(refname:short)").split()) == {
        *(first, "main", "never-seen", "users-own")
    }
    assert git(begin(begun.session).cwd, "branch", "--show-current") == "users-own"


def test_removal_deletes_the_branch_that_commander_made_and_no_other(begin, folder, admin):
    begun = begin(worktree=True)
    git(begun.cwd, "switch", "--create", "agents-own")

    assert admin.delete(f"{begun.path}/worktree").status_code == 204
    assert git(folder, "branch", "--format=%(refname:short)").split() == ["agents-own", "main"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs, which .ci/run installs")
@pytest.mark.parametrize("worktree", [False, True])
def test_an_lfs_file_is_summarised_and_reading_stores_nothing(begin, folder, worktree):
    def repository():
        return {path: path.is_file() and path.read_bytes() for path in (folder / ".git").rglob("*")}

    git(folder, "lfs", "install", "--local", "--skip-repo")
    git(folder, "lfs", "track", "*.bin")
    commit(folder, {"edited.bin": "1" * 10, "gone.bin": "2" * 20, "same.bin": "3" * (2 << 20)})
    begun = begin(worktree=worktree)
    write(begun.cwd, {"edited.bin": "4" * 10, "new.bin": "5" * 5000})
    (begun.cwd / "gone.bin").unlink()
    os.utime(begun.cwd / "same.bin", (1, 1))
    before = repository()

    assert {path: (file["summary"], file["patch"]) for path, file in begun.diff().items()} == {
        "edited.bin": ("A Git LFS file of 10 bytes. It had 10 bytes.", ""),
        "gone.bin": ("A Git LFS file of 20 bytes.", ""),
        "new.bin": ("A Git LFS file of 5,000 bytes.", ""),
    }
    assert begun.get("checkout").data["uncommitted_count"] == 3
    assert begun.post("diff/looks").status_code == 201
    assert repository() == before

    assert begun.post("commit", message="Models").status_code == 200
    assert git(begun.cwd, "cat-file", "--filters", "HEAD:new.bin") == "5" * 5000
