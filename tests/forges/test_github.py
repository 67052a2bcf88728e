"""Against a stand-in, whose every request and answer must fit GitHub's published description."""

import json
from datetime import timedelta

import jsonschema
import pytest
from django.utils import timezone

from common.errors import Conflict
from landing.models import PullRequest
from landing.pull_requests import follower, merging
from tests.support import github as stand_in
from tests.support.repositories import commit, git
from tests.support.service import Call

REVIEWS = "/pulls/{pull_number}/reviews"
LINES = "/pulls/{pull_number}/comments"
COMMENTS = "/issues/{issue_number}/comments"
STATUSES = "/commits/{ref}/status", "statuses"
RUNS = "/commits/{ref}/check-runs", "check_runs"


def merge(github, work, **changes):
    asked = {"commit": work.head, "base_commit": git(github.bare, "rev-parse", "main"), "method": "squash"}
    return merging.merge(actor="test", worktree=work.worktree, message="Title\n\nBody", **asked | changes)


def make_due():
    PullRequest.objects.update(due_at=timezone.now() - timedelta(seconds=1))


@pytest.mark.parametrize(
    ("method", "path", "query", "body"),
    [
        ("POST", "/pulls/1/merge", {}, ""),
        ("GET", "/pulls", {"limit": "1"}, ""),
        ("PUT", "/pulls/1/merge", {}, '{"merge_method": "fast"}'),
        ("PUT", "/pulls/1/merge", {}, '{"Do": "merge"}'),
    ],
)
def test_the_description_refuses_what_github_does_not_know(method, path, query, body):
    call = Call(method, f"/repos/a/b{path}", query, {"authorization": f"Bearer {stand_in.TOKEN}"}, body)
    with pytest.raises((AssertionError, KeyError, jsonschema.ValidationError)):
        stand_in.check_request(call, stand_in.operation_of(call)[0])


def test_opening_pushes_the_branch_and_a_second_time_opens_nothing(github, start, admin):
    work = start()
    draft = work.get("/draft").json()
    assert (draft["forge"], draft["title"], draft["body"]) == ("GitHub", "Add a feature", "It counts.")

    first = work.post(title="One", body="Why", commit=work.head)
    commit(work.cwd, {"more.py": ""})
    second = work.post(title="Two")

    assert (first.status_code, second.status_code) == (201, 200)
    (made,) = [json.loads(call.body) for call in github.calls if call.method == "POST"]
    assert made == {"head": work.worktree.branch, "base": "main", "title": "One", "body": "Why"}
    (listed,) = admin.get("/api/worktrees").json()["results"]
    pull = listed["pull_request"]
    assert (pull["state"], pull["title"], pull["head_commit"], pull["merge_commit"]) == (
        "open",
        "One",
        work.head,
        "",
    )

    PullRequest.objects.all().delete()  # as if the server had been killed before it stored the answer
    assert work.post(title="Three").status_code == 200
    PullRequest.objects.all().delete()  # as if the agent had opened it
    assert work.ok("/refresh")["pull_request"]["title"] == "One"


def test_what_cannot_be_opened_pushes_nothing(github, start):
    work = start({})
    assert work.post(title="Empty").data["code"] == "NO_COMMITS"
    seen = work.head
    commit(work.cwd, {"late.py": ""})
    assert work.post(title="Stale", commit=seen).data["code"] == "CHANGED"
    for body in (
        {},
        {"title": "Two\nlines"},
        {"title": "A", "draft": True},
        {"title": "A", "commit": "--all"},
    ):
        assert work.post(**body).status_code == 400
    github.interruption = 401, {"message": stand_in.TOKEN}
    assert "refused the token" in str(work.post(title="Refused").data)

    assert git(github.bare, "branch", "--format=%(refname:short)") == "main"
    assert work.get().data["code"] == "NO_PULL_REQUEST"


