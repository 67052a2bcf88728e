import socket

import pytest
from playwright.sync_api import expect

from tests.support.conversation_files import Chat
from tests.support.pictures import images_in, opened, picture
from tests.support.waiting import wait_for

LOADS = """
<link rel="stylesheet" href="{to}/a"/><link rel="prefetch" href="{to}/b"/><link rel="icon" href="{to}/c"/>
<link rel="preconnect" href="{to}"/>
<img src="{to}/d"/><video src="{to}/e"></video><iframe src="{to}/f"></iframe><object data="{to}/g"></object>
<style>@import "{to}/h"; p {{ background: url({to}/i) }}</style><script src="{to}/j"></script>
"""
SCRIPT = '<p id="state">inert</p><script>document.getElementById("state").textContent = "ran"</script>'
DROP = """async (bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "misnamed.png", { type: "image/png" }));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
COPY = """(bytes) => navigator.clipboard.write([
  new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) }),
])"""


@pytest.fixture
def tidy(server):
    """The server is shared, so its tagger is kept from the scripted model, and nothing is left behind."""
    server.api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
    yield
    for route in ("/prompts", "/screenshots"):
        for row in server.api.results(route):
            server.api.ok("DELETE", f"{route}/{row['id']}")


def test_a_page_or_drawing_runs_no_script_and_makes_no_request(server, window_as):
    project, chat = server.project(), Chat(server.lab.config_dir, server.lab.project)
    page = window_as("operator").page.context.new_page()  # one that does not report blocked loads as faults
    answered = []
    page.context.on("response", lambda response: answered.append(response.url))
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        other = f"http://127.0.0.1:{elsewhere.getsockname()[1]}"
        body = SCRIPT + LOADS.format(to=other) + LOADS.format(to=f"{server.url}/api/beacon")
        files = {
            "page.html": f'<meta http-equiv="refresh" content="0; url={other}">{body}',
            "drawing.svg": '<svg xmlns="http://www.w3.org/2000/svg"><foreignObject width="200" height="200">'
            f'<div xmlns="http://www.w3.org/1999/xhtml">{body}</div></foreignObject></svg>',
            "notes.md": f"# Findings\n![chart]({other}/k)\n{body}",
        }
        for name, content in files.items():
            noted = {"type": "create", "filePath": str(server.lab.write(f"project/{name}", content))}
            chat.call("Write", "Created", noted=noted, file_path=noted["filePath"])
        server.api.ok("POST", "/artifacts/sync")

        for name in ("page.html", "drawing.svg"):
            page.goto(f"{server.url}/artifacts?project={project['id']}")
            page.get_by_role("button", name=name).click()
            frame = page.get_by_role("dialog").locator("iframe")
            expect(frame).to_have_attribute("sandbox", "")
            expect(frame.content_frame.locator("#state")).to_have_text("inert")
            page.goto(server.url + frame.get_attribute("src"))
            expect(page.locator("#state")).to_have_text("inert")
        page.goto(f"{server.url}/artifacts")
        page.get_by_role("button", name="notes.md").click()
        expect(page.get_by_role("dialog").get_by_role("heading", name="Findings")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_text() == files["notes.md"]
        page.get_by_role("link", name="Go to the turn").click()
        expect(page.locator("li[aria-current]")).to_contain_text("notes.md")

        assert [url for url in answered if "beacon" in url] == []
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()
    server.api.ok("DELETE", f"/claude-sessions/{chat.sid}", params={"force": True})


def drag(window, start, end):
    """Between two points of the image, as shares of its size."""
    box, mouse = window.page.locator(".editor-canvas").bounding_box(), window.page.mouse
    for (across, down), press in ((start, mouse.down), (end, mouse.up)):
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
        press()


def marked_quarters(image):
    image, (width, height) = image.convert("RGB"), (image.width // 2, image.height // 2)
    corners = {
        "top left": (0, 0),
        "top right": (width, 0),
        "low left": (0, height),
        "low right": (width, height),
    }
    return {
        name
        for name, (left, top) in corners.items()
        if len(image.crop((left, top, left + width, top + height)).getcolors(1 << 24)) > 1
    }


def test_a_pasted_image_is_annotated_and_sent_and_a_prompt_is_inserted_unsent(server, window_as, tidy):
    agent, window = server.launch(), window_as("operator")
    page = window.page
    agent.wait_until(activity="idle")
    window.open_terminal(agent.id)
    page.evaluate(COPY, list(picture(size=(800, 500), colour="white")))
    window.keyboard.press("Control+v")

    def annotate(*steps):
        window.button("Annotate").click()
        expect(page.locator(".editor-canvas")).to_be_visible()
        for step in steps:
            step()
        window.button("Save").click()
        expect(page.locator(".editor-canvas")).to_have_count(0)
        (row,) = server.api.results("/screenshots")
        return marked_quarters(opened(server.api.get(f"/screenshots/{row['id']}/image").content))

    def draw(tool, start, end):
        return lambda: (window.button(tool).click(), drag(window, start, end))

    first = [draw("Arrow", (0.1, 0.1), (0.4, 0.4)), draw("Pen", (0.6, 0.1), (0.9, 0.3))]
    assert annotate(*first) == {"top left", "top right"}
    second = [draw("Box", (0.1, 0.6), (0.4, 0.9)), draw("Text", (0.6, 0.7), (0.6, 0.7))]
    second += [
        lambda: window.keyboard.type("Here"),
        lambda: expect(window.field("Words")).to_have_value("Here"),
    ]
    assert annotate(*second, first[0], window.button("Undo").click) == {"low left", "low right"}
    window.dialog.get_by_label("Message").fill("Mend this corner")
    window.keyboard.press("Enter")
    wait_for(agent.prompts, "the message")
    agent.settle()
    (received,) = images_in(server.lab.model.turns()[-1])
    assert {"low left", "low right"} <= marked_quarters(received)

    asked = len(server.lab.model.turns())
    body = "!first line\x1b[201~\rsecond\x9b201~ line\nthird line"
    saved = server.api.ok("POST", "/prompts", {"title": "Three lines", "body": body})
    window.keyboard.press("Control+Shift+k")
    window.keyboard.type("three li")
    page.get_by_role("option", name="Three lines").click()
    agent.wait_for_screen("third line")
    assert "❯\u00a0 !first line[201~\n  second201~ line\n  third line" in "\n".join(
        line.rstrip() for line in agent.screen().split("\n")
    )

    page.get_by_role("tab", name="Conversation").click()
    page.locator(".prompt").get_by_role("button", name="Save as a prompt").click()
    expect(window.field("Title")).to_have_value("Mend this corner")
    window.button("Save").click()
    window.button("Insert a prompt").click()
    window.dialog.get_by_role("button", name="Three lines").click()
    window.field("Text").fill(", edited")
    window.button("Copy").click()
    expect(window.button("Copied")).to_be_visible()
    assert window.clipboard() == ", edited"
    window.button("Insert").click()
    window.shows("third line, edited")
    expect(page.locator(".xterm textarea")).to_be_focused()
    wait_for(lambda: server.api.ok("GET", f"/prompts/{saved['id']}")["use_count"] == 3, "three uses")
    assert [row["body"][:7] for row in server.api.results("/prompts")] == [body[:7], "Mend th"]
    assert len(server.lab.model.turns()) == asked

    window.visit("/screenshots")
    expect(page.locator(".tile")).to_have_count(1)
    page.evaluate(DROP, list(picture("JPEG")))
    expect(page.locator(".tile")).to_have_count(2)
    with page.expect_file_chooser() as chooser:
        window.button("Upload").click()
    chooser.value.set_files({"name": "notes.png", "mimeType": "image/png", "buffer": b"text"})
    expect(page.locator(".toast")).to_contain_text("notes.png: This is no PNG")
