"""The running demo and a browser that is logged in to it, with the steps that many scenes share."""

import contextlib
import re
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Locator, Page, Playwright, expect

from claude_code.program.scripted_model import Json, ScriptedModel, text, tool
from scripts import demo
from scripts.manual_pictures import camera
from tests.support.lab import CHECKOUT, Lab
from tests.support.waiting import wait_for

PATIENCE_S = 120
# Without WebGL the terminal's text is in the page, where a scene can wait for it.
FLAGS = [
    "--disable-gpu",
    "--disable-3d-apis",
    "--disable-quic",
    "--disable-lcd-text",
    "--font-render-hinting=none",
]
SHELL_PROMPT = "demo$ "


class Stage:
    """What a scene works with. Whatever a scene adds stays for the later ones."""

    def __init__(self, lab: Lab, running: demo.Demo, browser: Browser, cleanup: contextlib.ExitStack) -> None:
        self.lab, self.demo, self.cleanup = lab, running, cleanup
        self.api = cleanup.enter_context(running.client())
        self.project_id = self.rows("/projects")[0]["id"]
        self.stand_ins = {str(lab.root): "/srv/demo", str(CHECKOUT): "/opt/commander"}
        self.secrets = [running.password, running.token]
        self.browser = browser
        self.context = self._new_context()

    def _new_context(self) -> BrowserContext:
        context = self.browser.new_context(
            base_url=self.demo.url,
            viewport={"width": 1180, "height": 760},
            device_scale_factor=1.5,
            locale="en-GB",
            timezone_id="UTC",
            reduced_motion="reduce",
        )
        context.add_init_script("localStorage.clear()")  # so that no scene finds another's draft
        context.add_init_script(camera.COUNT_REQUESTS)
        context.set_default_timeout(PATIENCE_S * 1000)
        return context

    def new_visitor(self) -> Page:
        """A page with cookies of its own, which is not logged in."""
        return self._new_context().new_page()

    def new_page(self) -> Page:
        return self.context.new_page()

    def log_in(self) -> None:
        with contextlib.closing(self.new_page()) as page:
            page.goto("/login")
            page.get_by_label("Username").fill("demo")
            page.get_by_label("Password").fill(self.demo.password)
            press(page, "Log in")
            page.wait_for_url("/")

    def call(self, method: str, path: str, **body: object) -> Any:
        response = self.api.request(method, path, json=body or None)
        if not response.is_success:
            raise RuntimeError(f"{method} {path} answered {response.status_code}: {response.text}")
        return response.json() if response.content else None

    def rows(self, path: str) -> Any:
        return self.call("GET", path)["results"]

    def command(self, *words: str) -> str:
        """Runs `commander …` on the demo's home, and returns what it printed."""
        return subprocess.check_output([*demo.PROGRAM, *words], env=self.demo.env, text=True)

    def wait(self, condition: Callable[[], Any], what: str) -> Any:
        return wait_for(condition, what, PATIENCE_S * 2)

    def session(self, title: str, **state: object) -> Any:
        """The session with this title, once its fields have these values."""
        wanted = {"title": title, **state}.items()
        return self.wait(
            lambda: next((row for row in self.rows("/sessions") if wanted <= row.items()), None),
            f"{title} to be {state}",
        )

    def launch(
        self, title: str, script: list[list[Json]], persona_id: str = "developer", **fields: object
    ) -> str:
        """Starts an agent in a worktree, with its title as its task. Returns the session's path."""
        self.lab.model.tasks[f"{title}."] = script
        sessions = f"/projects/{self.project_id}/sessions"
        path = f"/sessions/{self.call('POST', sessions, title=title, persona_id=persona_id, **fields)['id']}"
        self.call("POST", f"{path}/launch", task=f"{title}.", worktree=True, permission_mode="acceptEdits")
        return path

    def finish(self, title: str, files: dict[str, str], answer: str) -> Any:
        """Has a Developer write these files, and returns its session once it has answered."""
        path = self.launch(title, writing(files, answer))
        self.wait(lambda: any(turn["outcome"] for turn in self.rows(f"{path}/turns")), f"{title} to end")
        return self.session(title, activity="idle")

    def run_in_shell(self, page: Page, *commands: str, height: int = 620) -> Locator:
        """Types the commands in a console shell, and returns its screen."""
        session = self.call("POST", f"/projects/{self.project_id}/sessions", title="Shell")
        path = f"/sessions/{session['id']}"
        self.call("POST", f"{path}/launch", mode="shell")
        page.set_viewport_size({"width": 1180, "height": height})
        page.goto(f"{path}?tab=terminal")
        terminal = page.get_by_role("region", name="Terminal")
        expect(terminal).to_have_attribute("data-live", "true")
        screen = terminal.locator(".xterm-rows")
        for command in commands:
            expect(screen).to_have_text(re.compile(rf"{re.escape(SHELL_PROMPT.strip())}\s*$"))
            page.keyboard.insert_text(command)
            expect(screen).to_contain_text(command)
            page.keyboard.press("Enter")
        expect(screen).to_have_text(re.compile(rf"{re.escape(SHELL_PROMPT.strip())}\s*$"))
        return terminal


def writing(files: dict[str, str], answer: str) -> list[list[Json]]:
    """The script of an agent that writes new files."""
    return [*([tool("Write", file_path=name, content=body)] for name, body in files.items()), [text(answer)]]


def press(scope: Page | Locator, name: str) -> None:
    scope.get_by_role("button", name=name, exact=True).first.click()


def showing(page: Page, path: str, words: str, *, selector: str = "main") -> Locator:
    """Opens a page, and returns the part of it beside the sidebar once that has these words."""
    page.goto(path)
    subject = page.locator(selector).first
    expect(subject).to_contain_text(words)
    return subject


def showing_admin(page: Page, path: str, words: str) -> Locator:
    return showing(page, f"/admin/{path}", words, selector="body")


def _give_shell_the_command(lab: Lab) -> None:
    places = f"COMMANDER_HOME=${{COMMANDER_HOME:-{lab.root}/commander}} COMMANDER_CLAUDE_BIN={lab.claude}"
    lab.write("home/bin/commander", f'#!/bin/sh\n{places} exec {shlex.join(demo.PROGRAM)} "$@"\n', mode=0o755)
    lab.write("home/.bash_profile", f"PS1='{SHELL_PROMPT}'\nPATH=$HOME/bin:$PATH\n")


@contextlib.contextmanager
def open_stage(playwright: Playwright) -> Iterator[Stage]:
    expect.set_options(timeout=PATIENCE_S * 1000)
    with contextlib.ExitStack() as cleanup:
        lab = cleanup.enter_context(contextlib.closing(Lab(ScriptedModel(demo.ANSWER))))
        demo.furnish(lab)
        _give_shell_the_command(lab)
        running = cleanup.enter_context(demo.running(lab))
        demo.populate(running)
        chromium = (CHECKOUT / ".tools/chromium-path").read_text()
        browser = cleanup.enter_context(playwright.chromium.launch(executable_path=chromium, args=FLAGS))
        stage = Stage(lab, running, browser, cleanup)
        stage.log_in()
        yield stage
