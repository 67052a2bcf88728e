"""A worktree's check, through the API. The tests do the monitor's work themselves."""

import pytest
from django.utils import timezone

from review.checks import requests, rounds, running, services
from review.models import CheckState
from sessions_app.models import Session, Turn
from tests.support.repositories import commit, git, write
from worktrees.models import Worktree

HAS_FOUR = "grep four app.py || { echo 'no four'; exit 1; }"


class Checked:
    def __init__(self, begun):
        self.client, self.session, self.cwd = begun.client, begun.session, begun.cwd
        self.worktree = Worktree.objects.get(baselines__session=begun.session)
        self.path = f"/api/worktrees/{self.worktree.pk}"

    def set(self, **fields):
        response = self.client.patch(f"/api/projects/{self.worktree.project_id}", fields)
        assert response.status_code == 200, response.data

    def settle(self):
        for state in services.states().exclude(due_turn=None):
            rounds.look_after_turn(state)
        waiting = list(services.states().filter(phase="waiting"))
        for state in waiting:
            running.run(state)
        return bool(waiting)

    def run(self, command=None):
        if command:
            self.set(check_command=command)
        response = self.client.post(f"{self.path}/check", {})
        assert (response.status_code, response.json()["check"]["state"]) == (202, "running")
        self.settle()
        return self.check()

    def details(self):
        return self.client.get(f"{self.path}/check").json()

    def check(self):
        self.details()
        return self.client.get(self.path).json()["check"]

    def send(self):
        return self.client.post(f"{self.path}/check/send", {})

    def turn(self, files, *, answers_failure=False, outcome="done"):
        """Ends a turn that wrote `files`. Says whether a check followed."""
        write(self.cwd, files)
        origin = self.session.prompts.filter(state="queued").last() if answers_failure else None
        self.session.prompts.update(state="confirmed")
        turn = self.session.turns.create(
            launch=self.session.launches.last(),
            key=str(Turn.objects.count()),
            origin=origin,
            prompt="Do it.",
            outcome=outcome,
            started_at=timezone.now(),
            ended_at=timezone.now(),
        )
        paused_after = None if outcome == "done" else turn
        Session.objects.update(status="running", activity="idle", last_turn=turn, paused_after=paused_after)
        rounds.on_turn_ended(self.session, turn, None)
        return self.settle()


@pytest.fixture
def work(begin):
    return Checked(begin(worktree=True))


def test_a_result_holds_for_its_tree_and_its_command_alone(work):
    write(work.cwd, {"app.py": "four\n"})
    check = work.run(f"{HAS_FOUR}; echo $COMMANDER_PORT")
    assert (check["state"], check["output"]) == ("passed", f"four\n{work.worktree.port or ''}\n")

    commit(work.cwd, {"ignored/cache": "x"})
    assert work.check()["tree"] == git(work.cwd, "rev-parse", "HEAD^{tree}")
    write(work.cwd, {"new.py": ""})
    assert (work.check(), work.details()["is_out_of_date"]) == (None, True)
    (work.cwd / "new.py").unlink()
    assert work.check()["state"] == "passed"
    work.set(check_command="false")
    assert work.check() is None


def test_files_that_change_during_a_check_are_checked_again_or_void_it(work):
    assert work.run("test ! -e broken; touch broken")["state"] == "failed"
    assert "Each run rewrites report" in work.run("echo line >> report")["summary"]
    assert work.run("echo line >> app.py") is None
    assert "app.py changed while it ran" in work.details()["summary"]

    Session.objects.update(status="running", activity="working")
    assert work.run("echo line >> report") is None


def test_a_failure_is_sent_once_and_only_while_it_is_true(work):
    assert work.send().json()["code"] == "NO_FAILURE"
    work.run(HAS_FOUR)
    write(work.cwd, {"app.py": "five\n"})
    assert work.send().json()["code"] == "CHANGED"

    work.run()
    assert "\n> no four\n" in work.send().json()["text"]
    assert work.send().json()["code"] == "ALREADY_SENT"
    work.run()
    assert (work.send().status_code, work.session.prompts.count()) == (201, 1)

    write(work.cwd, {"app.py": "four\n"})
    work.run()
    assert not work.session.prompts.exists()