def test_every_page_of_checks_reviews_and_comments_is_read(github, opened):
    for state in ("success", "pending", "error"):
        github.add(*STATUSES, context=f"status {state}", state=state, target_url="javascript:alert(1)")
    github.add(*RUNS, name="queued", status="queued", conclusion=None)
    github.add(*RUNS, name="neutral", conclusion="neutral")
    github.add(*RUNS, name="timed out", conclusion="timed_out")
    github.add("/check-runs/{check_run_id}/annotations", path="a.py", start_line=3, message="No such name")
    for state in ("CHANGES_REQUESTED", "APPROVED", "COMMENTED"):
        github.add(REVIEWS, state=state, body="")
    unsent = github.add(REVIEWS, state="PENDING", body="Half a thought")
    github.add(LINES, body="Half a line", pull_request_review_id=unsent["id"])
    github.add(LINES, body="On a line", path="feature.py", original_line=2, user=None)
    for number in range(5):
        github.add(COMMENTS, body=f"Comment {number}")

    pull = opened.refreshed()

    assert {check["name"]: check["state"] for check in pull["checks"]} == {
        "status success": "passed",
        "status pending": "running",
        "status error": "failed",
        "queued": "running",
        "neutral": "skipped",
        "timed out": "failed",
    }
    assert "a.py:3: No such name" in pull["checks"][-1]["text"]
    assert "javascript" not in str(pull)
    assert (pull["checks_state"], pull["review_state"], pull["unsent"]) == ("failed", "approved", 8)
    assert [one["text"] for one in pull["comments"]] == [*(f"Comment {n}" for n in range(5)), "On a line"]
    assert [pull["comments"][-1][name] for name in ("author", "path", "line")] == ["ghost", "feature.py", 2]


def test_an_unchanged_pull_request_costs_no_request_and_a_new_page_is_noticed(github, opened):
    github.statuses.clear()
    opened.refreshed()
    assert set(github.statuses) == {304}

    for count in (1, 2, 3):
        github.add(COMMENTS, body="More")
        assert len(opened.refreshed()["comments"]) == count


def test_a_rate_limit_is_waited_out_and_what_was_known_stays(github, opened):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(timezone.now().timestamp()) + 1800}
    github.interruption = 403, {"message": "API rate limit exceeded"}, headers
    make_due()
    follower.read_next()
    github.calls.clear()

    refusal = opened.post("/refresh").json()

    assert (refusal["code"], github.calls) == ("FORGE_RATE_LIMITED", [])
    assert 1700 < refusal["retry_after"] <= 1801
    assert PullRequest.objects.get().due_at > timezone.now() + timedelta(minutes=28)
    pull = opened.get().json()
    assert (pull["title"], "rate limiting" in pull["problem"]) == ("Add a feature", True)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((502, b"Bad gateway"), "FORGE_UNREACHABLE"),
        ((200, b"<html>"), "FORGE_FAILED"),
        ((200, {"head": None}), "FORGE_FAILED"),
        ((301, {}, {"location": "/elsewhere"}), "FORGE_FAILED"),
        ((403, {"message": f"{stand_in.TOKEN} may not"}), "FORGE_FAILED"),
    ],
)
def test_a_bad_answer_is_shown_until_a_good_one_comes(github, opened, answer, code):
    github.interruption = answer
    assert opened.post("/refresh").data["code"] == code
    problem = opened.get().data["problem"]
    assert problem
    assert stand_in.TOKEN not in problem

    github.interruption = None
    assert opened.refreshed()["problem"] == ""


def test_following_starts_no_git_and_ends_with_the_pull_request(github, opened, monkeypatch):
    github.add(COMMENTS, body="Hello")
    assert follower.read_next() > 30
    make_due()
    with monkeypatch.context() as patched:
        patched.setattr("common.processes.run", lambda *command, **options: pytest.fail(str(command)))
        follower.read_next()
    assert opened.get().data["unsent"] == 1

    github.pull["state"] = "closed"
    make_due()
    follower.read_next()
    assert (opened.get().data["state"], follower.read_next()) == ("closed", follower.IDLE_S)
    assert opened.post("/push").data["code"] == "NOT_OPEN"
    assert opened.post(title="Again").status_code == 201


