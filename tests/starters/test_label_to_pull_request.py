"""From a label to a pull request, on a real server, the real CLI and a real Gitea."""

import base64
import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import httpx

from claude_code.program.scripted_model import text, tool
from tests.automation.spending import set_prices
from tests.starters.conftest import signed
from tests.support import repositories
from tests.support.service import Service
from tests.support.waiting import wait_for

STEPS = [
    {"persona_id": "developer"},
    {"check": True},
    {"persona_id": "reviewer", "verdict": True},
    {"pull_request": True},
]


def script(model):
    """The author gets it wrong twice, and the reviewer objects once."""
    reviews = []

    def answer(prompt, step):
        if step:
            return [text("Finished.")]
        if "Review commit" in prompt:
            reviews.append(prompt)
            decision = "request_changes" if len(reviews) == 1 else "approve"
            return [tool("mcp__commander__give_verdict", decision=decision, comments="Greet the world.")]
        rounds = {"asks for changes": "hello world", "check failed": "hello", "> Say hello": "helo"}
        words = next((words for cue, words in rounds.items() if cue in prompt), None)
        return [tool("Bash", command=f"echo {words} > greeting.txt")] if words else [text("Ready.")]

    model.answer = answer


def test_a_label_leads_to_a_pull_request_that_failed_its_check_and_its_review_once(commander, lab, gitea):
    def deliveries(trigger):
        return api.results(f"/triggers/{trigger['id']}/deliveries")

    def decided(trigger, event, sender):
        def found():
            lines = [
                line for line in deliveries(trigger) if (line["event"], line["sender"]) == (event, sender)
            ]
            return lines and lines[0]["state"] != "waiting" and lines[0]

        return wait_for(found, f"{event} from {sender}")

    def ended():
        assert api.results("/approvals") == []
        run = api.ok("GET", f"/workflow-runs/{started['workflow_run_id']}")
        return run["finished_at"] and run

    api, stranger = commander.api, gitea.add_user()
    set_prices(commander)
    script(lab.model)
    repository = gitea.publish(repositories.init(lab.project, {"README.md": "An app.\n"}))
    gitea.robot.ok("PATCH", repository, private=False)
    api.ok("POST", "/integrations", gitea.integration)
    project_id = commander.project()["id"]
    api.ok("PATCH", f"/projects/{project_id}", {"check_command": "grep hello greeting.txt"})
    api.ok("POST", "/workflows", {"id": "ship", "name": "Ship", "steps": STEPS, "max_rounds": 3})
    work = {"project_id": project_id, "workflow_id": "ship", "task": "Resolve this issue.", "budget_usd": 50}
    on_label = api.ok("POST", "/triggers", work | {"filter": {"event": "issues", "label": "agent"}})
    on_rest = api.ok("POST", "/triggers", work | {"filter": {"event": ["issue_comment", "pull_request"]}})
    for trigger in (on_label, on_rest):
        gitea.add_hook(repository, trigger["url"], trigger["secret"])
    gitea.add_hook(repository, on_label["url"], "a-wrong-secret")
    label = gitea.robot.ok("POST", f"{repository}/labels", name="agent", color="#00aabb")["id"]

    issue = stranger.ok("POST", f"{repository}/issues", title="Add a greeting", body="Say hello, @README.md")
    stranger.ok("POST", f"{repository}/issues/{issue['number']}/comments", body="Do it now.")
    assert "not a collaborator" in decided(on_rest, "issue_comment.created", stranger.name)["detail"]
    wait_for(lambda: api.ok("GET", f"/triggers/{on_label['id']}")["wrong_secret_at"], "the wrong signature")
    assert api.results("/workflow-runs") == []

    with contextlib.closing(Service()) as witness:
        gitea.add_hook(repository, witness.url, "")
        gitea.ann.ok("POST", f"{repository}/issues/{issue['number']}/labels", labels=[label])
        body = wait_for(lambda: witness.calls, "the label's payload")[0].body.encode()

    def redeliver(sent=body):
        headers = signed(on_label["secret"], sent, "issues")
        return httpx.post(on_label["url"], content=sent, headers=headers, trust_env=False, timeout=60)

    started = decided(on_label, "issues.labeled", "ann")
    run = wait_for(ended, "the run", timeout=200)
    assert run["state"] == "done", run
    assert [attempt["outcome"] for attempt in run["attempts"]] == [
        *("passed", "failed_check"),
        *("passed", "passed", "changes_requested"),
        *("passed", "passed", "passed", "passed"),
    ]
    (pull,) = gitea.ann.ok("GET", f"{repository}/pulls")
    assert (pull["title"], f"Closes #{issue['number']}" in pull["body"]) == ("Add a greeting", True)
    pushed = gitea.ann.ok("GET", f"{repository}/contents/greeting.txt?ref={pull['head']['sha']}")
    assert base64.b64decode(pushed["content"]) == b"hello world\n"
    assert "> Say hello, \\@README.md" in "".join(lab.model.turns()[0].prompts)
    assert "own work" in decided(on_rest, "pull_request.opened", "robot")["detail"]

    commander.kill()
    api = commander.start().api
    assert redeliver().json()["is_repeat"]
    strangers = json.dumps(json.loads(body) | {"sender": {"login": stranger.name}}).encode()
    with ThreadPoolExecutor(4) as senders:
        answers = list(senders.map(redeliver, [strangers] * 4))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 202]
    assert "not a collaborator" in decided(on_label, "issues.labeled", stranger.name)["detail"]
    assert len(api.results("/workflow-runs")) == 1
