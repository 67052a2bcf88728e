"""The wall, and terminals side by side."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from claude_code.program.scripted_model import error, hold, text, tool
from tests.browser.accessibility import serious_findings
from tests.browser.test_inbox import PHONE, card_named
from tests.inbox.desk import COLOUR, Desk, bash
from tests.support.repositories import git, init
from tests.support.waiting import wait_for

# Of a select, beside its chosen label.
SPARE_WIDTH = """select => {
  const style = getComputedStyle(select);
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const room = select.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  return room - pen.measureText(select.selectedOptions[0].text).width;
}"""


def titled(server, title, *, path=None, persona_id=None, **options):
    agent = server.create(path, title=title, persona_id=persona_id)
    agent.launch(**options)
    return agent


def tile(window, title):
    return window.page.locator("[data-tile]").and_(window.page.get_by_label(title, exact=True))


def titles(window):
    return window.page.locator("[data-tile] > header h2")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def go_to(window, page_name):
    """By its link, since a phone that loads `/` starts on the inbox."""
    if window.page.viewport_size["width"] < 760:
        window.button("Menu").click()
    window.page.get_by_role("link", name=re.compile(f"^{page_name}")).last.click()
    expect(window.page.get_by_role("heading", level=1)).to_have_text(page_name)


class Six:
    """Six agents, which can be brought to need a person more than once."""

    def __init__(self, server):
        self.server = server
        self.checkers = [titled(server, f"Checker {number}") for number in (1, 2, 3)]
        self.done, self.failed, self.asking = (titled(server, name) for name in ("Done", "Failed", "Asking"))

    def need_someone(self, mark):
        scripts = self.server.lab.model.scripts
        self.log = self.server.lab.project / f"{mark}.log"
        self.log.unlink(missing_ok=True)
        scripts["check"] = [[bash(f"echo ran >> {self.log.name}")], [text(f"Checked for the {mark}.")]]
        scripts["done"] = [[text(f"The **{mark}** is <b>built</b>.")]]
        scripts["fail"] = [[error(404, "not_found_error")]]
        scripts["ask"] = [[tool("AskUserQuestion", questions=[COLOUR])], [text(f"Painted the {mark}.")]]
        for agent, script in [(self.done, "done"), (self.failed, "fail"), (self.asking, "ask")]:
            agent.send(f"RUN:{script}")
        for agent in self.checkers:
            agent.send("RUN:check")
        self.done.settle()
        wait_for(lambda: len(self.server.api.results("/approvals")) == 5, "five cards", 90)
        scripts["fail"] = [[text(f"Recovered on the {mark}.")]]

    def finish(self):
        wait_for(lambda: self.server.api.results("/approvals") == [], "the cards to go")
        wait_for(
            lambda: self.log.exists() and self.log.read_text() == "ran\n" * 3, "each command to run once"
        )
        for agent in [*self.checkers, self.done, self.failed, self.asking]:
            assert agent.settle()["last_turn"]["outcome"] == "done"


def answer_cards(*, request, question, failure):
    """Each is gone before the next is answered, since a card ignores a click while those above it move."""
    expect(request.get_by_role("list", name="Asked by").get_by_role("link")).to_have_count(3)
    press(request, "Allow all 3")
    expect(request.locator(".card-form")).to_have_count(0)
    question.get_by_role("radio", name="Blue").check()
    press(question, "Send answer")
    expect(question.locator(".card-form")).to_have_count(0)
    press(failure, "Try again")


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_six_agents_are_cleared_from_the_wall_and_from_the_inbox(server, window_as, device):
    window_as("operator").page.close()  # logs in
    six, window, other = Six(server), window_as("operator", **device), window_as("admin")
    page = window.page
    needy = page.locator("[data-tile][data-urgency]")
    window.visit("/inbox")
    go_to(window, "Overview")

    six.need_someone("wall")
    page.mouse.move(0, 0)
    expect(needy).to_have_count(6)
    expect(titles(window).last).to_have_text("Done")
    done = tile(window, "Done")
    expect(done).to_contain_text("The wall is <b>built</b>.")
    expect(done.locator("strong")).to_have_text("wall")
    expect(done).to_contain_text("$")
    expect(tile(window, "Failed")).to_contain_text("Turn failed")
    assert page.locator(".page").evaluate("page => page.scrollWidth <= page.clientWidth")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []
    answer_cards(
        request=tile(window, "Checker 2"), question=tile(window, "Asking"), failure=tile(window, "Failed")
    )
    done.get_by_role("textbox").fill("Thank you")
    press(done, "Send")
    expect(done).to_contain_text("SCRIPTED-ANSWER")
    six.finish()
    expect(tile(window, "Failed")).to_contain_text("Recovered on the wall.")
    for title in ("Checker 1", "Checker 2", "Checker 3", "Done", "Failed", "Asking"):
        press(tile(window, title), "Mark read")
        expect(tile(window, title)).to_contain_text("Idle")
    expect(needy).to_have_count(0)
    expect(page).to_have_title(re.compile("^Overview"))

    other.visit("/")
    expect(other.page.locator("[data-urgency=unread]")).to_have_count(6)
    go_to(window, "Inbox")
    expect(page.get_by_role("article")).to_have_count(0)

    six.need_someone("inbox")
    expect(page.get_by_role("article")).to_have_count(4)
    press(tile(other, "Done"), "Mark read")
    expect(tile(other, "Done")).to_contain_text("Idle")
    answer_cards(
        request=card_named(window, "Run a command"),
        question=card_named(window, "Answer a question"),
        failure=page.get_by_role("article").filter(has=window.button("Try again")),
    )
    six.finish()
    expect(page.get_by_role("main")).to_contain_text("The inbox is <b>built</b>.")
    for left in range(6, 0, -1):
        expect(window.button("Mark read")).to_have_count(left)
        window.button("Mark read").first.click()
    expect(page.get_by_role("article")).to_have_count(0)
    go_to(window, "Overview")
    expect(titles(window)).to_have_count(6)
    expect(needy).to_have_count(0)
    expect(other.page.locator("[data-urgency=unread]")).to_have_count(5)


def test_tiles_sort_themselves_around_the_pointer_and_a_half_typed_reply(server, window_as):
    asking = Desk(server, titled(server, "Asking"))
    titled(server, "Pointed at", mode="shell")
    titled(server, "Between", mode="shell")
    release = threading.Event()
    server.lab.model.scripts["slow"] = [[text("HALF-WAY\n"), hold(release), text("All done.")]]
    titled(server, "Typed in", task="RUN:slow")
    window = window_as("operator")
    window.visit("/")
    expect(tile(window, "Typed in").locator("pre")).to_contain_text("HALF-WAY")
    box = tile(window, "Typed in").get_by_role("textbox")
    box.press_sequentially("Half a th")
    tile(window, "Pointed at").hover()

    asking.play(bash("touch sorted"))
    expect(titles(window)).to_have_text(["Typed in", "Asking", "Pointed at", "Between"])
    release.set()
    expect(tile(window, "Typed in").locator(".markdown")).to_contain_text("All done.")
    window.keyboard.type("ought")
    expect(box).to_have_value("Half a thought")

    window.page.get_by_role("heading", level=1).click()
    expect(titles(window)).to_have_text(["Asking", "Typed in", "Between", "Pointed at"])
    expect(box).to_have_value("Half a thought")


def test_a_long_reply_and_its_button_stay_within_their_tile(server, window_as):
    titled(server, "Answered", task="Hello.").settle()
    window = window_as("operator", viewport={"width": 1920, "height": 1080})
    window.visit("/")
    own = tile(window, "Answered")
    expect(own.get_by_role("button", name="Mark read")).to_be_visible()

    own.get_by_role("textbox").fill("A line.\n" * 40)

    frame, button = own.bounding_box(), own.get_by_role("button", name="Send").bounding_box()
    assert button["y"] + button["height"] <= frame["y"] + frame["height"]


def test_only_tiles_in_view_get_screens_over_one_socket(server, window_as):
    shells = [titled(server, f"Shell {number}", mode="shell") for number in range(5)]
    window = window_as("viewer", viewport={"width": 800, "height": 600})
    window.page.goto("about:blank")
    sockets, watched, asked = [], [], []

    def note(socket):
        sockets.append(socket.url.partition("/ws")[2])
        if sockets[-1] == "/screens":
            socket.on("framesent", lambda frame: watched.append(set(json.loads(frame)["sessions"])))

    window.page.on("websocket", note)
    window.page.on("request", lambda request: asked.append(request.url))
    window.visit("/")
    for shell in (shells[0], shells[-1]):
        shell.terminal().type("echo '<b>'$((6 * 7))\r")
    expect(tile(window, "Shell 4")).to_contain_text("<b>42")
    assert set().union(*watched) == {shells[4].id, shells[3].id}

    tile(window, "Shell 0").scroll_into_view_if_needed()
    expect(tile(window, "Shell 0")).to_contain_text("<b>42")
    assert shells[4].id not in watched[-1]
    assert sorted(sockets) == ["/events", "/screens"]
    assert [url for url in asked if re.search(r"/api/sessions/\d", url)] == []

    asked.clear()
    server.api.ok("PATCH", shells[0].path, {"title": "Renamed"})
    expect(tile(window, "Renamed")).to_be_visible()
    assert asked == [], "the change is pushed"


def test_filters_are_remembered_and_an_answer_covers_no_hidden_agent(server, window_as):
    folder = init(server.lab.trusted_folder("filtered"), {"README": "x"})
    git(folder, "switch", "-qc", "feature/filters")
    server.lab.model.scripts["same"] = [[bash("touch same")]]
    agents = [
        titled(server, persona, path=folder, persona_id=persona, task="RUN:same", permission_mode="manual")
        for persona in ("tester", "developer")
    ]
    titled(server, "Elsewhere", mode="shell")
    window = window_as("operator")
    window.visit("/")
    expect(window.button("Allow all 2")).to_have_count(2)
    expect(tile(window, "tester")).to_contain_text("feature/filters")

    window.field("Filter by project").select_option(label="filtered")
    expect(window.field("Filter by owner")).to_have_count(0)  # all have the same one
    expect(titles(window)).to_have_count(2)
    window.field("Filter by persona").select_option(label="Tester")
    window.page.reload()
    expect(titles(window)).to_have_text(["tester"])
    expect(window.button("Show 2 hidden sessions (1 for you)")).to_be_visible()
    window.button("Allow").click()
    agents[0].settle()
    assert [card["session_id"] for card in server.api.results("/approvals")] == [agents[1].id]

    window.page.get_by_role("button", name="hidden sessions").click()
    expect(titles(window)).to_have_count(3)


def test_no_filter_cuts_its_label_short_on_a_phone(server, window_as):
    titled(server, "One", mode="shell")
    other = server.create(server.lab.trusted_folder("other"), persona_id="tester")
    colleague = server.client(server.new_token("colleague", "operator"))
    mine = colleague.ok("POST", f"/projects/{server.project()['id']}/sessions", {})
    colleague.ok("POST", f"/sessions/{mine['id']}/launch", {"mode": "shell"})
    other.launch()
    window = window_as("operator", **PHONE)
    window.visit("/inbox")
    go_to(window, "Overview")

    filters = window.page.locator(".wall-filters select")
    expect(filters).to_have_count(3)
    assert [one.evaluate(SPARE_WIDTH) >= 0 for one in filters.all()] == [True] * 3


def test_terminals_side_by_side_take_their_own_keys_and_are_remembered(server, window_as):
    shells = [titled(server, name, mode="shell") for name in ("One", "Two", "Three", "Four")]
    window = window_as("operator")
    panes = window.page.locator("section.split-pane")
    window.visit("/")
    press(tile(window, "One"), "Open side by side")
    for place, shell in enumerate(shells[1:], start=2):
        if place > 2:
            window.button("Add a pane").click()
        window.field(f"Session in pane {place}").select_option(str(shell.id))
    expect(window.button("Add a pane")).to_be_disabled()
    expect(window.page.locator("[data-live=true]")).to_have_count(4)
    for place in range(4):
        panes.nth(place).locator(".terminal-host").click()
        window.run(f"echo pane-$(({place} + 1))")
        expect(panes.nth(place)).to_contain_text(f"pane-{place + 1}")
    assert [shell.screen().count("pane-$") for shell in shells] == [1] * 4
    assert serious_findings(window.page) == []

    window.field("Session in pane 1").select_option(str(shells[3].id))
    press(panes.nth(1), "Close the pane")
    window.button("Columns").click()
    window.page.reload()
    expect(panes).to_contain_text(["pane-4", "pane-3", "pane-1"])
    assert len({pane.bounding_box()["y"] for pane in panes.all()}) == 1

    shells[2].stop()
    server.api.ok("DELETE", shells[2].path)
    expect(window.field("Session in pane 2")).to_have_value("0")
    expect(panes).to_have_count(2)
