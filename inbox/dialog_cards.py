"""The card of a dialog that only the terminal can answer."""

from claude_code.terminal import screen
from inbox import cards
from inbox.cards import Action
from inbox.request_cards import visible
from node.observing.data import STALLED_START
from sessions_app.models import Session
from sessions_app.monitoring import observations

KIND = "dialog"
TITLES = {
    "permission prompt": "Answer a permission prompt",
    "input needed": "Answer a question",
    "sandbox request": "Allow or refuse network access",
    "folder trust": "Trust the folder",
    "directory trust": "Trust the folder",
    "theme choice": "Choose a theme",
    "project MCP server": "Review the project's MCP server",
    "settings error": "Fix the settings",
    screen.LOGIN: "Log in",
    STALLED_START: "Look at a start that has stalled",
}


def show(session: Session, key: str, *, notify: bool) -> None:
    seen = observations.latest(session.launch_id)
    cards.show(
        kind=KIND,
        key=key,
        session=session,
        title=TITLES.get(session.waiting_for.partition(" (")[0], "Answer a dialog"),
        summary="Only the terminal can answer this.",
        details={"screen": visible(seen.dialog if seen else "")},
        actions=[Action("open", "Open the terminal", "primary", link=f"/sessions/{session.pk}")],
        notify=notify,
    )
