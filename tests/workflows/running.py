"""Workflow runs on a real server, and scripts for their agents."""

from pathlib import Path

from claude_code.program.scripted_model import text, tool
from tests.support.waiting import wait_for

DEVELOPER = {"persona_id": "developer", "task": "Build it."}
REVIEWER = {"persona_id": "reviewer", "task": "Read it.", "verdict": True}
CHECK, APPROVE, PULL_REQUEST, LAND = ({name: True} for name in ("check", "approve", "pull_request", "land"))
# What Commander's own prompts say. The last of a model's `tasks` that a prompt has is the one that plays.
REVIEW, REVIEW_AGAIN = "Review commit", "Judge it afresh"
CHECK_FAILED, CHANGES_ASKED = "The project's check failed", "asks for changes"


def does(command, answer="Done."):
    return [[tool("Bash", command=command)], [text(answer)]]


def judges(decision, comments="Fine."):
    return [[tool("mcp__commander__give_verdict", decision=decision, comments=comments)], [text("Reviewed.")]]


def start(commander, steps, *, project=None, definition=None, **fields):
    """`steps` is a list for a new workflow, or the id of one."""
    workflow_id = steps
    if not isinstance(steps, str):
        workflow_id = f"flow-{len(commander.api.results('/workflows'))}"
        commander.api.ok(
            "POST", "/workflows", {"id": workflow_id, "name": "Flow", "steps": steps, **(definition or {})}
        )
    body = {"project_id": (project or commander.project())["id"], "task": "Add the till", **fields}
    return Run(commander, commander.api.ok("POST", f"/workflows/{workflow_id}/runs", body)["id"])


class Run:
    """One run, through the API."""

    def __init__(self, commander, run_id):
        self.commander = commander
        self.id = run_id
        self.path = f"/workflow-runs/{run_id}"

    def row(self):
        return self.commander.api.ok("GET", self.path)

    def do(self, verb, **body):
        return self.commander.api.ok("POST", f"{self.path}/{verb}", body)

    def wait(self, condition, what, timeout=120):
        def met():
            row = self.row()
            assert condition(row) or not row["finished_at"], f"It ended before {what}: {row}"
            return row if condition(row) else None

        try:
            return wait_for(met, what, timeout)
        except TimeoutError as error:
            error.add_note(
                f"{self.row()}\n{self.commander.api.results('/approvals')}\n{self.commander.output()}"
            )
            raise

    def ended(self, state="done", timeout=120):
        row = self.wait(lambda row: row["finished_at"], "its end", timeout)
        assert row["state"] == state, row
        return row

    def card(self):
        card_id = self.wait(lambda row: row["card_id"], "a card")["card_id"]
        return next(card for card in self.commander.api.results("/approvals") if card["id"] == card_id)

    def answer(self, decision, message=""):
        card = self.card()
        self.commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": decision, "message": message})
        return card

    def story(self):
        return [(attempt["kind"], attempt["outcome"]) for attempt in self.row()["attempts"]]

    @property
    def folder(self):
        return Path(self.commander.api.ok("GET", f"/worktrees/{self.row()['worktree_id']}")["path"])
