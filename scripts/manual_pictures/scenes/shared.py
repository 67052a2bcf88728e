"""Things that several scenes show. Each is made once, by the first scene that needs it."""

import contextlib
import functools
import uuid
from datetime import UTC, datetime, timedelta
from typing import Any

from playwright.sync_api import Locator, Page

from scripts.manual_pictures.stage import Stage, press
from tests.support import gitea
from tests.support.commander import Commander
from tests.support.conversation_files import Chat
from tests.support.lab import Lab

SHIPPING = '''FREE_FROM = 50


def shipping(total):
    """Shipping is free for a large order."""
    return 0 if total >= FREE_FROM else 4.95
'''
SHIPPING_NOTES = """# Shipping

An order of 50 or more ships free. The discount is taken off first.

| Order total | Shipping |
|---|---|
| Under 50 | 4.95 |
| 50 or more | Free |
"""
PAST_TASKS = [
    "Show the stock on the product page",
    "Explain how refunds are calculated",
    "Add an index for the order search",
    "Send a mail when an order ships",
    "Make the checkout work on a phone",
    "Fix the flaky payment test",
    "Translate the cart into German",
    "Cache the category menu",
    "Resize the product photos on upload",
    "Remove the old coupon tables",
    "Add a sitemap",
]
PAST_MODELS = ["claude-sonnet-5", "claude-opus-5", "claude-sonnet-5", "claude-haiku-4-5"]


def launcher(page: Page, task: str) -> Locator:
    """The launcher, with a task for the Developer."""
    page.set_viewport_size({"width": 1180, "height": 900})
    page.goto("/projects")
    press(page, "New session")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Task", exact=True).fill(task)
    return dialog


@functools.cache
def past_month(stage: Stage) -> None:
    """Made-up conversations of the last 30 days, since the demo itself is only minutes old."""
    for number in range(44):
        day = datetime.now(UTC).date() - timedelta(days=1 + number * 2 // 3)
        chat = Chat(stage.lab.config_dir, stage.lab.project, day=day.isoformat())
        chat.clock += timedelta(minutes=number * 137 % 480)
        size = 2 + number * 5 % 9
        usage = {
            "input_tokens": 4_000 * size,
            "output_tokens": 6_000 * size,
            "cache_creation_input_tokens": 20_000 * size,
            "cache_read_input_tokens": 300_000 * size,
        }
        answer = {
            "id": f"msg_{uuid.uuid4().hex}",
            "role": "assistant",
            "model": PAST_MODELS[number % len(PAST_MODELS)],
            "content": [{"type": "text", "text": "That is done."}],
            "usage": usage,
        }
        chat.user(PAST_TASKS[number % len(PAST_TASKS)]).record("assistant", message=answer)
    stage.wait(lambda: len(stage.rows("/claude-sessions")) > 44, "the past conversations")


def rounding(stage: Stage) -> Any:
    """The demo's session that has finished its task."""
    return stage.session("Fix the rounding of totals", activity="idle")


@functools.cache
def shipping(stage: Stage) -> Any:
    """A session whose work is committed in its worktree."""
    files = {"shipping.py": SHIPPING, "SHIPPING.md": SHIPPING_NOTES}
    session = stage.finish("Add free shipping", files, "Orders of 50 or more now ship free.")
    stage.call("POST", f"/sessions/{session['id']}/commit", message="Add free shipping")
    return session


@functools.cache
def landed(stage: Stage) -> Any:
    """A session whose work has passed the check and landed."""
    files = {"tax.py": "RATE = 0.2\n\n\ndef tax(total):\n    return round(total * RATE, 2)\n"}
    session = stage.finish("Add sales tax", files, "`tax()` gives the tax on a total, in whole cents.")
    worktree = f"/worktrees/{session['worktree_id']}"
    stage.call("POST", f"/sessions/{session['id']}/commit", message="Add sales tax")
    stage.call("POST", f"{worktree}/land", message="Add sales tax")
    stage.wait(lambda: stage.call("GET", worktree)["state"] == "landed", "the work to land")
    return session


@functools.cache
def forge(stage: Stage) -> Any:
    """A real Gitea, with its integration."""
    running = stage.cleanup.enter_context(gitea.running())
    stage.secrets += [running.token, running.robot.token]
    integration = stage.call("POST", "/integrations", **running.integration)
    stage.call("POST", f"/integrations/{integration['id']}/probe")
    return running


@functools.cache
def new_server(stage: Stage) -> Any:
    """A second Commander, which nobody has set up yet."""
    lab = stage.cleanup.enter_context(contextlib.closing(Lab()))
    stage.stand_ins[str(lab.root)] = "/srv/demo"
    server = Commander(lab, fresh=True)
    stage.cleanup.callback(server.close)
    server.run("migrate", check=True, timeout=None)  # on a slow machine it takes longer than a start may
    return server.start().use_scripted_model()
