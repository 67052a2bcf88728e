"""The server's CPU for fifty real agents' 250 prompts while ten consoles watch, against none watching.

Each console is the real one in Chromium, for a user of its own. Seven show the wall, and three a session.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from playwright.sync_api import Page, expect, sync_playwright

from claude_code.program.scripted_model import text
from tests.browser.conftest import FLAGS
from tests.browser.window import PASSWORD, Window
from tests.support.commander import Agent, Commander
from tests.support.waiting import wait_for

from ..agents import AGENTS, answered, cpu_seconds, server_of
from ..figures import Figure
from ..stage import serving

ROUNDS = 5  # in each, every agent takes one prompt
SENDERS = 10
ROLES = ["operator"] * 7 + ["viewer"] * 2 + ["admin"]
ON_SESSIONS = 3
LOOK_S = 1.0
ROUND_LIMIT_S = 300
PATIENCE_MS = 120_000  # ten browsers and fifty agents may share two cores
CREATE_USERS = f"""
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from core import roles
password = make_password({PASSWORD!r})
for number, role in enumerate({ROLES!r}):
    user = User.objects.create(username=f"user{{number}}", password=password)
    roles.set_role(actor="test", user=user, role=role)
"""


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    refused: int


def run() -> list[Figure]:
    with serving() as commander:
        commander.run("shell", "--command", CREATE_USERS)
        return compare(commander, [answered(commander) for _ in range(AGENTS)])


def compare(commander: Commander, agents: list[Agent]) -> list[Figure]:
    alone = _take_prompts(commander, agents, "Alone", [])
    with _consoles(commander, agents) as windows:
        watched = _take_prompts(commander, agents, "Watched", [window.page for window in windows])
        faults = [fault for window in windows for fault in window.faults]
    prompts = ROUNDS * len(agents)
    return [
        Figure(
            what=f"the server's CPU for {prompts} prompts, {len(ROLES)} consoles watching",
            unit="s",
            value=watched.cpu_s,
            peer="none watching",
            peer_value=alone.cpu_s,
            at_most=1.5,
        ),
        Figure(
            what="refused prompts and faults in consoles",
            unit="in all",
            value=alone.refused + watched.refused + len(faults),
            peer="prompts",
            peer_value=2 * prompts,
            at_most=0,
        ),
    ]


def _take_prompts(commander: Commander, agents: list[Agent], label: str, pages: list[Page]) -> Cost:
    """Counts until every console shows the last answer, so one that fell behind cannot flatter the figure."""
    server, model, refused = [server_of(commander)], commander.lab.model, 0
    began = cpu_seconds(server)
    for number in range(ROUNDS):
        answer = f"{label} answer {number}."
        model.scripts["reply"] = [[text(answer)]]
        asked = len(model.turns())
        with ThreadPoolExecutor(SENDERS) as senders:
            taken = list(senders.map(_prompt, agents))
        refused += taken.count(False)
        _await_answers(commander, answer, taken.count(True), asked_before=asked)
    for page in pages:
        if "/sessions/" in page.url:
            expect(page.locator(".xterm-rows")).to_contain_text(answer)
        else:
            tiles = page.locator("[data-tile] .markdown", has_text=answer)
            expect(tiles).to_have_count(taken.count(True))
    return Cost(cpu_seconds(server) - began, refused)


def _prompt(agent: Agent) -> bool:
    return bool(agent.commander.api.post(f"{agent.path}/prompts", json={"text": "RUN:reply"}).is_success)


def _await_answers(commander: Commander, answer: str, count: int, *, asked_before: int) -> None:
    """Asks the server only at the end, since that adds to both figures."""
    api = commander.client(commander.token)

    def are_stored() -> bool:
        time.sleep(LOOK_S)
        rows = api.results("/sessions")
        return sum(row["last_turn"]["answer"] == answer for row in rows) == count

    wait_for(lambda: len(commander.lab.model.turns()) >= asked_before + count, "every request", ROUND_LIMIT_S)
    wait_for(are_stored, "every answer", ROUND_LIMIT_S)


@contextlib.contextmanager
def _consoles(commander: Commander, agents: list[Agent]) -> Iterator[list[Window]]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        executable = os.environ.get("COMMANDER_TEST_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        windows = [Window(browser.new_context(), commander.url) for _ in ROLES]
        for number, window in enumerate(windows):
            window.page.set_default_timeout(PATIENCE_MS)
            window.visit("/")
            window.log_in(f"user{number}")
            window.page.wait_for_selector("[data-tile]")
        for window, agent in zip(windows[:ON_SESSIONS], agents, strict=False):
            window.open_terminal(agent.id)
        yield windows
