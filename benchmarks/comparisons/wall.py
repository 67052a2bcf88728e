"""The wall with fifty real agents, ten of them printing: its frames, a quiet echo, and a turn's end."""

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from itertools import chain
from statistics import median, quantiles

import psutil
from playwright.sync_api import Page, sync_playwright

from claude_code.program.scripted_model import hold, text, trickle
from tests.browser.conftest import CREATE_USERS
from tests.browser.window import Window
from tests.support.commander import Agent, Commander

from ..figures import Figure, take_turns
from ..shells import commander_shell
from ..stage import serving
from .echo import type_a_line

AGENTS = int(os.environ.get("COMMANDER_TEST_AGENTS", "50"))
PRINTING = max(AGENTS // 5, 1)
LINE_S, LINES = 0.5, 3600
FRAME_ROUNDS, FRAMES, ECHO_ROUNDS, TURNS = 4, 240, 10, 10
# It stays near the top, where the printing agents are.
SCROLL = """async (frames) => {
  const times = [], wall = document.querySelector(".page");
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    wall?.scrollBy(0, frame % 60 < 30 ? 8 : -8);
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""
SHOWS = "([selector, words]) => document.querySelector(selector)?.textContent.includes(words)"
HAS_CHANGED = "([selector, before]) => document.querySelector(selector).textContent !== before"


class Printers:
    """Agents in a turn whose response keeps growing."""

    def __init__(self, commander: Commander) -> None:
        self._gate = threading.Event()
        self._gate.set()
        commander.lab.model.scripts["print"] = [[trickle(self)]]
        self.agents = [commander.launch(task="RUN:print") for _ in range(PRINTING)]
        for agent in self.agents:
            agent.wait_for_screen("goes on and on")
        self._programs = [psutil.Process(agent.row()["pid"]) for agent in self.agents]

    def __iter__(self) -> Iterator[str]:
        """The lines of one response."""
        for number in range(LINES):
            yield f"- Line {number} of an answer that goes on and on.\n"
            time.sleep(LINE_S)
            self._gate.wait()

    def resting(self, measure: Callable[[], list[float]]) -> list[float]:
        """Measures a peer with the machine to itself."""
        self._gate.clear()
        for program in self._programs:
            program.suspend()
        try:
            return measure()
        finally:
            for program in self._programs:
                program.resume()
            self._gate.set()

    def check_shown(self, page: Page) -> None:
        """A wall whose screens stood still would flatter the figures."""
        for agent in self.agents:
            selector = f"[data-tile='{agent.id}'] pre"
            page.wait_for_function(HAS_CHANGED, arg=[selector, page.text_content(selector)])


def run() -> list[Figure]:
    with serving() as commander, serving() as other:
        commander.run("shell", "--command", CREATE_USERS)
        idle = [_answered(commander) for _ in range(AGENTS - PRINTING)]
        shells = commander.launch(mode="shell"), other.launch(mode="shell")
        with _wall(commander, read=idle) as page:
            printers = Printers(commander)
            printers.check_shown(page)
            empty = page.context.new_page()
            frames = take_turns(
                lambda: page.evaluate(SCROLL, FRAMES),
                lambda: printers.resting(lambda: empty.evaluate(SCROLL, FRAMES)),
                rounds=FRAME_ROUNDS,
            )
            empty.close()
            # Only now, since these clients answer the server's pings only while they read.
            with commander_shell(shells[0]) as quiet, commander_shell(shells[1]) as lone:
                echoes = take_turns(
                    lambda: type_a_line(quiet),
                    lambda: printers.resting(lambda: type_a_line(lone)),
                    rounds=ECHO_ROUNDS,
                )
                loaded = take_turns(lambda: type_a_line(quiet), lambda: type_a_line(lone), rounds=ECHO_ROUNDS)
            delays = [_finish_a_turn(idle[-1], page, f"ANSWER-{number}") for number in range(TURNS)]
            printers.check_shown(page)
    where = f"with {AGENTS} agents, {PRINTING} printing"
    return [
        _compared(f"frame p95 {where}", frames, _p95, peer="an empty page", at_most=2),
        _compared(f"echo p50 {where}", echoes, median, peer="alone", at_most=1.5),
        _compared(f"echo p50 {where}", loaded, median, peer="alone on the same busy machine"),
        Figure(
            what=f"a finished turn to its tile, slowest of {TURNS}",
            unit="s",
            value=max(delays),
            peer="the limit",
            peer_value=1,
            at_most=1,
        ),
    ]


def _answered(commander: Commander) -> Agent:
    agent: Agent = commander.launch(task="Hello")
    agent.settle()
    return agent


@contextlib.contextmanager
def _wall(commander: Commander, *, read: list[Agent]) -> Iterator[Page]:
    """An operator's wall. Those turns are marked read, or their tiles would push the printing ones down."""
    operator = commander.client(commander.new_token("operator", "operator"))
    for agent in read:
        operator.ok("POST", f"{agent.path}/read", {})
    with sync_playwright() as playwright:
        executable = os.environ.get("COMMANDER_TEST_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        context = browser.new_context(viewport={"width": 1920, "height": 1080}, bypass_csp=True)
        window = Window(context, commander.url)
        window.visit("/")
        window.log_in("operator")
        window.page.wait_for_selector("[data-tile]")
        yield window.page


def _finish_a_turn(agent: Agent, page: Page, answer: str) -> float:
    """Seconds from the end of the model's response until the tile is unread and has the answer."""
    model, release = agent.commander.lab.model, threading.Event()
    model.scripts["finish"] = [[hold(release), text(answer)]]
    asked = len(model.requests)
    agent.send("RUN:finish")
    agent.wait(lambda: len(model.requests) > asked, "the request")
    tile = f"[data-tile='{agent.id}']"
    page.wait_for_selector(f"{tile} .activity.working", state="attached")
    began = time.perf_counter()
    release.set()
    page.wait_for_function(SHOWS, arg=[f"{tile}[data-urgency=unread] .markdown", answer])
    return time.perf_counter() - began


def _p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def _compared(
    what: str,
    rounds: tuple[list[list[float]], list[list[float]]],
    statistic: Callable[[list[float]], float],
    *,
    peer: str,
    at_most: float | None = None,
) -> Figure:
    ours, theirs = (statistic(list(chain.from_iterable(side))) for side in rounds)
    return Figure(what=what, unit="ms", value=ours, peer=peer, peer_value=theirs, at_most=at_most)
