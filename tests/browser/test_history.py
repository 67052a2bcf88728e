import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.support.conversation_files import Chat, image
from tests.support.pictures import data_url, picture

REPLY = """## Plan
- **one** &amp; `two`

| a | b |
|---|---|
| 1 | 2 |

<img src=x onerror="throw 1"> [bad](javascript:throw(1)) [good](https://example.com/) ![far](https://example.com/a.png)
"""
HIGHLIGHT_IS_ON_TOP = """() => {
  const [range] = CSS.highlights.get("found") ?? [];
  const box = range?.getBoundingClientRect();
  return box && document.elementFromPoint(box.x + 2, box.y + 2) === range.startContainer.parentElement;
}"""


@pytest.fixture
def new_chat(server):
    made = []

    def make(*arguments, **options):
        made.append(Chat(server.lab.config_dir, *arguments, **options))
        return made[-1]

    yield make
    for chat in made:
        server.api.delete(f"/claude-sessions/{chat.sid}?force=1")


def test_a_conversation_is_listed_read_trashed_and_restored(window_as, new_chat):
    chat = new_chat("/srv/zoo").user([{"text": "Feed the <b>walrus</b>"}, image()]).assistant(REPLY)
    chat.call("Edit", "Edited", file_path="/srv/zoo/diet.py", old_string="fish = 1", new_string="fish = 2")
    chat.sub_agent("Count the fish").assistant("There are nine")
    new_chat("/srv/farm").user("Milk the cow")
    window = window_as("admin")
    page = window.page
    window.visit("/history")
    expect(page.get_by_text("Milk the cow")).to_be_visible()
    assert serious_findings(page) == []
    window.field("Project").select_option("/srv/zoo")
    expect(page.get_by_text("Milk the cow")).to_be_hidden()
    page.get_by_role("link", name="Feed the <b>walrus</b>").click()

    view = page.get_by_role("region", name="Conversation")
    expect(view.get_by_role("heading", name="Plan")).to_be_visible()
    expect(view.get_by_role("cell", name="2")).to_be_visible()
    expect(view).to_contain_text("one & two")
    expect(view).to_contain_text('<img src=x onerror="throw 1">')
    expect(view.locator(".markdown a")).to_have_text(["good", "far"])
    expect(view.locator("img")).to_have_js_property("naturalWidth", 1)
    view.get_by_role("button", name="Edit diet.py").click()
    expect(view.locator(".diff .added")).to_contain_text("fish = 2")
    assert serious_findings(page) == []
    window.button("Open sub-agent").click()
    expect(view).to_contain_text("There are nine")
    window.button("Main conversation").click()
    chat.assistant("Fed just now")
    expect(view).to_contain_text("Fed just now")
    with page.expect_download() as download:
        window.link("Export as Markdown").click()
    assert "## Plan" in download.value.path().read_text()

    window.button("Move to trash").click()
    window.dialog.get_by_role("button", name="Move to trash").click()
    window.button("Move to trash anyway").click()
    expect(page.get_by_text("This conversation is in the trash.")).to_be_visible()
    assert not chat.path.exists()
    window.button("Restore").click()
    expect(window.button("Move to trash")).to_be_visible()
    assert chat.path.exists()


def test_search_jumps_into_ten_thousand_messages_of_which_few_are_drawn(window_as, new_chat):
    chat = new_chat()
    for number in range(5000):
        chat.user(f"Question {number}").assistant(f"Answer **{number}**" + "\n\nmore" * (number % 5))
        if number == 3500:
            chat.call("Bash", "ok\n" * 500 + "failed in src/narwhal.py", command="make")
    window = window_as("operator")
    page = window.page
    window.visit("/")
    expect(window.link("History")).to_be_visible()
    window.keyboard.press("Control+Shift+F")
    page.get_by_role("searchbox").fill("src/narwhal.py")
    page.locator("mark", has_text="src/narwhal.py").click()

    view = page.get_by_role("region", name="Conversation")
    expect(view.locator("[aria-current]").get_by_text("failed in src/narwhal.py")).to_be_in_viewport()
    page.wait_for_function(HIGHLIGHT_IS_ON_TOP)
    expect(view.get_by_role("img", name="Loading")).to_be_hidden()
    assert view.locator("[data-index]").count() < 80
    window.button("Go to the end").click()
    expect(view.get_by_text("Answer 4999")).to_be_in_viewport()
    chat.assistant("The very last")
    expect(view.get_by_text("The very last")).to_be_in_viewport()

    window.keyboard.press("Control+Shift+F")
    expect(window.dialog).to_contain_text("Only the latest 500 messages")
    window.keyboard.insert_text("uestion 4800")
    window.dialog.get_by_role("link", name=re.compile("4800")).click()
    expect(view.locator("[aria-current]").get_by_text("Question 4800")).to_be_in_viewport()


