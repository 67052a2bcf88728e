"""Against a real Gitea."""

import contextlib

import pytest

from common.errors import Conflict
from landing.pull_requests import merging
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
        gitea.ann.ok("POST", f"{repository}/statuses/{work.head}", **status, description="It broke")
        gitea.ann.ok("POST", f"{repository}/issues/{number}/comments", body=f"Comment {index}")
        gitea.ann.ok("POST", reviews, event="COMMENT", body=f"Review {index}")
    on_line = {"path": "feature.py", "new_position": 2, "body": "Why two?"}
    gitea.ann.ok("POST", reviews, event="REQUEST_CHANGES", body="Not yet", comments=[on_line])
    pull = work.refreshed()
    assert (len(pull["checks"]), len(pull["comments"])) == (4, 10)
    assert (pull["checks_state"], pull["review_state"]) == ("failed", "changes_requested")
    text = work.ok("/send")["text"]
    assert "> Check: ci/0\n> It broke" in text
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
