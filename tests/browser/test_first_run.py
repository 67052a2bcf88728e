import socket

import pytest
from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER, text
from tests.browser.window import PASSWORD


def create_admin(window, password=PASSWORD):
    window.field("Username").fill("admin")
    window.field("Password").fill(password)
    window.field("Password confirmation").fill(password)
    window.button("Create admin").click()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.smoke
@pytest.mark.no_forks
def test_a_newcomer_gets_from_the_printed_link_to_the_agents_answer(lab, make_commander, open_window):
    exports = [f"export {name}={value}\n" for name, value in lab.account_env.items()]
    lab.write("home/.bash_profile", "".join(exports))
    lab.model.scripts["lines"] = [[text("GOT-BOTH-LINES")]]
    commander = make_commander(fresh=True).start()
    window = open_window(commander.url)

    window.page.goto(commander.setup_link())
    create_admin(window, "short")
    expect(window.page.get_by_role("alert")).to_contain_text("too short")
    create_admin(window)

    window.button("Copy to account").click()
    expect(window.button("Copy to account")).to_be_hidden()
    assert "ANTHROPIC_BASE_URL" in commander.api.results("/accounts")[0]["env_names"]

    window.page.get_by_role("button", name=str(lab.project)).click()
    window.page.get_by_role("button", name="Developer").click()
    preview = window.page.get_by_role("figure", name="Command preview")
    expect(window.field("Task")).to_be_focused()
    window.keyboard.type("Say hello.")
    window.dialog.get_by_text("Command", exact=True).click()
    expect(preview).to_contain_text("claude-fable-5")
    expect(preview).to_be_in_viewport(ratio=1)
    window.button("Launch Developer").click()

    window.shows(ANSWER)
    for fact in ("Say hello.", "Developer", "Idle", commander.api.results("/accounts")[0]["name"]):
        expect(window.header).to_contain_text(fact)
    expect(window.header.get_by_title("Acting model")).to_contain_text("claude-fable-5")
    [first_message] = lab.model.turns()[0].prompts
    boot_prompt = commander.api.ok("GET", "/personas/developer")["current_prompt"]
    assert boot_prompt.splitlines()[0] in first_message
    assert "Say hello." in first_message

    window.keyboard.type("RUN:lines")
    window.keyboard.press("Shift+Enter")
    window.keyboard.type("second line")
    window.shows("second line")
    window.keyboard.press("Enter")
    window.shows("GOT-BOTH-LINES")
    assert lab.model.turns()[-1].prompts[1:] == ["RUN:lines\nsecond line"]

    window.page.goto(commander.setup_link())
    expect(window.page.get_by_role("main")).to_contain_text("already been created")


def test_everything_stays_under_a_sub_path(make_commander, open_window):
    port = free_port()
    url = f"http://127.0.0.1:{port}/sub"
    commander = make_commander(env={"COMMANDER_PUBLIC_URL": url})
    commander.port = port
    shell = commander.start().launch(mode="shell")
    window = open_window(url)
    addresses = []
    window.page.on("request", lambda request: addresses.append(request.url))
    window.page.on("websocket", lambda opened: addresses.append(opened.url.replace("ws", "http", 1)))

    window.page.goto(commander.setup_link())
    create_admin(window)
    window.button("Log out").click()
    window.page.wait_for_url(f"{url}/login*")

    window.visit(f"/sessions/{shell.id}")
    window.log_in("admin")
    window.wait_for_keyboard()
    window.run("echo deep-$((6 * 7))")
    window.shows("deep-42")

    window.button("More").click()
    window.link("Admin").click()
    window.page.wait_for_url(f"{url}/admin/")
    window.visit("/api/docs")
    expect(window.page.get_by_text("/api/accounts", exact=True).first).to_be_visible()
    window.visit("/setup")
    window.link("Go to the console").click()
    window.page.wait_for_url(f"{url}/")

    assert [address for address in addresses if not address.startswith((f"{url}/", "data:"))] == []
