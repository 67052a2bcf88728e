"""A parent's work in its child's worktree, and the way back. As in a pool, each has its own repository."""

import subprocess

from core import nodes
from node.git.data import Snapshot, Workspace, WorktreePlace
from node.pools.data import Store
from tests.support.repositories import commit, git, init, write
from worktrees.pooled.carrying import End, carry

SETTINGS = ".claude/settings.json"


def test_work_goes_there_and_back_without_the_cli_s_settings_or_any_hook(tmp_path):
    node = nodes.local().git
    parent = init(tmp_path / "parent", {"a.txt": "one\n", "gone.txt": "x", SETTINGS: "{}"})
    start, other, folder = git(parent, "rev-parse", "HEAD"), tmp_path / "other", tmp_path / "child"
    git(tmp_path, "clone", parent, other)
    place = WorktreePlace(str(other), str(folder), "child")
    node.add_worktree(place, start, "job")
    for name in ("post-checkout", "post-index-change", "reference-transaction"):
        write(other, {f".git/hooks/{name}": f"#!/bin/sh\ntouch {tmp_path}/hook-ran\n"})
        (other / ".git/hooks" / name).chmod(0o755)
    commit(parent, {"b.txt": "two\n", SETTINGS: '{"hooks": {}}', "sub/.mcp.json": "{}"})
    write(parent, {"a.txt": "edited\n", "new.bin": b"\0\1"})
    (parent / "gone.txt").unlink()
    status = git(parent, "status", "--porcelain")
    here, there = End(None, Store(str(parent))), End(None, Store(str(other)))

    work = node.capture(Workspace(str(parent), Snapshot(start)), "")
    carry(here, there, [work.commit], is_trusted=False)
    given = node.take_over(place, start, work)

    assert git(parent, "status", "--porcelain") == status
    assert git(folder, "rev-parse", "HEAD") == git(parent, "rev-parse", "HEAD")
    assert [(folder / name).read_text() for name in ("a.txt", "b.txt", SETTINGS)] == [
        "edited\n",
        "two\n",
        "{}",
    ]
    assert not (folder / "gone.txt").exists()
    assert not (folder / "sub/.mcp.json").exists()
    childs = Workspace(str(folder), Snapshot(start), place)
    assert not node.capture(childs, given).is_changed

    write(folder, {"a.txt": "edited twice\n", "new.bin": b"\0\2"})
    result = node.capture(childs, given)
    carry(there, here, [result.commit], is_trusted=False)
    taking = f"git diff-tree -p --binary {given} {result.commit} | git apply"
    subprocess.run(taking, shell=True, cwd=parent, check=True)

    assert [(parent / name).read_bytes() for name in ("a.txt", "new.bin")] == [b"edited twice\n", b"\0\2"]
    assert (parent / SETTINGS).read_text() == '{"hooks": {}}'
    assert not (tmp_path / "hook-ran").exists()
