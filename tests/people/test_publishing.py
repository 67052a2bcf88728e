"""Commits, pushes, pull requests and landings are their person's, on a real Gitea."""

import uuid

import pytest

from claude_code.program.scripted_model import text, tool
from common import home
from core import nodes
from landing.queue import processing
from node.git.data import ForgeLogin
from node.git.logins import Pusher
from node.git.repository import Repository
from sessions_app import services
from tests.landing.queue.conftest import hook
from tests.pools.test_git import BRANCH, Pair
from tests.support.commander import Agent
from tests.support.far import Far
from tests.support.gitea import PASSWORD, SCOPES
from tests.support.repositories import git, init, write
from tests.support.waiting import wait_for

ANN = {"git_name": "Ann Lee", "git_email": "ann@example.invalid"}
BOB = {"git_name": "Bob O'Hara", "git_email": "bob@example.invalid"}
NAMES = "--format=%an <%ae>, %cn"


@pytest.fixture(scope="module")
def token(gitea):
    """Ann's, with the scopes that the docs ask for."""
    wanted = {"name": uuid.uuid4().hex, "scopes": SCOPES}
    return gitea.robot.post("/users/ann/tokens", json=wanted, auth=("ann", PASSWORD)).json()["sha1"]


def pusher_of(gitea, repository, branch):
    def entry():
        feed = gitea.robot.ok("GET", f"{repository}/activities/feeds")
        return next((one for one in feed if one["ref_name"] == f"refs/heads/{branch}"), None)

    return wait_for(entry, "Gitea to note the push")["act_user"]["login"]


def allow_only_ann(gitea, repository, branch):
    rule = {"enable_push": True, "enable_push_whitelist": True, "push_whitelist_usernames": ["ann"]}
    gitea.robot.ok("POST", f"{repository}/branch_protections", rule_name=branch, **rule)


def test_the_commit_button_names_the_owner_and_whoever_pressed_it(person, begin, project):
    ann, bob, nameless = person("ann", **ANN), person("bob", **BOB), person("cy")
    for owner, presser, expected in (
        (ann, bob, "Ann Lee <ann@example.invalid>, Bob O'Hara"),
        (nameless, nameless, "Test <test@example.invalid>, Test"),
    ):
        work = begin(services.create(actor=owner.user, project=project), worktree=True)
        write(work.cwd, {"new.txt": "new"})
        assert presser.post(f"{work.path}/commit", {"message": "Add"}).status_code == 200
        assert git(work.cwd, "log", "-1", NAMES) == expected


def test_a_pull_request_and_both_kinds_of_landing_are_the_persons(
    gitea,
    token,
    admin,
    person,
    begin,
    project,
    folder,
    tmp_path,
):
    assert admin.post("/api/integrations", gitea.integration).status_code == 201
    repository = gitea.publish(folder)
    allow_only_ann(gitea, repository, "main")
    ann = person("ann", **ANN, forge_url=gitea.url, forge_token=token)
    seen, stored = tmp_path / "seen", tmp_path / "credentials"
    hook(folder / ".git", "pre-push", f'{{ env; echo "$@"; ps -ww -o args -p $PPID; }} >> {seen}')
    git(folder, "config", "credential.helper", f"store --file={stored}")

    def committed(name):
        work = begin(services.create(actor=ann.user, project=project), worktree=True)
        write(work.cwd, {name: name})
        assert ann.post(f"{work.path}/commit", {"message": name}).status_code == 200
        return f"/api/worktrees/{work.session.baseline.worktree_id}"

    def land(client, path, **body):
        entry_id = client.post(f"{path}/land", {"message": "Land", **body}).data["id"]

        def ended():
            processing.process(entry_id)
            return (entry := client.get(f"/api/landings/{entry_id}").data)["ended_at"] and entry

        return wait_for(ended, "the landing", 90)["state"]

    first = committed("one")
    assert land(admin, first) == "blocked"  # with the machine's login, and never with Ann's
    assert land(ann, first, method="merge") == "landed"
    assert git(folder, "log", "-1", NAMES, "origin/main") == "Ann Lee <ann@example.invalid>, Ann Lee"

    second = committed("two")
    number = ann.post(f"{second}/pull-request", {"title": "Two"}).data["pull_request"]["number"]
    branch = gitea.ann.ok("GET", f"{repository}/pulls/{number}")["head"]["ref"]
    assert pusher_of(gitea, repository, branch) == "ann"
    assert land(ann, second) == "landed"
    pull = gitea.ann.ok("GET", f"{repository}/pulls/{number}")
    assert (pull["user"]["login"], pull["merged_by"]["login"]) == ("ann", "ann")

    assert "x-access-token@" in seen.read_text()
    assert token not in seen.read_text() + stored.read_text() + (folder / ".git/config").read_text()
    assert not list(home.socket_folder(nodes.local().home).glob("git-*"))

    assert ann.patch("/api/me", {"forge_token": "made-up-and-wrong"}).status_code == 200
    assert "Profile page" in ann.post(f"{committed('three')}/pull-request", {"title": "Three"}).data["error"]


