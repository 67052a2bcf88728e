"""Frame times while a 5,000-line diff scrolls, beside the same text as plain, uncoloured lines."""

import os
import shutil
from statistics import median, quantiles

from playwright.sync_api import Page, sync_playwright

from tests.browser.conftest import CREATE_USERS
from tests.browser.window import Window
from tests.support.repositories import init, write

from ..figures import Figure, take_turns
from ..stage import serving

ROUNDS, FRAMES = 4, 240
CODE = "".join(f'result_{row} = compute("row {row}", limit={row}) or None  # why\n' for row in range(5000))
PLAIN = "<pre id=plain style='height: 640px; overflow: auto; font: 12px/20px monospace'></pre>"
# 60 pixels a frame is a brisk flick. Each round goes on from the last, through lines not yet coloured.
SCROLL = """async (element, frames) => {
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    element.scrollTop += 60;
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def run() -> list[Figure]:
    with serving() as commander, sync_playwright() as playwright:
        commander.run("shell", "--command", CREATE_USERS)
        folder = init(commander.lab.project, {"README": "x"})
        session = commander.launch(mode="shell")
        write(folder, {"long.py": CODE})
        executable = os.environ.get("COMMANDER_TEST_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        window = Window(browser.new_context(), commander.url)
        window.visit(f"/sessions/{session.id}?tab=diff")
        window.log_in("operator")
        window.page.wait_for_selector("[data-token]")
        plain = browser.new_page()
        plain.set_content(PLAIN)
        plain.evaluate("text => { plain.textContent = text }", CODE)
        devtools = window.page.context.new_cdp_session(window.page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        rounds = take_turns(
            lambda: _frames(window.page, ".review-scroller"), lambda: _frames(plain, "#plain"), rounds=ROUNDS
        )
        metrics = {item["name"]: item["value"] for item in devtools.send("Performance.getMetrics")["metrics"]}
    work_ms = 1000 * metrics["TaskDuration"] / ((ROUNDS + 1) * FRAMES)
    ours, theirs = ([time for frames in side for time in frames] for side in rounds)
    work = Figure(
        what="page's CPU time a frame",
        unit="ms",
        value=work_ms,
        peer="a frame",
        peer_value=1000 / 60,
        at_most=0.5,
    )
    return [work] + [
        Figure(what=what, unit="ms", value=value, peer="plain text", peer_value=peer, at_most=bound)
        for what, value, peer, bound in [
            ("frame, p50", median(ours), median(theirs), 1.2),
            ("frame, p95", quantiles(ours, n=20)[-1], quantiles(theirs, n=20)[-1], 2.1),
        ]
    ]


def _frames(page: Page, selector: str) -> list[float]:
    times: list[float] = page.locator(selector).evaluate(SCROLL, FRAMES)
    return times
