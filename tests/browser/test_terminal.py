import base64

import pytest
from playwright.sync_api import expect

from tests.support.waiting import wait_for

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def test_ctrl_c_copies_a_selection_and_otherwise_interrupts(at_shell):
    at_shell.run("echo chosen$((6 * 7)); sleep 300")
    at_shell.page.mouse.dblclick(*at_shell.start_of("chosen42"))
    at_shell.keyboard.press("Control+c")
    assert at_shell.clipboard() == "chosen42"
    expect(at_shell.screen).not_to_contain_text("^C")

    at_shell.keyboard.press("Control+c")
    at_shell.shows("^C")


def test_a_paste_arrives_whole_and_runs_only_after_enter(at_shell, server):
    at_shell.set_clipboard("echo 日本語🙂 > pasted\necho pasted-$((1 + 1))")
    at_shell.keyboard.press("Control+v")
    at_shell.shows("echo pasted-")
    assert not (server.lab.project / "pasted").exists()

    at_shell.keyboard.press("Enter")
    at_shell.shows("pasted-2")
    assert (server.lab.project / "pasted").read_text() == "日本語🙂\n"


def test_plain_and_labelled_links_open_in_a_new_tab(at_shell, server):
    address = f"{server.url}/healthz"
    at_shell.run(rf"clear; echo {address}; printf '\e]8;;{address}?labelled\e\\labelled-link\e]8;;\e\\\n'")
    for text, expected in [(address, address), ("labelled-link", f"{address}?labelled")]:
        point = at_shell.start_of(text)
        at_shell.page.mouse.move(*point)
        expect(at_shell.page.locator(".xterm-cursor-pointer")).to_be_visible()
        with at_shell.page.context.expect_page() as opened:
            at_shell.page.mouse.click(*point)
        expect(opened.value).to_have_url(expected)
        assert opened.value.evaluate("window.opener") is None
        opened.value.close()


def test_a_program_may_write_the_clipboard_and_gets_no_answers_from_the_browser(at_shell):
    sent = []
    at_shell.page.on("websocket", lambda opened: opened.on("framesent", lambda frame: sent.append(frame)))
    at_shell.page.reload()
    at_shell.wait_for_keyboard()

    copy = rf"\e]52;c;{base64.b64encode('copié'.encode()).decode()}\a"
    queries = r"\e]52;c;?\a\e[c\e[>c\e[>q\e[6n\e[?6n\e[?2026$p\eP$qm\e\\\e]11;?\a\e]4;1;?\a"
    at_shell.run(f"printf '{copy}{queries}'; echo asked-$((1 + 1)); sleep 300")
    at_shell.shows("asked-2")
    wait_for(lambda: at_shell.clipboard() == "copié", "the clipboard")

    at_shell.keyboard.type("@")
    wait_for(lambda: at_shell.clipboard() and any('"@"' in frame for frame in sent), "the last key")
    assert [frame for frame in sent if r"\u001b" in frame] == []


@pytest.mark.smoke
def test_the_terminal_comes_back_after_the_server_is_killed(at_shell, server, shell):
    at_shell.run("kept=$((6 * 7)); echo before-$kept")
    at_shell.shows("before-42")

    server.kill()
    try:
        expect(at_shell.status_bar).to_contain_text("Reconnecting")
        at_shell.run("kept=typed-blind")
    finally:
        server.start()

    at_shell.wait_for_keyboard()
    at_shell.run("echo after-$kept")
    at_shell.shows("after-42")
    assert at_shell.screen.inner_text().count("before-42") == 1

    server.api.ok("PATCH", shell.path, {"title": "Still pushed"})
    expect(at_shell.session_list).to_contain_text("Still pushed")


def test_a_viewer_on_a_phone_watches_and_scrolls_but_neither_types_nor_resizes(at_shell, window_as, shell):
    size = at_shell.status_bar.get_by_title("Columns × rows").inner_text()
    viewer = window_as("viewer", **PHONE)
    viewer.visit(shell.path)
    viewer.shows("ready-2")
    expect(viewer.status_bar).to_contain_text("Watching")
    expect(viewer.button("Stop")).to_have_count(0)

    viewer.page.locator(".terminal-host").tap()
    viewer.run("echo intruder")
    at_shell.run("seq -f line-%g 100; stty size")
    viewer.shows(" ".join(reversed(size.split("×"))))
    assert "intruder" not in shell.screen()

    expect(viewer.screen).not_to_contain_text("ready-2")
    touch = viewer.page.context.new_cdp_session(viewer.page)
    for _ in range(3):
        for kind, heights in [("Start", [200]), ("Move", [300]), ("Move", [700]), ("End", [])]:
            points = [{"x": 100, "y": height} for height in heights]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    viewer.shows("ready-2")


def test_the_last_window_to_type_sets_the_size(at_shell, window_as, shell):
    size = at_shell.status_bar.get_by_title("Columns × rows")
    wide = size.inner_text()
    narrow = window_as("operator", viewport={"width": 900, "height": 600})
    narrow.open_terminal(shell.id)
    expect(narrow.button("Fit to this window")).to_be_visible()
    expect(size).to_have_text(wide)

    narrow.keyboard.type("x")
    expect(size).not_to_have_text(wide)
    at_shell.button("Fit to this window").click()
    expect(size).to_have_text(wide)


def test_a_stopped_session_keeps_its_screen_and_restarts_in_place(at_shell):
    at_shell.button("Stop").click()
    expect(at_shell.header).to_contain_text("Stopped")
    at_shell.page.reload()
    at_shell.shows("ready-2")

    at_shell.button("Restart").click()
    at_shell.wait_for_keyboard()
    at_shell.run("echo again-$((1 + 1))")
    at_shell.shows("again-2")
