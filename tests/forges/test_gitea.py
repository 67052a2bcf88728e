"""Against a real Gitea."""

import contextlib

import pytest
from django.utils import timezone

from common.errors import Conflict
from landing.models import PullRequest
from landing.pull_requests import follower, merging
from tests.support.repositories import commit, git
from tests.support.waiting import wait_for


def merged(work, folder, method="squash"):
    def attempt():
        base = git(folder, "ls-remote", "origin", "refs/heads/main").split()[0]
        asked = {"commit": work.head, "base_commit": base, "method": method, "message": "Count\n\nTo two."}
        with contextlib.suppress(merging.NotYet):
            return merging.merge(actor="test", worktree=work.worktree, **asked)

    return wait_for(attempt, "the merge", timeout=90)


def test_a_pull_request_is_opened_reviewed_fixed_and_merged(gitea, repository, start, folder, admin):
    integration = admin.get("/api/integrations").data["results"][0]["id"]
    assert (
        admin.post(f"/api/integrations/{integration}/probe").data["health_message"] == "Signed in as robot."
    )
    gitea.robot.ok("POST", f"{repository}/branch_protections", rule_name="main", required_approvals=1,
                   block_admin_merge_override=True)  # fmt: skip
    work = start()
    number = work.ok(title="Count to two", body="Because.")["pull_request"]["number"]
    reviews = f"{repository}/pulls/{number}/reviews"
    assert gitea.ann.ok("GET", f"{repository}/pulls/{number}")["body"] == "Because."
    with pytest.raises(Conflict, match="enough approvals"):
        merged(work, folder)

    for index in range(4):
        status = {"context": f"ci/{index}", "state": "failure" if index == 0 else "success"}
        status["target_url"] = f"/runs/{index}"  # as its own Actions give it
        gitea.ann.ok("POST", f"{repository}/statuses/{work.head}", **status, description="It broke")
        gitea.ann.ok("POST", f"{repository}/issues/{number}/comments", body=f"Comment {index}")
        gitea.ann.ok("POST", reviews, event="COMMENT", body=f"Review {index}")
    on_line = {"path": "feature.py", "new_position": 2, "body": "Why two?"}
    gitea.ann.ok("POST", reviews, event="REQUEST_CHANGES", body="Not yet", comments=[on_line])
    pull = work.refreshed()
    assert (len(pull["checks"]), len(pull["comments"])) == (4, 10)
    assert (pull["checks_state"], pull["review_state"]) == ("failed", "changes_requested")
    text = work.ok("/send")["text"]
    assert f"> Check: ci/0 {gitea.url}/runs/0\n> It broke" in text
    assert "> From ann, on feature.py:2\n> Why two?" in text

    git(work.cwd, "commit", "--amend", "--message", "Reworded")
    work.ok("/push", commit=work.head)
    gitea.ann.ok("POST", f"{repository}/statuses/{work.head}", context="ci/0", state="success")
    gitea.ann.ok("POST", reviews, event="APPROVED")
    made = merged(work, folder)

    assert git(folder, "log", "--format=%H %B", "-1", "origin/main") == f"{made} Count\n\nTo two."
    assert admin.get(f"/api/worktrees/{work.worktree.pk}").data["state"] == "landed"

    landed = work.head
    commit(work.cwd, {"later.py": ""})
    git(work.cwd, "push", "origin", "HEAD")
    assert merging.merged_as(work.worktree, work.head) == ""
    assert merging.merged_as(work.worktree, landed) == made


def test_a_teammates_pull_request_is_followed_until_they_merge_it(gitea, repository, start, admin):
    theirs = propose(gitea, repository, repository, "topic")
    work = start({}, pull_request=theirs["number"])
    assert work.head == theirs["head"]["sha"]
    follower.read_next()
    assert (work.get().data["title"], work.get().data["author"]) == ("Theirs", "ann")

    merge_path = f"{repository}/pulls/{theirs['number']}/merge"
    asked = {"Do": "squash", "delete_branch_after_merge": True}
    wait_for(lambda: gitea.ann.post(merge_path, json=asked).is_success, "their merge", timeout=90)
    PullRequest.objects.update(due_at=timezone.now())
    follower.read_next()

    row = admin.get(f"/api/worktrees/{work.worktree.pk}?compare=false").data
    assert (row["state"], row["pull_request"]["state"]) == ("landed", "merged")
    assert follower.read_next() == follower.IDLE_S


def test_a_forks_pull_request_needs_confirming_and_only_its_own_commit_lands(
    gitea, repository, start, folder
):
    fork = gitea.ann.ok("POST", f"{repository}/forks", name=f"fork-{repository.rpartition('/')[2]}")
    theirs = propose(gitea, f"/repos/{fork['full_name']}", repository, "ann:topic")
    with pytest.raises(Conflict, match="comes from a fork"):
        start({}, pull_request=theirs["number"])
    work = start({"mine.py": ""}, pull_request=theirs["number"], confirm=theirs["head"]["sha"])
    with pytest.raises(Conflict, match="not where this worktree pushes"):
        merged(work, folder)

    git(work.cwd, "reset", "--hard", "HEAD~")
    made = merged(work, folder, method="merge")

    assert git(folder, "rev-parse", "origin/main", "origin/main^2").split() == [made, work.head]


def propose(gitea, source, target, head):
    """Has the teammate commit to a new branch of `source`, and open a pull request in `target`."""
    gitea.ann.ok("POST", f"{source}/contents/theirs.py", content="", new_branch="topic")
    return gitea.ann.ok("POST", f"{target}/pulls", head=head, base="main", title="Theirs")