def test_an_open_search_shows_what_is_said_later(window_as, new_chat):
    window = window_as("operator")
    window.visit("/search?q=pangolin")
    expect(window.page.get_by_text("No message has all of these words.")).to_be_visible()

    new_chat().user("Feed the pangolin")
    expect(window.page.get_by_role("list", name="Results")).to_contain_text("Feed the pangolin")


def test_a_terminals_shortcut_and_menu_find_in_its_conversation(window_as, server):
    agent = server.launch(task="Remember the okapi")
    agent.settle()
    window = window_as("operator")
    window.open_terminal(agent.id)

    window.keyboard.press("Control+Shift+F")
    window.dialog.get_by_role("searchbox").fill("OKAPI")
    expect(window.dialog.locator("mark").first).to_have_text("okapi")

    window.button("Close").click()
    window.page.get_by_role("region", name="Terminal").click(button="right")
    window.page.get_by_role("menuitem", name="Find in the conversation").click()
    expect(window.dialog).to_contain_text("Remember the okapi")


def test_back_from_a_sub_agent_is_the_same_place_and_a_rewind_is_marked(window_as, new_chat):
    chat = new_chat()
    for number in range(120):
        chat.user(f"Question {number}").assistant(f"Answer {number}")
        if number == 117:
            chat.sub_agent("Count the fish").assistant("There are nine")
    window = window_as("operator")
    page = window.page
    window.visit(f"/history/{chat.sid}")
    window.button("Go to the end").click()
    opener = window.button("Open sub-agent")
    for go_back in (window.button("Main conversation").click, page.go_back):
        opener.click()
        expect(page.get_by_text("There are nine")).to_be_visible()
        expect(page.get_by_text("Answer 117")).to_be_hidden()
        go_back()
        expect(opener).to_be_in_viewport()

    chat.user("Sell the fish", uuid="a", parentUuid="unknown").assistant("Sold")
    expect(page.get_by_text("Sold")).to_be_visible()
    chat.user("Keep the fish", uuid="b", parentUuid=None)
    expect(page.locator("[data-rewound]")).to_contain_text([re.compile("Rewound.*Sell the fish"), "Sold"])
    assert serious_findings(page) == []


def test_a_sent_screenshot_is_shown_and_found_and_a_purge_leaves_a_way_back(window_as, server):
    api = server.api
    agent = server.launch()
    shot = api.ok("POST", "/screenshots", {"data_url": data_url(picture(), "image/png"), "session": agent.id})
    api.ok(
        "POST", f"{agent.path}/screenshots", {"screenshot_ids": [shot["id"]], "text": "The okapi is askew"}
    )
    sid = agent.settle()["claude_session_id"]
    assert [row["id"] for row in api.results("/screenshots", q="askew")] == [shot["id"]]
    window = window_as("admin")
    page = window.page
    window.visit(f"/history/{sid}")
    prompt = page.locator(".prompt")
    expect(prompt.locator("img")).to_have_js_property("naturalWidth", shot["width"])
    expect(prompt.locator(".verbatim")).to_have_text("The okapi is askew")
    expect(window.session_list).to_contain_text("Scripted conversation")
    expect(page.get_by_role("heading", level=1)).to_have_text("Scripted conversation")

    agent.stop()
    api.ok("POST", f"/claude-sessions/{sid}/trash", {"force": True})
    window.button("Purge").click()
    for stays in ("Forks", "Project files", "Earlier backups", "before upgrades", "own prompt history"):
        expect(window.dialog).to_contain_text(stays)
    window.dialog.get_by_label("Delete its artifacts too").check()
    window.dialog.get_by_role("button", name="Purge").click()
    page.wait_for_url("**/history")

    for missing in (f"/history/{sid}", "/history/abc", "/sessions/abc", "/sessions/999999"):
        window.visit(missing)
        expect(page.get_by_role("heading", name="Not found")).to_be_visible()
        expect(page.get_by_role("link", name="Go to the")).to_be_visible()
        expect(window.session_list).to_contain_text("Claude Code")
    window.visit(f"/screenshots?screenshot={shot['id']}")
    expect(window.dialog).to_contain_text("Not found")
    window.button("Back to the screenshots").click()
    expect(window.dialog).to_be_hidden()
