"""Nothing that Commander runs unasked runs a sandboxed agent's or a fork's code outside the sandbox."""

import os
import shutil

import pytest

from node.git import trees, worktrees
from node.git.repository import Repository
from sessions_app.launch import sandboxed_folders
from sessions_app.models import Launch
from tests.review.test_furnishing import script
from tests.support.repositories import add_remote, commit, git, init, write
from worktrees.models import Worktree


@pytest.fixture
def ran(tmp_path):
    """The file that the agent's code makes, if it runs."""
    return tmp_path / "ran"


def look_at(work):
    """Everything that reads a worktree."""
    own = f"/api/worktrees/{Worktree.objects.get().pk}"
    paths = [f"{work.path}/diff", f"{work.path}/checkout", own, f"{own}/land"]
    return [work.client.get(path) for path in paths] + [work.client.delete(f"{work.path}/worktree")]


def test_a_repository_inside_the_work_runs_nothing_and_its_edits_hold_the_worktree(begin, ran):
    work = begin(worktree=True)
    inner = init(
        work.cwd / "inner", {"a": "a", ".gitattributes": "* filter=it's=own\nb filter=lfs\n", "b": "b"}
    )
    commit(work.cwd, {})
    for name in ("it's=own", "lfs"):
        git(inner, "config", f"filter.{name}.process", f"touch {ran}")
    write(inner, {"a": "A", "b": "B"})
    lacking = init(work.cwd / "lacking", {"a": "a"})
    write(lacking, {".git/refs/heads/main": "1" * 40})
    git(lacking, "config", "remote.origin.url", inner)
    git(lacking, "config", "remote.origin.promisor", "true")
    git(lacking, "config", "remote.origin.uploadpack", f"touch {ran}; false")

    *reads, offer, removal = look_at(work)

    assert not ran.exists()
    assert [read.status_code for read in reads] == [200] * 3
    assert offer.data["code"] == "SUBMODULE_UNPUSHED"
    assert {"inner/a", "inner/b"} <= set(removal.data["uncommitted"])


def test_a_link_to_another_repository_is_followed_by_nothing(begin, ran, tmp_path):
    work, other = begin(worktree=True), init(tmp_path / "other", {"app.py": "one\ntwo\nTHREE\n"})
    git(other, "worktree", "add", tmp_path / "linked")
    git(other, "config", "filter.own.clean", f"touch {ran}; cat")
    write(work.cwd, {".gitattributes": "* filter=own\n"})
    shutil.copy(tmp_path / "linked/.git", work.cwd)

    diff, *_, removal = look_at(work)

    assert "no longer linked" in str(diff.data)
    assert (work.post("commit", message="All").status_code, work.post("push").status_code) == (409, 409)
    assert ("app.py" in removal.data["uncommitted"], ran.exists()) == (True, False)


def test_a_sound_link_is_told_without_git(begin, monkeypatch):
    begin(worktree=True)
    monkeypatch.delattr(Repository, "attempt")
    assert worktrees.checkout(Worktree.objects.get().place)


def test_the_projects_filters_and_hooks_run_a_sandboxed_agents_scripts_only_if_asked_to(
    begin, folder, project, ran, tmp_path
):
    script(folder / "tools/filter", "cat")
    commit(folder, {".gitattributes": "*.py filter=own\n"})
    bare = add_remote(folder, tmp_path / "bare.git")
    for key, value in {"clean": "tools/filter", "smudge": "cat", "required": "true"}.items():
        git(folder, "config", f"filter.own.{key}", value)
    git(folder, "config", "core.hooksPath", "tools")
    project.worktree_setup = "tools/filter"
    project.save()
    work = begin(worktree=True, sandbox=True)
    for name in ("filter", "pre-push", "reference-transaction", "post-index-change"):
        script(work.cwd / "tools" / name, f"touch {ran}; cat")
    write(work.cwd, {"app.py": "one\ntwo\nTHREE\n"})

    look_at(work)
    assert ("app.py" in work.diff(), ran.exists()) == (True, False)

    assert work.post("commit", message="All").data["code"] == "NEEDS_FILTER"
    script(work.cwd / "tools/pre-commit", f"touch {ran}")
    made = work.post("commit", message="Hook", paths=["tools/pre-commit"]).data
    assert made["withheld"] == ["the pre-commit hook", "the own filter"]
    assert ("without the pre-commit hook" in made["warnings"][0], ran.exists()) == (True, False)

    assert (work.post("commit", message="All", run_withheld=True).status_code, ran.exists()) == (200, True)
    ran.unlink()
    assert work.post("push").status_code == 200
    assert git(bare, "show", f"{Worktree.objects.get().branch}:app.py").endswith("THREE")
    assert work.client.delete(f"{work.path}/worktree").status_code == 204
    git(folder, "config", "filter.own.smudge", "tools/filter")
    assert "set-up command was left out" in begin(work.session).notes[0]
    assert ((work.cwd / "app.py").exists(), ran.exists()) == (True, False)


