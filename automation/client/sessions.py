"""`commander sessions`."""

from argparse import Namespace

from automation.client import printing, text
from automation.client.exits import Exit, Failure
from automation.client.printing import Row
from automation.client.server import Refused, Server

HEADINGS = ("ID", "STATE", "PERSONA", "PROJECT", "TITLE")
MAX_TITLE = 200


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
    if options.verb == "show":
        _show(server, find(server, options.name), options)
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
            text.tell(_stop(server, row, options) if options.verb == "stop" else _send(server, row, prompt))
        except Refused as refusal:  # the others still get theirs
            text.tell(f"commander sessions: session {row['id']}: {refusal}")
            code = refusal.exit_code
    return code


def _stop(server: Server, row: Row, options: Namespace) -> str:
    has_children = row["has_children"] and not options.all
    below = server.results("/sessions", under=row["id"], status="running") if has_children else []
    server.post(f"/sessions/{row['id']}/stop", {"children": options.children or options.all})
    said = f"Stopped session {row['id']}." if row["status"] == "running" else f"{row['id']} was not running."
    if not below:
        return said
    ids = ", ".join(str(child["id"]) for child in below)
    if options.children:
        return f"{said} Stopped its children: {ids}."
    return f"{said} Its children go on: {ids}. `commander sessions stop {row['id']} --children` stops them."


def _send(server: Server, row: Row, prompt: str) -> str:
    server.post(f"/sessions/{row['id']}/prompts", {"text": prompt})
    later = "" if row["status"] == "running" else ", which gets it when it is next launched"
    return f"Queued for session {row['id']}{later}."


def _state(row: Row) -> str:
    state: str = row["activity"] or row["status"]
    return f"{state}: {row['waiting_for']}" if row["waiting_for"] else state


def _show(server: Server, row: Row, options: Namespace) -> None:
    """A person who is shown the answer has read it. A script that takes the JSON marks nothing."""
    cards = server.results("/approvals", session=row["id"])
    turn = printing.last_turn(server, row)
    if options.json:
        text.print_json(server.get(f"/sessions/{row['id']}") | {"last_turn": turn, "cards": cards})
        return
    print(f"Session {printing.name(row)}")
    facts = {
        "State": _state(row) + (", unread" if row["unread"] else ""),
        "Persona": row["persona_id"],
        "Model": row["model"],
        "Owner": row["owner"],
        "Parent": row["parent_id"],
        "Folder": row["cwd"],
        "Queued": row["queued_prompts"],
        "Paused": row["queue_paused"],
        "Ended": row["exit_message"],
        "Link": server.link(row["id"]),
    }
    for label, value in facts.items():
        if value:
            print(f"  {label:9}{text.one_line(str(value))}")
    for card in cards:
        print()
        printing.card(card, None)
    if turn:
        print(f"\nLast turn: {text.one_line(turn['prompt'])[:MAX_TITLE]}")
        printing.turn(turn, session_id=row["id"])
        if not options.keep_unread:
            server.post(f"/sessions/{row['id']}/read", {"turn_id": turn["id"]})


def _print_table(rows: list[Row]) -> None:
    lines: list[tuple[str, ...]] = [HEADINGS]
    for row in rows:
        cells = (row["id"], _state(row), row["persona_id"] or "-", row["project_name"], row["title"])
        lines.append(tuple(text.one_line(str(cell)) for cell in cells))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
