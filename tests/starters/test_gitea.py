"""The webhooks of a real Gitea, passed on to a trigger in this process."""

import contextlib
import uuid

import pytest
from django.utils import timezone

from automation.models import Task
from core.models import Pool
from forges import projects
from inbox import cards
from starters.models import Start
from tests.forges.conftest import repository
from tests.starters.conftest import screen
from tests.support.service import Service
from tests.support.waiting import wait_for

__all__ = ["repository"]


@pytest.fixture
def deliver(gitea, repository, make_hook):
    """Makes a trigger with a webhook. Gives a function that passes the next delivery on."""

    def connect(content_type="json", **fields):
        hook = make_hook(**fields)
        gitea.add_hook(repository, relay.url, hook.secret, content_type)

        def pass_on(event_type):
            def arrived():
                return [call for call in relay.calls if call.headers["x-gitea-event-type"] == event_type]

            call = wait_for(arrived, event_type)[0]
            relay.calls.remove(call)
            headers = {name: value for name, value in call.headers.items() if name.startswith("x-")}
            response = hook.send(call.body.encode(), headers)
            screen()
            return Start.objects.get(pk=response.data["id"])

        return pass_on

    with contextlib.closing(Service()) as relay:
        yield connect


def add_labels(gitea, repository, *names):
    return [
        gitea.robot.ok("POST", f"{repository}/labels", name=name, color="#00aabb")["id"] for name in names
    ]


def test_only_adding_the_label_starts_work_though_gitea_does_not_say_which_changed(
    gitea, repository, deliver
):
    next_one = deliver("form", filter={"event": "issues", "label": "agent"})
    agent, *others = add_labels(gitea, repository, "agent", "a", "b", "c")
    number = gitea.ann.ok("POST", f"{repository}/issues", title="A + B", body="50% & more")["number"]
    labels = f"{repository}/issues/{number}/labels"
    assert next_one("issues").state == "ignored"
    for other in others:  # they fill the first page of its history
        gitea.ann.ok("POST", labels, labels=[other])
        assert next_one("issue_label").state == "ignored"
    gitea.ann.ok("POST", labels, labels=[agent])
    assert next_one("issue_label").task.text.endswith("> 50% & more")
    Task.objects.update(finished_at=timezone.now())

    for account, other in ((gitea.ann, others[0]), (gitea.robot, others[1])):
        account.ok("DELETE", f"{labels}/{other}")
        assert "Only adding the label" in next_one("issue_label").detail
    gitea.ann.ok("DELETE", f"{labels}/{agent}")
    assert next_one("issue_label").state == "ignored"
    gitea.ann.ok("POST", labels, labels=[agent])
    assert next_one("issue_label").state == "started"


def test_the_owner_and_a_teams_members_are_collaborators(gitea, repository, project):
    own = projects.require(project)
    assert (own.own_login(), own.is_collaborator("robot"), own.is_collaborator("nobody")) == (
        "robot",
        True,
        False,
    )
    name, member = f"acme-{uuid.uuid4().hex[:8]}", gitea.add_user().name
    gitea.robot.ok("POST", "/orgs", username=name)
    gitea.robot.ok("POST", f"/orgs/{name}/repos", name="app")
    rights = {"units_map": {"repo.code": "write", "repo.issues": "write", "repo.pulls": "write"}}
    team = gitea.robot.ok("POST", f"/orgs/{name}/teams", name="dev", includes_all_repositories=True, **rights)
    gitea.robot.ok("PUT", f"/teams/{team['id']}/members/{member}")
    public = projects.at(f"{gitea.url}/{name}/app")
    assert (public.is_collaborator(member), public.is_collaborator("ann")) == (True, False)


def test_a_forks_code_waits_for_a_person_to_confirm_that_commit_or_runs_in_a_pool(
    gitea, repository, deliver, admin
):
    def push(file, **branches):
        made = gitea.ann.ok("POST", f"/repos/{fork}/contents/{file}", content="eA==", **branches)
        return made["commit"]["sha"]

    def answer(commit, decision):
        card = cards.pending().get()
        assert commit in card.details["inputs"]
        assert admin.post(f"/api/approvals/{card.pk}", {"decision": decision}).status_code == 200
        screen()
        delivery.refresh_from_db()

    next_one = deliver(filter={"event": ["pull_request.labeled", "issue_comment"]})
    fork = gitea.ann.ok("POST", f"{repository}/forks", name=uuid.uuid4().hex)["full_name"]
    read = push("harmless.txt", branch="main", new_branch="forked")
    number = gitea.ann.ok("POST", f"{repository}/pulls", title="Mine", head="ann:forked", base="main")[
        "number"
    ]
    issue = f"{repository}/issues/{number}"
    gitea.robot.ok("POST", f"{issue}/labels", labels=add_labels(gitea, repository, "agent"))
    delivery = next_one("pull_request_label")
    assert delivery.state == "confirming"

    unread = push("unread.txt", branch="forked")
    assert next_one("pull_request_sync").state == "ignored"
    answer(read, "confirm")
    assert (delivery.state, Task.objects.count()) == ("confirming", 0)
    answer(unread, "confirm")
    assert (delivery.task.options["pull_request"], delivery.task.options["confirm"]) == (number, unread)
    Task.objects.update(finished_at=timezone.now())

    gitea.ann.ok("POST", f"{issue}/comments", body="Once more.")
    delivery = next_one("pull_request_comment")
    answer(unread, "decline")
    assert delivery.state == "skipped"
    gitea.ann.ok("POST", f"{issue}/comments", body="Please.")
    path = f"/api/triggers/{next_one('pull_request_comment').trigger_id}"
    admin.patch(path, {"enabled": False})
    screen()
    assert not cards.pending().exists()

    pool = Pool.objects.create(name="pool", engine="podman", image="image")
    admin.patch(path, {"enabled": True, "pool_id": pool.pk})
    gitea.ann.ok("POST", f"{issue}/comments", body="In a pool, then.")
    options = next_one("pull_request_comment").task.options
    assert (options["pool_id"], options["confirm"], options["sandbox"]) == (pool.pk, unread, False)

    admin.patch(path, {"filter": {"event": "pull_request.synchronize"}})
    newest = push("newest.txt", branch="forked")
    delivery = next_one("pull_request_sync")
    assert "earlier commit" in delivery.detail
    Task.objects.update(finished_at=timezone.now())
    Start.objects.update(due_at=timezone.now())
    screen()
    assert Task.objects.latest("pk").options["confirm"] == newest