def test_a_pools_work_is_pushed_from_home_as_the_person_even_to_an_ssh_remote(gitea, token, tmp_path):
    checkout = init(tmp_path / "project", {"a.txt": "one\n"})
    repository = gitea.publish(checkout)
    git(checkout, "remote", "set-url", "origin", f"git@127.0.0.1:{repository.removeprefix('/repos/')}.git")
    git(checkout, "config", "core.sshCommand", "false")
    allow_only_ann(gitea, repository, BRANCH)
    pair = Pair(checkout)

    pair.node.pools.push(pair.known, BRANCH, pair.bring(), [], ForgeLogin(gitea.url, ["127.0.0.1"], token))

    assert gitea.ann.get(f"{repository}/branches/{BRANCH}").is_success


@pytest.mark.parametrize(
    "url",
    [
        "https://git.example.invalid.other.invalid/a/b",
        "https://git.example.invalid:8443/a/b",
        "http://git.example.invalid/a/b",
        "https://git.example.invalid@other.invalid/a/b",
        "git@other.invalid:a/b",
        "/srv/a/b",
    ],
)
def test_a_remote_anywhere_else_gets_no_token(tmp_path, url):
    git(init(tmp_path), "remote", "add", "origin", url)
    checkout = Repository(tmp_path)
    login = ForgeLogin("https://git.example.invalid", ["git.example.invalid"], "made-up")

    with Pusher(tmp_path, login).towards(checkout, "origin") as sender:
        assert sender is checkout


def test_two_peoples_agents_commit_as_each_of_them_here_and_on_a_host(commander, gitea, token):
    lab, far = commander.lab, Far(commander)
    try:
        far.add()
        init(lab.project, {"a.txt": ""})
        repository = gitea.publish(init(far.lab.project, {"a.txt": ""}))
        keys = {name: commander.new_token(name, "operator") for name in ("ann", "bob")}
        ann, bob = map(commander.client, keys.values())
        ann.ok("PATCH", "/me", {**ANN, "forge_url": gitea.url, "forge_token": token})
        shared = commander.api.results("/accounts")[0]["id"]
        commander.api.ok("PATCH", f"/accounts/{shared}", {"owner": "bob"})
        bob.ok("PATCH", "/me", BOB)
        command = "env > seen.txt && git add seen.txt && git commit -m Work"
        lab.model.scripts["commit"] = [[tool("Bash", command=command)], [text("Done.")]]

        def agent_of(client, project_id):
            agent = Agent(commander, client.ok("POST", f"/projects/{project_id}/sessions", {})["id"])
            client.ok("POST", f"{agent.path}/launch", {"worktree": True, "task": "RUN:commit"})
            return agent

        def allow(client, agent):
            def card():
                return next(
                    (one for one in client.results("/approvals") if one["session_id"] == agent.id), None
                )

            client.ok("POST", f"/approvals/{agent.wait(card, 'the request')['id']}", {"decision": "allow"})
            return agent.settle()["cwd"]

        hers, his = agent_of(ann, far.project_id), agent_of(bob, commander.project()["id"])
        here, there = allow(bob, his), allow(ann, hers)

        assert git(there, "log", "-1", NAMES) == "Ann Lee <ann@example.invalid>, Ann Lee"
        assert git(here, "log", "-1", NAMES) == "Bob O'Hara <bob@example.invalid>, Bob O'Hara"
        assert token not in git(there, "show", "HEAD:seen.txt")
        allow_only_ann(gitea, repository, git(there, "branch", "--show-current"))
        assert ann.post(f"{hers.path}/push", json={}).status_code == 409  # the host has its own login
        commander.api.ok("POST", "/integrations", gitea.integration)
        commander.api.ok("PATCH", far.path, {"integrations": [gitea.integration["name"]]})
        assert bob.post(f"{hers.path}/push", json={}).status_code == 409
        ann.ok("POST", f"{hers.path}/push", {})
        assert token not in commander.output()

        terminal = his.terminal(token=keys["ann"])
        terminal.expect("status", can_type=False)
        terminal.type("Not mine\r")
        assert "private account" in terminal.expect("error", code="FORBIDDEN")["error"]
        his.terminal(token=keys["bob"]).expect("status", can_type=True)
    finally:
        far.close()
