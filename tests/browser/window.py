"""One browser window on Commander, with the steps that many tests share."""

import re

from playwright.sync_api import expect

PASSWORD = "a long made-up password"
REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) => {
  reportError(new Error(`${event.violatedDirective} blocked ${event.blockedURI}`));
});
"""


class Window:
    def __init__(self, context, url):
        self.url = url
        self.page = context.new_page()
        self.page.add_init_script(REPORT_VIOLATIONS)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("response", self.note_failure)
        self.keyboard = self.page.keyboard
        self.screen = self.page.locator(".xterm-rows")
        self.header = self.page.locator(".session-header")
        self.status_bar = self.page.locator(".status-bar")
        self.dialog = self.page.get_by_role("dialog")
        self.session_list = self.page.get_by_role("navigation", name="Sessions")

    def note_failure(self, response):
        if response.status >= 500 or (response.status >= 400 and "/static/" in response.url):
            self.faults.append(f"{response.status} from {response.url}")

    def visit(self, path):
        self.page.goto(self.url + path)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(re.compile(f"^{label}$"))

    def log_in(self, username, password=PASSWORD):
        # The page that is being left may have a Username field of its own.
        self.button("Log in").wait_for()
        self.field("Username").fill(username)
        self.field("Password").fill(password)
        self.button("Log in").click()

    def open_terminal(self, session_id):
        self.visit(f"/sessions/{session_id}?tab=terminal")
        self.wait_for_keyboard()

    def forget_launch_choices(self):
        """They are kept on the server, which the next test shares."""
        api = self.page.context.request
        remembered = api.get(f"{self.url}/api/launch-choices")
        for row in remembered.json()["results"] if remembered.ok else []:
            token = api.get(f"{self.url}/login/status").json()["csrf_token"]
            path = f"/api/projects/{row['project_id']}/launch-choices"
            assert api.delete(self.url + path, headers={"X-CSRFToken": token}).ok

    def wait_for_keyboard(self):
        expect(self.page.get_by_role("region", name="Terminal")).to_have_attribute("data-live", "true")

    def run(self, command):
        self.keyboard.insert_text(command)
        self.keyboard.press("Enter")

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def start_of(self, text):
        """The point on the page where the terminal's last line that starts with `text` begins."""
        self.shows(text)
        row = self.screen.locator("> div").filter(has_text=re.compile(f"^{re.escape(text)}")).last
        expect(row).to_be_visible()
        box = row.bounding_box()
        return box["x"] + 12, box["y"] + box["height"] / 2

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def set_clipboard(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)

    def answer_dialog(self, choice):
        """Picks the second of the two choices in one of the CLI's dialogs."""
        self.keyboard.press("ArrowDown")
        expect(self.screen).to_contain_text(re.compile(rf"❯\s*(\d\.\s*)?{choice}"))
        self.keyboard.press("Enter")
