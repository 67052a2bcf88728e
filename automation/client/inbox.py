"""`commander inbox`."""

from argparse import Namespace

from automation.client import printing, text
from automation.client.exits import Exit
from automation.client.printing import Row
from automation.client.server import Server

PREVIEW_LINES = 12


def perform(options: Namespace) -> Exit:
    server = Server()
    whose = {"mine": True} if options.mine else {}
    cards = server.results("/approvals", notices=True, **whose)
    sessions = {row["id"]: row for row in server.results("/sessions", recent=0, **whose)}
    asking = {card["session_id"] for card in cards}
    unread = [row for row in server.results("/sessions", unread=True, **whose) if row["id"] not in asking]
    finished = [(row, turn) for row in unread if (turn := printing.last_turn(server, row))]
    finished.sort(key=lambda pair: pair[1]["id"])

    if options.json:
        turns = [turn | {"session_id": row["id"], "title": row["title"]} for row, turn in finished]
        text.print_json({"cards": cards, "finished": turns})
    else:
        _print(cards, sessions, finished)
    if options.mark_read:
        for row, turn in finished:
            server.post(f"/sessions/{row['id']}/read", {"turn_id": turn["id"]})
    return Exit.DONE


def _print(cards: list[Row], sessions: dict[int, Row], finished: list[tuple[Row, Row]]) -> None:
    print(f"{len(cards) or 'Nothing'} to answer.")
    for card in cards:
        print()
        printing.card(card, sessions.get(card["session_id"]))
    if finished:
        print(f"\n{len(finished)} finished.")
    for row, turn in finished:
        print(f"\nSession {printing.name(row)}")
        printing.turn(turn, session_id=row["id"], max_lines=PREVIEW_LINES)
