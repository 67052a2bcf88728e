"""Cards and turns, as a terminal shows them. An agent's lines are quoted, so none can pass for a heading."""

from typing import Any

from automation.client import text
from automation.client.server import Refused, Server

Row = dict[str, Any]

ENDINGS = {"done": "Finished", "failed": "Failed", "interrupted": "Interrupted"}
DETAILS = ("text", "command", "path", "patch", "inputs", "plan", "screen")


def name(session: Row) -> str:
    return text.one_line(f"{session['id']}: {session['title']} ({session['project_name']})")


def last_turn(server: Server, session: Row) -> Row | None:
    """The session's last turn, whole, with the `diff`'s size. That is None outside git, and for a viewer."""
    turns = server.get(f"/sessions/{session['id']}/turns", limit=1)["results"]
    if not turns:
        return None
    try:
        size = server.get(f"/sessions/{session['id']}/diff/size")
    except Refused:
        size = None
    return {**turns[0], "diff": size}


def card(shown: Row, session: Row | None) -> None:
    """A command is never cut, since its end matters as much as its start."""
    details = shown["details"]
    print(text.one_line(f"Card {shown['id']}: {shown['title']}"))
    if session:
        asker = f", by its sub-agent {details['agent']}" if details["agent"] else ""
        print(f"  From session {name(session)}{text.one_line(asker)}")
    parts = [details[part] for part in DETAILS if details[part]]
    for question in details["questions"]:
        choices = [f"- {option['label']}: {option['description']}" for option in question["options"]]
        parts.append("\n".join([question["question"], *choices]))
    _quote("\n".join(parts or [shown["summary"]]))
    if details["grants"]:
        print(f"  allow_session also covers: {text.one_line('; '.join(details['grants']))}")
    if details["rule"]:
        print(f"  allow_project makes the rule: {text.one_line(details['rule'])}")
    if details["why_no_rule"]:
        print(f"  {text.one_line(details['why_no_rule'])}")
    decisions = [action["id"] for action in shown["actions"] if not action["link"]]
    print(f"  Decisions: {text.one_line(', '.join(decisions)) or 'none; use the console'}")


def turn(shown: Row, *, session_id: int, max_lines: int | None = None) -> None:
    facts = [ENDINGS[shown["outcome"]]]
    if size := shown["diff"]:
        files = f"{size['files']} file{'' if size['files'] == 1 else 's'}"
        facts.append(f"{files} +{size['additions']} -{size['deletions']}" if size["files"] else "no changes")
    facts.append("no price" if shown["cost_usd"] is None else f"${shown['cost_usd']:.2f}")
    print(f"  {', '.join(facts)}")
    lines = "\n".join(filter(None, [shown["error"], shown["answer"]])).split("\n")
    _quote("\n".join(lines[:max_lines]))
    if max_lines and len(lines) > max_lines:
        print(f"  `commander sessions show {session_id}` has the rest.")


def _quote(words: str) -> None:
    for line in text.inert(words).splitlines():
        print(f"  | {line}".rstrip())