@pytest.mark.parametrize("place", ["project", "shared", "entered"])
def test_the_guards_follow_a_sandboxed_agent_outside_commanders_worktrees(
    begin, folder, ran, tmp_path, place
):
    commit(folder, {".gitattributes": "*.py filter=own\n"})
    add_remote(folder, tmp_path / "bare.git")
    work, cwd = begin(sandbox=True, worktree=place == "entered"), folder
    if place == "entered":
        git(folder, "worktree", "add", cwd := tmp_path / "entered")
    Launch.objects.update(sandbox=True, cwd=str(work.cwd), current_cwd=str(cwd), ended_at=None)
    git(folder, "config", "filter.own.clean", "tools/filter")
    git(folder, "config", "core.hooksPath", "tools")
    for name in ("filter", "pre-commit", "pre-push", "reference-transaction"):
        script(cwd / "tools" / name, f"touch {ran}; cat")
    write(cwd, {"app.py": "one\ntwo\nTHREE\n"})
    if place == "shared":
        work = begin()
    write(cwd, {"app.py": "one\ntwo\nThree\n", "notes.txt": "new"})

    assert "app.py" in work.diff()
    assert work.post("commit", message="Notes", paths=["notes.txt"]).status_code == 200
    assert work.post("push").data["code"] == "NEEDS_HOOK"
    (cwd / "tools/pre-push").unlink()
    assert (work.post("push").status_code, ran.exists()) == (200, False)


def test_a_worktree_that_a_sandboxed_agent_walks_into_is_guarded(begin):
    other, walker = begin(worktree=True), begin()
    sandboxed_folders.note_move(walker.session.last_launch, str(other.cwd))
    assert not Worktree.objects.get().had_sandbox

    walker.session.last_launch.sandbox = True
    sandboxed_folders.note_move(walker.session.last_launch, str(other.cwd / "src"))
    assert Worktree.objects.get().had_sandbox


def test_a_worktree_that_starts_from_sandboxed_commits_is_guarded_until_they_land(
    begin, folder, project, ran
):
    git(folder, "config", "core.hooksPath", "tools")
    first = begin(worktree=True, sandbox=True)
    for name in ("post-checkout", "set-up"):
        script(first.cwd / "tools" / name, f"touch {ran}")
    commit(first.cwd, {})
    branch = Worktree.objects.get().branch
    project.worktree_setup = "tools/set-up"
    project.save()

    for _ in range(2):  # by then the branch is the base of a guarded worktree too
        assert "set-up command was left out" in begin(base=branch).notes[0]
    assert (Worktree.objects.filter(had_sandbox=True).count(), ran.exists()) == (3, False)

    git(folder, "merge", branch)
    assert (begin(base=branch).notes, ran.exists()) == ([], True)


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS is not installed.")
def test_a_sandboxed_agents_lfs_files_are_pushed_from_the_projects_folder(begin, folder, tmp_path):
    git(folder, "lfs", "install", "--local")
    git(folder, "lfs", "track", "*.bin")
    bare = add_remote(folder, tmp_path / "bare.git")
    work = begin(sandbox=True)
    Launch.objects.update(sandbox=True)
    write(folder, {"new.bin": b"\0new"})

    assert work.post("commit", message="New").data["warnings"] == []
    assert work.post("push").status_code == 200
    assert b"\0new" in [path.read_bytes() for path in (bare / "lfs/objects").rglob("*") if path.is_file()]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS is not installed.")
@pytest.mark.parametrize("sandbox", [False, True])
def test_lfs_files_are_checked_out_compared_and_pushed(begin, folder, tmp_path, sandbox):
    git(folder, "lfs", "install", "--local")
    git(folder, "lfs", "track", "*.bin")
    commit(folder, {"ours.bin": b"\0ours"})
    bare = add_remote(folder, tmp_path / "bare.git")
    git(tmp_path, "clone", bare, "teammate")
    git(init(tmp_path / "teammate"), "lfs", "install", "--local")
    commit(tmp_path / "teammate", {"theirs.bin": b"\0theirs"})
    git(tmp_path / "teammate", "-c", "lfs.allowIncompletePush=true", "push")

    work = begin(worktree=True, sandbox=sandbox)
    os.utime(work.cwd / "ours.bin")

    assert [(work.cwd / name).read_bytes() for name in ("ours.bin", "theirs.bin")] == [b"\0ours", b"\0theirs"]
    assert (work.notes, work.diff()) == ([], {})
    checkout = trees.checkout_at(Worktree.objects.get().place)
    assert trees.exact(checkout) == git(work.cwd, "rev-parse", "HEAD^{tree}")
    write(work.cwd, {"new.bin": b"\0new"})
    assert (work.post("commit", message="New").status_code, work.post("push").status_code) == (200, 200)
    assert b"\0new" in [path.read_bytes() for path in (bare / "lfs/objects").rglob("*") if path.is_file()]
