"""`commander sessions`."""

from argparse import Namespace
from typing import Any

from automation.client import text
from automation.client.exits import Exit, Failure
from automation.client.server import Refused, Server

HEADINGS = ("ID", "STATE", "PERSONA", "PROJECT", "TITLE")
MAX_TITLE = 200

Row = dict[str, Any]


def find(server: Server, name: str) -> Row:
    """By id, or else by title. A running session comes before others of its title."""
    if name.isascii() and name.isdecimal():
        try:
            row: Row = server.get(f"/sessions/{name}")
        except Refused as refusal:
            if refusal.code != "NOT_FOUND":
                raise
        else:
            return row
    is_searchable = name.strip() and name.isprintable()
    similar = server.results("/sessions", **({"q": name[:MAX_TITLE]} if is_searchable else {}))
    titled = [row for row in similar if row["title"].casefold() == name.casefold()]
    titled = [row for row in titled if row["status"] == "running"] or titled
    if not titled:
        raise Failure(f"There is no session {name!r}. `commander sessions list` shows them.", Exit.MISUSED)
    if len(titled) > 1:
        ids = ", ".join(str(row["id"]) for row in titled)
        raise Failure(f"Several sessions are titled {name!r}. Give one of the ids {ids}.", Exit.MISUSED)
    return titled[0]


def perform(options: Namespace) -> Exit:
    prompt = text.given(options.text, "prompt") if options.verb == "send" else ""
    server = Server()
    if options.verb == "list":
        rows = server.results("/sessions", **({} if options.all else {"status": "running"}))
        if options.json:
            text.print_json(rows)
        else:
            _print_table(rows)
        return Exit.DONE
    if options.all:
        rows = server.results("/sessions", status="running")
        rows = [row for row in rows if options.verb == "stop" or row["mode"] != "shell"]
    else:
        rows = [find(server, name) for name in options.names]
    if not rows:
        text.tell("No agent is running, so nothing was done.")
    code = Exit.DONE
    for row in rows:
        try:
            text.tell(_stop(server, row) if options.verb == "stop" else _send(server, row, prompt))
        except Refused as refusal:  # the others still get theirs
            text.tell(f"commander sessions: session {row['id']}: {refusal}")
            code = refusal.exit_code
    return code


def _stop(server: Server, row: Row) -> str:
    server.post(f"/sessions/{row['id']}/stop")
    return f"Stopped session {row['id']}." if row["status"] == "running" else f"{row['id']} was not running."


def _send(server: Server, row: Row, prompt: str) -> str:
    server.post(f"/sessions/{row['id']}/prompts", {"text": prompt})
    later = "" if row["status"] == "running" else ", which gets it when it is next launched"
    return f"Queued for session {row['id']}{later}."


def _print_table(rows: list[Row]) -> None:
    lines: list[tuple[str, ...]] = [HEADINGS]
    for row in rows:
        state = (row["activity"] or row["status"]) + (f": {row['waiting_for']}" if row["waiting_for"] else "")
        cells = (row["id"], state, row["persona_id"] or "-", row["project_name"], row["title"])
        lines.append(tuple(" ".join(text.inert(str(cell)).split()) for cell in cells))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
