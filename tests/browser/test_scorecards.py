"""From a line of the diff, a commit's hash and a scorecard's figure to the conversation."""

from pathlib import Path

from playwright.sync_api import expect

from claude_code.program.scripted_model import text, tool
from tests.browser.accessibility import serious_findings
from tests.support.repositories import git, init

HISTORY = """
import random
from datetime import timedelta
from django.utils import timezone
from personas.models import PromptVersion
from scorecards.models import *
chance, now = random.Random(1), timezone.now()
for version, days in ((1, 60), (2, 30), (3, 6)):
    PromptVersion.objects.filter(persona="scored", version=version).update(created_at=now - timedelta(days))
for number in range(9000, 9056):
    days = 9056 - number + 2.5
    at, version = now - timedelta(days), 1 + (days < 30) + (days < 6)
    ids = dict(session_id=number, worktree_id=number, project_id=0, persona_id="scored")
    record = SessionRecord.objects.create(**ids, prompt_version=version, started_at=at)
    author = Author.objects.create(record=record, session_id=number)
    turn = dict(started=0, ended=chance.randint(200, 1500), model="claude-sonnet-5", has_task=True)
    TurnRecord.objects.create(author=author, at=at, is_read=True, **turn)
    CheckRecord.objects.create(worktree_id=number, started_at=at, passed=chance.random() < 0.3 * version)
    for kind in chance.choices(["review", "message", "answer"], k=chance.randint(0, 5 - version)):
        SessionEvent.objects.create(record=record, kind=kind)
    if chance.random() < 0.3 + 0.2 * version:
        LandedWork.objects.create(worktree_id=number, at=at + timedelta(hours=3), is_read=True)
"""


def test_a_line_a_hash_and_a_figure_each_lead_to_the_session(server, window_as):
    folder = init(server.lab.trusted_folder("scored"), {"README.md": "A shop.\n"})
    server.api.ok("POST", "/personas", {"id": "scored", "name": "Builder", "current_prompt": "Build."})
    for prompt in ("Build and test.", "Test first."):
        server.api.ok("PATCH", "/personas/scored", {"current_prompt": prompt})
    write = tool("Write", file_path="till.py", content="def till(items):\n    return sum(items)\n")
    server.lab.model.scripts["scored"] = [[write], [text("Built.")]]
    agent = server.launch(
        "scored", path=folder, task="RUN:scored", worktree=True, permission_mode="acceptEdits"
    )
    row = agent.settle()
    server.api.ok("POST", f"{agent.path}/commit", {"message": "Add the <b>till</b>"})
    seeded = server.run("shell", "--command", HISTORY)
    assert seeded.returncode == 0, seeded.stderr
    window = window_as("admin")
    page, conversation = window.page, f"/history/{row['claude_session_id']}"

    window.visit(f"{agent.path}?tab=diff")
    line = page.locator(".review-line", has_text="return sum")
    line.hover()
    line.locator(".review-blame").click()
    expect(page.get_by_role("dialog")).to_contain_text("This session's edit wrote the line.")
    expect(window.link("Read the conversation")).to_have_attribute("href", conversation)
    assert serious_findings(page) == []
    page.keyboard.press("Escape")
    window.button("Comment on line 1").click()
    window.button("Blame").click()
    expect(page.locator(".blame-credit")).to_contain_text("Builderv3")

    window.visit(f"/search?q={git(Path(row['cwd']), 'rev-parse', '--short', 'HEAD')}")
    expect(page.locator(".blame-hit")).to_contain_text("Add the <b>till</b>")
    expect(window.link("Read the conversation")).to_have_attribute("href", conversation)

    window.visit("/admin/personas/persona/scored/change/")
    page.get_by_role("link", name="Chart").click()
    expect(page.locator(".plots figure").first.locator(".edit text")).to_have_text(["v2", "v3"])
    assert serious_findings(page) == []
    page.set_viewport_size({"width": 390, "height": 1900})
    page.evaluate("document.documentElement.classList.toggle('dark')")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.set_viewport_size({"width": 1280, "height": 800})
    page.locator(".plots figure").first.locator("circle").last.click()
    page.get_by_role("link", name=row["title"]).first.click()
    page.wait_for_url(f"**{agent.path}")
