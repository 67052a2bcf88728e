"""Bundles that are cut on their way, or that add up. The pool's host runs in this process."""

import os

import pytest

from common.errors import TooLarge
from core import nodes
from node.pools.data import Store
from node.wire.data import HostUnreachable
from tests.hosts.conftest import faulty
from tests.support.repositories import commit, git, init
from worktrees.pooled import carrying

__all__ = ["faulty"]


@pytest.fixture
def ends(faulty, tmp_path):
    """A project's repository, and a pool's that has nothing in common with it."""
    faulty.worktree(pool_host=faulty.row)
    here, there = (init(tmp_path / name, {name: name}) for name in ("here", "there"))
    return carrying.End(None, Store(str(here))), carrying.End(faulty.id, Store(str(there)))


def carry_head(source, target, **options):
    head = git(source.store.path, "rev-parse", "HEAD")
    carrying.carry(source, target, [head], **options)
    assert git(target.store.path, "cat-file", "-t", head) == "commit"


def test_a_launch_sends_a_cut_bundle_again_and_other_work_does_not_wait(faulty, ends, monkeypatch):
    monkeypatch.setattr(nodes, "LOOK_FOR_LINK_S", 0)
    faulty.faults["bundles.unpack"] = HostUnreachable("The link has ended.")
    with pytest.raises(HostUnreachable):
        carry_head(*ends, is_trusted=True)

    def check_in():
        if faulty.calls.count("bundles.unpack") == 2:
            faulty.faults.clear()

    with nodes.outlasting_cuts(check_in):
        carry_head(*ends, is_trusted=True)
    assert faulty.calls.count("bundles.unpack") == 3


def test_what_one_worktree_brings_home_is_bounded_in_all(ends, tmp_path, monkeypatch):
    monkeypatch.setattr(carrying, "MAX_BROUGHT_BYTES", 150_000)
    here, there = ends

    def bring(name, size):
        commit(tmp_path / "there", {name: os.urandom(size).hex()})
        carry_head(there, here, is_trusted=False)

    bring("first", 80_000)
    with pytest.raises(TooLarge, match="in all"):
        bring("second", 80_000)
