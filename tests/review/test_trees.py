"""A worktree's exact tree, read without touching it."""

import shutil

import pytest

from node.git import trees
from node.git.repository import Repository
from tests.support.repositories import commit, git, init, write


def folder_becomes_file(top):
    shutil.rmtree(top / "lib")
    write(top, {"lib": "now a file\n"})


def file_becomes_folder(top):
    (top / "app.py").unlink()
    write(top, {"app.py/inner.py": "inside\n"})


def folder_becomes_link(top):
    (top / "lib").rename(top / "elsewhere")
    (top / "lib").symlink_to("elsewhere")


def every_plain_edit(top):
    write(top, {"app.py": "edited\n", "-new\n.txt": "new\n", "ignored/x": "x", "staged": "one\n"})
    git(top, "add", "staged")
    write(top, {"staged": "two\n"})
    (top / "notes.txt").unlink()
    (top / "lib/a.py").chmod(0o755)
    init(top / "nested", {"file": "text\n"})


@pytest.mark.parametrize(
    "edit", [folder_becomes_file, file_becomes_folder, folder_becomes_link, every_plain_edit]
)
def test_the_tree_is_the_one_that_adding_everything_gives(folder, edit):
    commit(folder, {"lib/a.py": "a\n"})
    edit(folder)
    hook = folder / ".git/hooks/post-index-change"
    write(folder, {hook: "#!/bin/sh\ntouch .git/hook-ran\n"})
    hook.chmod(0o755)

    def repository_files():
        return {path: path.read_bytes() for path in (folder / ".git").rglob("*") if path.is_file()}

    before = repository_files()
    tree = trees.exact(Repository(folder))

    assert repository_files() == before
    git(folder, "add", "--all")
    assert tree == git(folder, "write-tree")


def test_a_nested_repository_with_no_commit_is_left_out(folder):
    init(folder / "nested")

    assert trees.exact(Repository(folder)) == git(folder, "rev-parse", "HEAD^{tree}")
