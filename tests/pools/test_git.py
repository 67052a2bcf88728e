"""Commits between a project's repository and a pool's. Here the two are on one machine."""

import dataclasses
import subprocess

import pytest

from common.errors import Refusal
from core import nodes
from node.git.data import Base, WorktreePlace
from node.pools.data import PooledWorktree, Store
from tests.support.repositories import add_remote, commit, git, init, write
from worktrees.pooled.carrying import End, carry

BASE, BRANCH = Base("main", "origin"), "commander/work"


class Pair:
    """A project, and a worktree of it as a pool has it."""

    def __init__(self, project):
        self.node, self.project = nodes.local(), project
        volume = project.with_name("volume")
        self.folder = volume / "worktrees/work"
        self.place = WorktreePlace(str(volume / "repository"), str(self.folder), BRANCH)
        self.known = PooledWorktree(str(project), "work", BRANCH, keeps_branch=False)
        self.here = End(None, Store(str(project), worktree="work"))
        self.there = End(None, Store(self.place.project_path))
        start = self.node.pools.start(self.known, BRANCH, "main")
        self.send(tags_of=start)
        self.node.git.add_worktree(self.place, start, "job")

    def send(self, tags_of=""):
        outline = self.node.pools.outline(str(self.project), BASE, BRANCH, tags_of)
        self.node.pools.make_repository(self.place.project_path, outline)
        carry(self.here, self.there, outline.refs.values(), is_trusted=True)
        self.node.pools.follow(self.place, outline)

    def bring(self):
        head = git(self.folder, "rev-parse", "HEAD")
        carry(self.there, self.here, [head], is_trusted=False)
        self.node.pools.note_head(self.known, head, is_on_branch=True)
        return head

    def push(self, branch=BRANCH):
        return self.node.pools.push(self.known, branch, self.bring(), ["main"])


@pytest.fixture
def project(tmp_path):
    folder = init(tmp_path / "project", {"a.txt": "one\n"})
    add_remote(folder, tmp_path / "remote.git", known_as="https://ann:hunter2@github.com/o/r.git")
    return folder


@pytest.fixture
def pair(project):
    return Pair(project)


def test_a_pool_gets_the_base_and_its_tags_but_no_other_branch_and_no_login(project):
    git(project, "tag", "--annotate", "--message=First", "v1")
    git(project, "switch", "--create", "private")
    commit(project, {"secret.txt": "secret\n"})
    private = git(project, "rev-parse", "HEAD")
    git(project, "switch", "main")

    pair = Pair(project)

    assert git(pair.folder, "describe") == "v1"
    assert private not in git(pair.folder, "cat-file", "--batch-all-objects", "--batch-check")
    settings = git(pair.folder, "config", "--list")
    assert "hunter2" not in settings
    assert "user.email=test@example.invalid" in settings
    pushed = subprocess.run(
        ["git", "push", "origin", "HEAD"], cwd=pair.folder, capture_output=True, text=True
    )
    assert "push-from-Commander" in pushed.stderr


def test_work_is_pushed_from_the_project_and_again_after_a_pull_that_rebased_it(pair, project, tmp_path):
    commit(pair.folder, {"b.txt": "mine\n"})
    first = pair.push()
    commit(project, {"c.txt": "theirs\n"})
    git(project, "push", "origin", "main")

    pair.send()
    git(pair.folder, "pull", "--rebase", "origin", "main")
    second = pair.push()

    assert (pair.folder / "c.txt").exists()
    assert second.replaced == first.commit
    assert (
        git(tmp_path / "remote.git", "rev-parse", BRANCH)
        == second.commit
        == git(project, "rev-parse", BRANCH)
    )
    assert not list((pair.node.home / "bundles").iterdir())


@pytest.mark.parametrize("branch", ["main", "--mirror", "a:refs/heads/main"])
def test_a_pool_cannot_push_to_a_base(pair, branch):
    commit(pair.folder, {"b.txt": "mine\n"})

    with pytest.raises(Refusal, match="does not push"):
        pair.push(branch)


def test_a_branch_that_somebody_moved_in_the_project_stays_and_no_commit_is_lost(pair, project):
    commit(pair.folder, {"b.txt": "mine\n"})
    pair.bring()
    git(project, "switch", BRANCH)
    commit(project, {"c.txt": "by hand\n"})
    by_hand = git(project, "rev-parse", "HEAD")
    git(project, "switch", "main")
    write(pair.folder, {"a.txt": "stashed\n"})
    git(pair.folder, "stash")
    commit(pair.folder, {"b.txt": "more\n"})

    pair.bring()
    work = pair.node.pools.work_in(pair.place)
    carry(pair.there, pair.here, work, is_trusted=False)
    rescued = pair.node.pools.let_go(pair.known, work, [])

    assert git(project, "show", "--format=%s", "--no-patch", by_hand) == "Change"
    assert git(project, "rev-parse", BRANCH) == by_hand
    assert [git(project, "show", f"{rescued[0]}:b.txt"), git(project, "show", f"{rescued[1]}:a.txt")] == [
        "more",
        "stashed",
    ]
    assert not git(project, "for-each-ref", "refs/commander")


def test_uncommitted_edits_come_home_outside_the_repository(pair, project, tmp_path):
    write(pair.folder, {"a.txt": "edited\n"})
    reading = pair.node.pools.read(pair.place, "")
    (pair.node.home / "comparisons/work").rename(pair.node.home / "comparisons/there")
    there, here = Store(pair.place.project_path, "there"), Store(str(project), "work")

    carry(End(None, there), End(None, here), [reading.snapshot], is_trusted=False)

    assert pair.node.bundles.has(here, [reading.snapshot])
    assert not pair.node.bundles.has(dataclasses.replace(here, reading=""), [reading.snapshot])


def test_a_commit_that_fails_gits_checks_stays_in_the_pool(pair, project):
    blob = git(pair.folder, "rev-parse", "HEAD:a.txt")
    listing = f"100644 blob {blob}\t.git\n"
    tree = subprocess.check_output(["git", "mktree"], cwd=pair.folder, input=listing, text=True).strip()
    bad = git(pair.folder, "commit-tree", "-p", "HEAD", "-m", "Bad", tree)

    with pytest.raises(Refusal, match="index-pack"):
        carry(pair.there, pair.here, [bad], is_trusted=False)
    with pytest.raises(Refusal, match="no id"):
        carry(pair.there, pair.here, ["--all"], is_trusted=False)

    assert bad not in git(project, "cat-file", "--batch-all-objects", "--batch-check")


def test_a_shallow_clone_can_be_a_pools_project(tmp_path):
    whole = init(tmp_path / "whole", {"a.txt": "one\n"})
    commit(whole, {"a.txt": "two\n"})
    git(tmp_path, "clone", "--depth=1", f"file://{whole}", "shallow")
    git(tmp_path / "shallow", "config", "user.name", "Test")
    git(tmp_path / "shallow", "config", "user.email", "test@example.invalid")

    pair = Pair(tmp_path / "shallow")
    commit(pair.folder, {"a.txt": "three\n"})

    assert pair.bring() == git(pair.project, "rev-parse", BRANCH)


def test_a_pool_is_not_told_the_commit_of_another_branch(pair, project):
    git(project, "switch", "--create", "private")
    commit(project, {"secret.txt": "secret\n"})
    commit(pair.folder, {"b.txt": "mine\n"})
    head = pair.bring()

    assert pair.node.bundles.tips(pair.here.store) == [head]
    assert pair.node.bundles.known(pair.here.store, [], []) == [head]
