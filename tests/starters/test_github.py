"""GitHub's webhooks, with payloads, requests and answers that are held to its description."""

from datetime import timedelta

import pytest
from django.utils import timezone

from automation.models import Task
from inbox import cards
from review import publishing
from starters.models import Start
from tests.starters.conftest import screen
from tests.starters.payloads import labelled, payload
from tests.support.repositories import commit, git
from workflows.models import WorkflowRun
from worktrees.models import Worktree


def try_again():
    Start.objects.update(due_at=timezone.now())
    screen()


def test_a_collaborators_label_starts_one_run_and_nothing_else_does(github, make_hook):
    hook = make_hook(workflow_id="build-check-review", filter={"label": "agent"}, max_per_hour=2)
    site = github.url
    ignored = [
        (labelled(site, by="eve"), "not a collaborator"),
        (labelled(site, by="../../user"), "not a collaborator"),
        (labelled(site, label="bug"), "the filter's label"),
        (labelled(site, repository__full_name="acme/other"), "not the project's repository"),
        (labelled("https://elsewhere.example.invalid"), "not the project's repository"),
    ]
    for sent, reason in ignored:
        delivery = hook.deliver("issues", sent)
        assert (delivery.state, reason in delivery.detail) == ("ignored", True)

    run = hook.deliver("issues", labelled(site)).run
    assert (run.title, run.closes_issue, run.budget.usd, run.owner.username) == (
        "Add a greeting",
        7,
        3,
        "admin",
    )
    assert run.task.endswith("> Say hello.")
    assert hook.deliver("issues", labelled(site, issue__body="Labelled again.")).state == "skipped"
    WorkflowRun.objects.update(finished_at=timezone.now())
    assert hook.deliver("issues", labelled(site)).repeats == 1
    assert WorkflowRun.objects.count() == 1
    assert hook.deliver("issues", labelled(site, number=8)).state == "started"


def test_a_comment_during_an_issues_work_waits_for_it_and_then_starts(github, make_hook):
    def comment(words):
        sent = payload("issue-comment-created", github.url, comment__body=words, issue__number=7)
        return hook.deliver("issue_comment", sent)

    hook = make_hook()
    assert [comment(words).state for words in ("Do it.", "In blue.")] == ["started", "waiting"]
    Task.objects.update(finished_at=timezone.now())
    try_again()
    assert Task.objects.get(finished_at=None).text.endswith("> In blue.")


def test_a_forge_that_cannot_be_asked_is_not_a_yes(github, make_hook, admin):
    hook = make_hook()
    github.interruption = (502, {})
    assert hook.deliver("issues", labelled(github.url)).state == "waiting"
    assert hook.deliver("issues", labelled(github.url, number=8)).state == "waiting"
    Start.objects.filter(number=8).update(created_at=timezone.now() - timedelta(days=2))
    github.interruption = (404, {})
    try_again()
    assert (set(Start.objects.values_list("state", flat=True)), Task.objects.count()) == ({"failed"}, 0)
    assert "may not see it" in cards.pending().get().summary

    github.interruption = None
    assert hook.deliver("issues", labelled(github.url)).state == "started"
    admin.delete(f"/api/integrations/{admin.get('/api/integrations').data['results'][0]['id']}")
    assert "no integration" in hook.deliver("issues", labelled(github.url, number=9)).detail
    admin.patch(hook.path, {"filter": {"sender": "ann"}})
    assert hook.deliver("issues", labelled(github.url, number=9)).state == "started"


def test_deliveries_that_waited_together_do_not_pass_the_rate_limit(github, make_hook):
    hook = make_hook(max_per_hour=2)
    github.interruption = (502, {})
    for number in range(1, 5):
        hook.deliver("issues", labelled(github.url, number=number))
    github.interruption = None
    try_again()
    assert [start.state for start in Start.objects.order_by("number")] == ["started"] * 2 + ["refused"] * 2


@pytest.mark.parametrize("is_recorded", [True, False])
def test_commanders_own_push_and_what_follows_from_it_start_nothing(github, make_hook, begin, is_recorded):
    hook = make_hook(filter={"event": ["push", "pull_request", "workflow_run"]})
    begun = begin(worktree=True)
    commit(begun.cwd, {"new.txt": "new"})
    head, branch = git(begun.cwd, "rev-parse", "HEAD"), Worktree.objects.get().branch
    pull = {"pull_request__head__sha": head, "pull_request__head__ref": branch}
    echoes = {
        "push": payload("push", github.url, after=head, ref=f"refs/heads/{branch}"),
        "pull_request": payload("pull-request-synchronize", github.url, **pull),
    }
    if is_recorded:
        publishing.push(actor="test", session=begun.session)
        Worktree.objects.update(removed_at=timezone.now())
        echoes["workflow_run"] = payload("workflow-run-completed", github.url, workflow_run__head_sha=head)
    for event, sent in echoes.items():
        assert "own work" in hook.deliver(event, sent).detail
    landed = payload("push", github.url, head_commit__message="Add it\n\nCommander-Session: 3")
    assert "own work" in hook.deliver("push", landed).detail
    assert hook.deliver("push", payload("push", github.url, after="a" * 40)).state == "started"


def test_a_comment_from_commanders_account_starts_work_only_if_a_person_shares_that(github, make_hook, admin):
    def comment(words):
        sent = payload("issue-comment-created", github.url, by="robot", comment__body=words, issue__number=7)
        return hook.deliver("issue_comment", sent)

    hook = make_hook(filter={"event": "issue_comment"})
    assert "own work" in comment("Done.").detail
    admin.patch(hook.path, {"filter": {"event": "issue_comment", "sender": "robot"}})
    assert comment("Please do it.").task.text.endswith("> Please do it.")
    Task.objects.update(finished_at=timezone.now())
    assert "own work" in comment("I have done it.").detail
