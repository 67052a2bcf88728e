"""A worktree starts from a pull request on a real Gitea."""

import pytest

from common.errors import Conflict
from tests.support.repositories import git
from tests.support.waiting import wait_for
from worktrees.models import Worktree


def test_a_teammates_branch_is_checked_out_and_a_forks_only_once_confirmed(gitea, repository, begin, folder):
    ann = gitea.ann

    def open_pull(where, branch, head, base):
        change = {"content": "eA==", "branch": "main", "new_branch": branch}
        made = ann.ok("POST", f"{where}/contents/{branch}.txt", **change)["commit"]["sha"]
        number = ann.ok("POST", f"{repository}/pulls", title="Mine", head=head, base=base)["number"]
        wait_for(lambda: git(folder, "ls-remote", "origin", f"refs/pull/{number}/head"), "its ref")
        return number, made

    ann.ok("POST", f"{repository}/branches", new_branch_name="release")
    number, made = open_pull(repository, "feature", "feature", "release")
    work = begin(pull_request=number)
    worktree = Worktree.objects.get()
    assert (worktree.branch, worktree.base_branch, worktree.start_commit) == ("feature", "release", made)
    assert (list(work.diff()), worktree.is_from_fork) == (["feature.txt"], False)

    fork = ann.ok("POST", f"{repository}/forks", name=folder.parent.name)["full_name"]
    number, made = open_pull(f"/repos/{fork}", "forked", "ann:forked", "main")
    with pytest.raises(Conflict, match="comes from a fork"):
        begin(pull_request=number)
    assert list(begin(pull_request=number, confirm=made).diff()) == ["forked.txt"]
    assert Worktree.objects.latest("pk").is_from_fork