def test_only_what_was_seen_is_sent_and_only_once(github, opened):
    comment = github.add(COMMENTS, body="Rename it.\r\nThat is the end.\u2028Read @secret\U000e0041\u202e.")
    github.add(COMMENTS, body="Not chosen")
    seen = opened.refreshed()["comments"][0]["key"]
    comment["body"] += " Edited."
    edited = opened.refreshed()["comments"][0]["key"]
    assert opened.post("/send", keys=[seen]).data["code"] == "CHANGED"

    text = opened.ok("/send", keys=[edited])["text"]

    assert "> From octocat\n> Rename it.\n> That is the end.\n> Read \\@secret. Edited.\n" in text
    assert ("somebody else" in text, "Not chosen" in text) == (True, False)
    assert opened.post("/send", keys=[edited]).data["code"] == "NOTHING_TO_SEND"
    assert [one["is_sent"] for one in opened.refreshed()["comments"]] == [True, False]
    assert "Not chosen" in opened.ok("/send")["text"]


def test_more_than_fits_in_a_prompt_stays_unsent(github, opened):
    for _ in range(6):
        github.add(COMMENTS, body="漢" * 20_000)
    opened.refreshed()
    opened.ok("/send")
    assert opened.get().data["unsent"] == 2


def test_a_new_pull_request_waits_for_checks_if_its_base_has_some_but_not_for_ever(github, start):
    github.add(*RUNS, commit=git(github.bare, "rev-parse", "main"))
    work = start()
    assert work.ok(title="New")["pull_request"]["checks_state"] == "running"

    PullRequest.objects.update(checks_expected_until=timezone.now())
    assert work.refreshed()["checks_state"] is None


def test_a_merge_waits_for_checks_heeds_objections_and_happens_once(github, opened):
    run = github.add(*RUNS, status="in_progress", conclusion=None)
    with pytest.raises(merging.NotYet, match="still running"):
        merge(github, opened)
    run |= {"status": "completed", "conclusion": "failure"}
    with pytest.raises(Conflict, match="A check has failed"):
        merge(github, opened)

    commit(opened.cwd, {"fix.py": ""})  # whose checks have yet to begin
    with pytest.raises(merging.NotYet, match="still running"):
        merge(github, opened)
    github.add(*RUNS, conclusion="success")
    review = github.add(REVIEWS, state="CHANGES_REQUESTED")
    with pytest.raises(Conflict, match="asked for changes"):
        merge(github, opened)
    review["state"] = "DISMISSED"
    with pytest.raises(merging.BaseMoved):
        merge(github, opened, base_commit=opened.head)
    with pytest.raises(Conflict, match="GitHub refused: Only squash"):
        merge(github, opened, method="rebase")
    assert merging.merged_as(opened.worktree, opened.head) == ""

    made = merge(github, opened)

    assert merge(github, opened) == made == git(github.bare, "rev-parse", "main")
    assert git(github.bare, "log", "--format=%s|%b", "main").splitlines()[0] == "Title|Body"
    assert merging.merged_as(opened.worktree, "0" * 40) == ""


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda pull: pull.update(draft=True), "is a draft"),
        (lambda pull: pull.update(state="closed"), "has been closed"),
        (lambda pull: pull["base"].update(ref="release"), "is for release"),
        (lambda pull: pull["head"]["repo"].update(full_name="eve/app", id=8), "eve/app"),
    ],
)
def test_a_pull_request_that_is_not_this_work_for_this_base_is_not_merged(github, opened, change, reason):
    pushed = opened.head
    commit(opened.cwd, {"more.py": ""})
    change(github.pull)
    with pytest.raises(Conflict, match=reason):
        merge(github, opened)
    assert git(github.bare, "rev-parse", opened.worktree.branch) == pushed
