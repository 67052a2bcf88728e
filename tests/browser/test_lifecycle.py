import pexpect
import psutil
from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER, tool
from tests.browser.accessibility import serious_findings
from tests.browser.test_inbox import PHONE
from tests.inbox.desk import COLOUR, Desk
from tests.support.conversation_files import Chat


def choose(window, menu, item):
    window.button(menu).click()
    window.page.get_by_role("menuitem", name=item).click()


def test_a_conversation_is_resumed_from_history_then_queued_for_and_restored(server, window_as):
    chat = Chat(server.lab.config_dir, server.lab.project)
    chat.user("Mend the checkout", uuid="u1", parentUuid=None).record(
        "assistant",
        uuid="a1",
        parentUuid="u1",
        message={"role": "assistant", "content": [{"type": "text", "text": "It is mended"}]},
    )
    window = window_as("operator")
    window.visit(f"/history/{chat.sid}")
    window.button("Resume").click()
    window.shows("It is mended")
    (row,) = server.api.results("/sessions")

    psutil.Process(row["pid"]).parent().kill()
    expect(window.button("Restore all")).to_be_visible()
    expect(window.header).to_contain_text("Failed")
    window.button("Queue").click()
    queue = window.page.get_by_role("complementary", name="Prompt queue")
    entries = queue.get_by_role("listitem")
    for count, words in enumerate(["<b>first</b>", "second", "third"], start=1):
        window.field("Prompt").fill(words)
        window.keyboard.press("Control+Enter")
        expect(entries).to_have_count(count)
        expect(window.field("Prompt")).to_have_value("")
    entries.nth(2).get_by_role("button", name="Remove").click()
    expect(entries).to_have_count(2)
    entries.nth(1).get_by_role("button", name="Edit").click()
    window.field("Prompt").fill("second, edited")
    window.button("Save").click()
    expect(window.button("Add to queue")).to_be_visible()
    entries.nth(1).get_by_role("button", name="Earlier").click()
    expect(entries).to_have_text(["second, edited", "<b>first</b>"])
    window.button("Close the queue").click()

    window.button("Restore all").click()
    window.page.get_by_role("tab", name="Conversation").click()
    conversation = window.page.get_by_role("tabpanel", name="Conversation")
    expect(conversation.get_by_text(ANSWER)).to_have_count(2)
    assert server.lab.model.turns()[-1].prompts == ["Mend the checkout", "second, edited", "<b>first</b>"]
    window.keyboard.press("ArrowLeft")
    expect(conversation).to_have_count(0)


def test_a_session_is_pinned_closed_dismissed_and_brought_back(server, window_as, shell):
    server.create(title="Newer")
    window = window_as("operator")
    window.visit(f"/sessions/{shell.id}")
    choose(window, "More actions", "Pin")
    expect(window.session_list.get_by_role("img", name="Pinned")).to_be_visible()
    assert serious_findings(window.page) == []

    window.button("Close and archive").click()
    window.button("Archive").click()
    expect(window.session_list.get_by_role("link")).to_have_count(1)
    assert shell.row()["status"] == "running"
    window.button("More").click()
    window.link("Archived").click()
    window.button("Dismiss").click()
    window.button("Show dismissed").click()
    window.button("Unarchive").click()
    expect(window.session_list.get_by_role("link")).to_have_count(2)


def test_a_killed_agent_starts_afresh_and_is_answered_from_the_conversation_tab(server, window_as):
    desk = Desk(server, server.launch(task="the old chat", permission_mode="plan"))
    before = desk.agent.settle()
    window = window_as("operator")
    window.visit(f"{desk.agent.path}?tab=conversation")
    psutil.Process(before["pid"]).kill()
    window.button("Leave stopped").click()
    expect(window.button("Leave stopped")).to_have_count(0)
    expect(window.header).to_contain_text("Failed")

    choose(window, "Other ways to go on", "Start afresh")
    after = desk.agent.wait_until(activity="idle")
    assert after["claude_session_id"] != before["claude_session_id"]
    assert "--permission-mode plan" in after["command"]

    window.page.wait_for_url(f"{server.url}{desk.agent.path}")  # a resume opens the terminal
    window.page.get_by_role("tab", name="Conversation").click()
    desk.play(tool("AskUserQuestion", questions=[COLOUR]))
    window.button("Review").click()
    window.page.get_by_role("radio", name="Blue").check()
    window.button("Send answer").click()
    desk.wait_until_told('=\\"Blue')


def test_an_outside_agent_is_followed_on_a_phone_and_a_resume_asks_first(server, window_as):
    lab = server.lab
    window_as("operator")  # logs in
    window = window_as("operator", **PHONE)
    arguments = ["--permission-mode", "manual"]
    with pexpect.spawn(str(lab.claude), arguments, cwd=str(lab.project), env=lab.cli_env) as stranger:
        stranger.expect("shortcuts", timeout=45)
        window.visit("/inbox")
        window.button("Menu").tap()
        window.dialog.get_by_role("region", name="Outside Commander").get_by_role("link").tap()
        expect(window.page.get_by_text("It has no messages yet")).to_be_visible()

        stranger.send("\x1b[200~said outside\x1b[201~\r")
        stranger.expect(ANSWER, timeout=45)
        window.button("Resume").tap()
        expect(window.dialog).to_contain_text("It is still open")
        assert window.page.locator(".conversation-page h1").bounding_box()["width"] > 250
        window.button("Fork").tap()
        expect(window.page.get_by_text("This fork remembers the conversation")).to_be_visible()
        window.page.get_by_role("tab", name="Terminal").tap()
        window.shows("said outside")
        stranger.kill(9)
