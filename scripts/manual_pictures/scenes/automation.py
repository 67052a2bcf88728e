"""The pictures of docs/guides/automation."""

import httpx
from playwright.sync_api import Locator, Page, expect

from claude_code.program.scripted_model import pause, text, tool
from scripts.manual_pictures.stage import PATIENCE_S, Stage, showing, writing


def scripts(stage: Stage, page: Page) -> Locator:
    stage.lab.model.tasks["Summarise the README."] = [
        [tool("Read", file_path="README.md")],
        [text("It describes a scratch repository for trying Commander.")],
    ]
    stage.command("run", "developer", "--project", str(stage.lab.project), "--wait", "Summarise the README.")
    session = max(stage.rows("/sessions"), key=lambda row: row["id"])
    page.set_viewport_size({"width": 1180, "height": 560})
    return showing(page, f"/sessions/{session['id']}?tab=conversation", "a scratch repository")


def tasks(stage: Stage, page: Page) -> Locator:
    finished = {"Add a wish list": "wishes.py", "Add gift cards": "gifts.py"}
    for task, name in finished.items():
        stage.lab.model.tasks[task] = writing({name: f'"""{task}."""\n'}, f"I made a start in `{name}`.")
    stage.lab.model.tasks["Add order tracking"] = [[pause(PATIENCE_S), text("Orders are tracked.")]]
    stage.call("PATCH", f"/projects/{stage.project_id}", max_running_tasks=1)
    texts = [*finished, "Add order tracking", "Add product reviews", "Add a size guide"]
    options = {"persona_id": "developer", "launch": True, "permission_mode": "acceptEdits"}
    stage.call("POST", "/tasks/batch", project_id=stage.project_id, texts=texts, **options)
    stage.session("Add order tracking", activity="working")
    page.set_viewport_size({"width": 1180, "height": 900})
    return showing(page, "/tasks", "To review")


def workflows(stage: Stage, page: Page) -> Locator:
    files = {"receipt.py": 'def receipt(total):\n    return f"Total: {total:.2f}"\n'}
    verdict = tool(
        "mcp__commander__give_verdict", decision="approve", comments="It shows whole cents. No defects found."
    )
    stage.lab.model.tasks |= {
        "Print a receipt": writing(files, "`receipt()` gives the text of a receipt."),
        "Review commit": [[verdict], [text("I approve.")]],
    }
    start = {"project_id": stage.project_id, "task": "Print a receipt", "budget_usd": 5}
    run = stage.call("POST", "/workflows/build-check-review/runs", **start)
    stage.wait(lambda: stage.call("GET", f"/workflow-runs/{run['id']}")["finished_at"], "the workflow")
    return showing(page, f"/workflows/{run['id']}", "No defects found")


def schedules(stage: Stage, page: Page) -> Locator:
    return showing(page, "/schedules", "Weekly review")


def triggers(stage: Stage, page: Page) -> Locator:
    [trigger] = stage.rows("/triggers")
    secret = stage.call("POST", f"/triggers/{trigger['id']}/secret")["secret"]
    stage.secrets.append(secret)
    for alert in ("The checkout answers slowly.", "The disk is 90% full."):
        body, headers = {"sender": "monitor", "text": alert}, {"Authorization": f"Bearer {secret}"}
        httpx.post(trigger["url"], json=body, headers=headers, trust_env=False).raise_for_status()
    main = showing(page, "/triggers", "Investigate alerts")
    page.get_by_role("button", name="Deliveries of").click()
    expect(page.get_by_role("list", name="Deliveries")).to_contain_text("monitor")
    return main


def caps(stage: Stage, page: Page) -> Locator:
    reading = [[tool("Read", file_path=name)] for name in ("cart.py", "orders.py", "search.py")]
    path = stage.launch("Audit the prices", reading * 10, budget_usd=0.1)
    stage.session("Audit the prices", activity="waiting")
    page.set_viewport_size({"width": 1180, "height": 620})
    return showing(page, f"{path}?tab=conversation", "Raise")


SCENES = [scripts, workflows, caps, tasks, schedules, triggers]