def test_bad_requests_are_refused_and_a_second_one_joins_the_first(work):
    client, path = work.client, f"{work.path}/check"
    assert client.post(path, {}).json()["code"] == "NO_CHECK"
    assert client.patch(f"/api/projects/{work.worktree.project_id}", {"check_rounds": 11}).status_code == 400
    work.set(check_command="touch ran")
    assert client.post(path, {"command": "true"}).status_code == 400

    client.post(path, {})
    first = services.states().get()
    client.post(path, {})
    assert CheckState.objects.get().job == first.job
    assert client.delete(path).status_code == 204
    running.run(first)
    assert (work.check(), (work.cwd / "ran").exists()) == (None, False)


def test_only_a_turn_that_changed_files_is_checked_and_only_by_choice(work):
    work.set(check_command=HAS_FOUR, check_after_turn=True)
    assert not work.turn({})
    assert work.turn({"app.py": "five\n"})
    assert not work.turn({})
    assert (work.check()["state"], work.session.prompts.count()) == ("failed", 0)

    work.set(check_after_turn=False)
    assert not work.turn({"app.py": "six\n"})


def test_failures_go_back_for_the_set_rounds_and_a_new_request_has_its_own(work):
    work.set(check_command=HAS_FOUR, check_after_turn=True, check_rounds=2)
    work.turn({"app.py": "a"})
    for attempt in "bc":
        work.turn({"app.py": attempt}, answers_failure=True)
    assert (work.session.prompts.count(), work.details()["is_sent"]) == (2, False)

    work.turn({})
    work.turn({"app.py": "d"}, outcome="interrupted")
    assert work.session.prompts.count() == 2
    work.turn({"app.py": "e"})
    assert (work.session.prompts.count(), work.details()["rounds"]) == (3, 1)


def test_an_edit_of_the_checks_script_is_flagged_but_not_one_from_the_base(work, folder):
    work.set(check_command="sh check.sh")
    commit(folder, {"check.sh": "exit 1"})
    git(work.cwd, "merge", "main")
    assert work.details()["edited_scripts"] == []

    write(work.cwd, {"check.sh": "exit 0"})
    assert work.details()["edited_scripts"] == ["check.sh"]
    commit(work.cwd, {})
    assert work.run()["edited_scripts"] == ["check.sh"]
    write(work.cwd, {"check.sh": "exit 1"})  # what lands is the commit
    assert work.client.get(f"{work.path}/land").json()["edited_scripts"] == ["check.sh"]


@pytest.mark.parametrize(
    ("command", "recipe"),
    [
        ("npm test", {"package.json": '{"scripts": {"start": "node app.js", "test": "node all.js"}}'}),
        ("make test", {"Makefile": "run:\n\tnode app.js\ntest:\n\tnode all.js\n"}),
    ],
)
def test_what_starts_the_product_is_no_script_of_the_check(work, folder, command, recipe):
    work.set(check_command=command)
    commit(folder, {**recipe, "app.js": "old", "all.js": "old"})
    git(work.cwd, "merge", "main")

    write(work.cwd, {"app.js": "new", "all.js": "new"})

    assert work.details()["edited_scripts"] == ["all.js"]


def test_a_sandboxed_agents_check_stays_confined_after_its_session_is_gone(begin, work, folder):
    sandboxed = Checked(begin(worktree=True, sandbox=True))
    sandboxed.session.delete()

    assert not requests.must_confine(work.worktree)
    assert sandboxed.run(f"touch {folder}/outside")["state"] == "failed"
    assert not (folder / "outside").exists()
    assert work.run()["state"] == "passed"
