"""Whatever makes the project's own checkout work is in a worktree too, or the launch names it."""

import subprocess

import pytest

from common.errors import Refusal
from tests.support.repositories import commit, git, init, write
from worktrees.models import Worktree

LOCAL = ("-c", "protocol.file.allow=always")


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


def test_ignored_set_up_is_copied_and_does_not_hold_the_worktree_back(begin, folder, project):
    commit(folder, {".gitignore": ".env*\nCLAUDE.local.md\n.claude/\nnode_modules/\n"})
    write(folder, {".env": "KEY=1", "node_modules/a": "a", "CLAUDE.local.md": "Mine", "draft.py": "x"})
    write(folder, {".claude/settings.local.json": "{}", ".claude/worktrees/old/big": "x"})
    bare = begin(worktree=True)
    assert (bare.cwd / "CLAUDE.local.md").read_text() == "Mine"
    assert [path.name for path in (bare.cwd / ".claude").iterdir()] == ["settings.local.json"]
    assert "lacks the project's ignored .env, node_modules" in bare.notes[0]

    write(folder, {".worktreeinclude": ".env*\ndraft.py\ntoken\n", "token": "x", "api/.env": "KEY=2"})
    write(folder, {".gitignore": (folder / ".gitignore").read_text() + "token\n"})
    write(folder.parent, {"common.env": "KEY=3"})
    (folder / ".env.common").symlink_to("../common.env")
    project.worktree_setup = "echo PORT=1 >> .env"
    project.save()
    work = begin(worktree=True)
    copies = [(work.cwd / name).read_text() for name in (".env", "api/.env", ".env.common")]
    assert copies == ["KEY=1PORT=1\n", "KEY=2", "KEY=3"]
    assert git(work.cwd, "status", "--short") == ""
    assert work.notes == ["These were not copied, since this branch does not ignore them: token."]
    for clean in (bare, work):
        assert clean.client.delete(f"{clean.path}/worktree").status_code == 204


@pytest.mark.parametrize(
    ("text", "encoding", "is_read"),
    [("a\r\nkey\r\n", "utf-8-sig", True), ("a\nkey\n", "utf-16", False), ("a\rkey\r", "utf-8", False)],
)
def test_an_include_file_is_read_or_named(begin, folder, text, encoding, is_read):
    write(folder, {"ignored/key": "1", ".worktreeinclude": text.encode(encoding)})
    work = begin(worktree=True)
    assert ((work.cwd / "ignored/key").exists(), "git cannot read" in str(work.notes)) == (
        is_read,
        not is_read,
    )


def test_no_copy_follows_a_link_of_the_branch_out_of_the_worktree(begin, folder, tmp_path):
    (tmp_path / "outside").mkdir()
    git(folder, "switch", "-c", "linked")
    (folder / "config").symlink_to(tmp_path / "outside")
    commit(folder, {})
    git(folder, "switch", "main")
    write(folder, {"config/ignored/key": "secret", ".worktreeinclude": "key\n"})

    assert "could not be copied" in begin(base="linked").notes[0]
    assert list((tmp_path / "outside").iterdir()) == []


def test_huskys_ignored_hooks_run_and_others_are_named(begin, folder):
    script(folder / ".husky/_/pre-commit", "echo lint says no; exit 1")
    write(folder, {".husky/_/.gitignore": "*\n"})
    git(folder, "config", "core.hooksPath", ".husky/_")
    work = begin(worktree=True)
    tried = subprocess.run(["git", "commit", "--allow-empty", "-m", "x"], cwd=work.cwd, capture_output=True)
    assert (tried.stderr, work.notes) == (b"lint says no\n", [])

    script(folder / "untracked/pre-push", "exit 1")
    git(folder, "config", "core.hooksPath", "untracked")
    assert "git skips them there: pre-push" in begin(worktree=True).notes[0]


def test_submodules_come_from_the_projects_copies_or_are_named(begin, folder, tmp_path):
    deep, library = init(tmp_path / "deep", {"d": "d"}), init(tmp_path / "library", {"a": "a"})
    git(library, *LOCAL, "submodule", "add", deep, "deep")
    commit(library, {})
    git(folder, *LOCAL, "submodule", "add", library, "lib")
    git(folder, *LOCAL, "submodule", "add", deep, "unused")
    git(folder, *LOCAL, "submodule", "update", "--init", "--recursive")
    commit(folder, {})
    git(folder, "submodule", "deinit", "unused")
    config = (folder / ".git/config").read_text()
    library.rename(tmp_path / "unreachable")

    work = begin(worktree=True)
    assert (work.cwd / "lib/deep/d").read_text() == "d"
    assert git(work.cwd / "lib", "remote", "get-url", "origin") == str(library)
    assert work.notes == ["The submodule unused is not checked out: the project has not checked it out."]
    assert (git(work.cwd, "status", "--short"), (folder / ".git/config").read_text()) == ("", config)
    assert work.client.delete(f"{work.path}/worktree").status_code == 204
    assert git(folder / "lib", "status", "--short") == ""

    git(folder, "update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(folder, "commit", "-m", "A commit that nobody has")
    assert "The submodule lib is not checked out" in begin(worktree=True).notes[0]


def test_a_filter_finds_its_keys_and_a_failed_checkout_leaves_no_branch(begin, folder, settings):
    commit(folder, {".gitattributes": "notes.txt filter=crypt\n"})
    git(folder, "config", "filter.crypt.smudge", 'test -f "$(git rev-parse --git-dir)/git-crypt/key" && cat')
    git(folder, "config", "filter.crypt.clean", "cat")
    git(folder, "config", "filter.crypt.required", "true")
    with pytest.raises(Refusal) as caught:
        begin(branch="doomed")
    assert "smudge filter crypt failed" in caught.value.details["output"]
    assert (git(folder, "branch"), Worktree.objects.count()) == ("* main", 0)
    assert list((settings.HOME / "worktrees").iterdir()) == []

    git(folder, "config", "filter.crypt.required", "false")
    assert "external filter" in begin(worktree=True).notes[0]

    write(folder, {".git/git-crypt/key": "key"})
    work = begin(worktree=True)
    assert ((work.cwd / "notes.txt").read_text(), work.notes) == ("notes\n", [])
    assert work.client.delete(f"{work.path}/worktree").status_code == 204
    assert (folder / ".git/git-crypt/key").exists()


def test_a_checkout_that_was_killed_is_made_again(begin, folder):
    work = begin(branch="cut-off")
    own = folder / ".git/worktrees" / work.cwd.name
    write(own, {"locked": "initializing"})
    for lost in (own / "index", work.cwd / "app.py"):
        lost.unlink()
    Worktree.objects.update(is_set_up=False)

    assert begin(branch="cut-off").cwd == work.cwd
    assert git(work.cwd, "status", "--short") == ""
