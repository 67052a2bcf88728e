"""A push replaces the branch's own commits after a rebase, and nobody else's. A commit names its session."""

import pytest

from node.git import trailers
from tests.support.repositories import add_remote, commit, git, init, write


@pytest.fixture
def bare(folder, tmp_path):
    return add_remote(folder, tmp_path / "bare.git")


def teammate_pushes(bare, branch, files):
    clone = bare.with_name("teammate")
    git(bare, "clone", "--branch", branch, bare, clone)
    commit(init(clone), files, "Theirs")
    git(clone, "push")


def pushed_work(begin):
    work = begin(worktree=True)
    commit(work.cwd, {"mine.py": "x\n"}, "Mine")
    return work, work.post("push").data["branch"]


@pytest.mark.parametrize("is_single_branch", [False, True])
def test_a_rebased_branch_is_pushed_again_and_again(begin, folder, bare, is_single_branch):
    if is_single_branch:  # so git keeps no note of what was pushed
        git(folder, "remote", "set-branches", "origin", "main")
    work, branch = pushed_work(begin)
    teammate_pushes(bare, "main", {"theirs.py": "x\n"})

    for rewrite in (["pull", "--rebase", "origin", "main"], ["commit", "--amend", "--message=Better"]):
        git(work.cwd, *rewrite)
        assert work.post("push").status_code == 200
        assert git(bare, "rev-parse", branch) == git(work.cwd, "rev-parse", "HEAD")


def test_a_teammates_commit_on_the_branch_is_kept_even_after_a_fetch(begin, folder, bare):
    work, branch = pushed_work(begin)
    teammate_pushes(bare, branch, {"theirs.py": "x\n"})
    git(work.cwd, "commit", "--amend", "--message=Better")

    assert work.post("push").data["code"] == "REMOTE_AHEAD"
    git(folder, "fetch")
    assert "Somebody else has pushed" in work.post("push").data["error"]

    git(work.cwd, "pull", "--rebase")
    assert work.post("push").status_code == 200
    assert git(bare, "show", f"{branch}:theirs.py") == "x"


def test_a_push_that_arrives_during_ours_breaks_the_lease(begin, folder, bare):
    work, branch = pushed_work(begin)
    git(work.cwd, "commit", "--amend", "--message=Better")
    hook = f"#!/bin/sh\ngit --git-dir='{bare}' branch --force {branch} main\n"
    write(folder, {".git/hooks/pre-push": hook})
    (folder / ".git/hooks/pre-push").chmod(0o755)

    assert work.post("push").data["code"] == "GIT_FAILED"
    assert git(bare, "rev-parse", branch) == git(bare, "rev-parse", "main")


def test_neither_a_base_nor_the_projects_own_branch_is_forced(begin, folder, bare):
    git(folder, "switch", "--create", "develop")
    commit(folder, {"shared.py": "x\n"}, "Shared")
    git(folder, "push", "origin", "develop")
    own = begin()
    git(folder, "commit", "--amend", "--message=Rewritten")
    assert "never forced" in own.post("push").data["error"]

    apart = begin(worktree=True)
    git(folder, "switch", "main")
    git(apart.cwd, "switch", "develop")
    assert "never forced" in apart.post("push").data["error"]
    assert git(bare, "log", "-1", "--format=%s", "develop") == "Shared"


@pytest.mark.parametrize(
    "message",
    [
        "fix: one line",
        "Add\n\nWhy.\n---\n# 12",
        "Add\r\n\r\nSigned-off-by: A <a@b>\r\n",
        "Add\n\nSee: this\nand that",
    ],
)
def test_git_reads_the_session_from_a_commits_trailer(begin, folder, message):
    work = begin()
    write(folder, {"new.py": "x\n"})
    assert work.post("commit", message=message).status_code == 200

    named = git(folder, "log", "-1", "--format=%(trailers:key=Commander-Session,valueonly)")
    assert named == str(work.session.pk)
    assert ("Signed" in git(folder, "log", "-1", "--format=%(trailers)")) == ("Signed" in message)
    stored = git(folder, "log", "-1", "--format=%B")
    assert trailers.with_sessions(stored, [work.session.pk]) == stored
    assert trailers.sessions_in(trailers.with_sessions(stored, [0, 0])) == [work.session.pk, 0]
