"""`commander check`."""

import time
from argparse import Namespace
from pathlib import Path

from automation.client import sessions, text
from automation.client.exits import Exit, Failure
from automation.client.printing import Row
from automation.client.server import Server

POLL_S = 0.3
OVERLAP_CHARS = 2000


def perform(options: Namespace) -> Exit:
    server = Server()
    path = f"/worktrees/{_worktree(server, options.session)['id']}/check"
    server.post(path)
    check = _follow(server, path, prints=not options.json)
    has_passed = check["phase"] == "passed" and not check["is_out_of_date"]
    if options.json:
        text.print_json(check | {"passed": has_passed})
    else:
        text.tell(check["summary"])
        if check["is_out_of_date"]:
            text.tell("The result is not that of the present files. Run it again.")
        if check["edited_scripts"]:
            text.tell(f"Warning: this work edits its own check: {', '.join(check['edited_scripts'])}")
    if options.send and check["phase"] == "failed" and not check["is_sent"]:
        server.post(f"{path}/send")
        text.tell("The failure is queued for the agent.")
    return Exit.DONE if has_passed else Exit.FAILED


def _worktree(server: Server, name: str) -> Row:
    if name == ".":
        found = [row for row in server.results("/worktrees") if Path.cwd().is_relative_to(row["path"])]
        problem = "This folder is in none of Commander's worktrees. Name a session instead."
    else:
        session_id = sessions.find(server, name)["id"]
        found = [row for row in server.results("/worktrees") if session_id in row["session_ids"]]
        problem = f"Session {session_id} has no worktree, and a check runs only in one."
    if not found:
        raise Failure(problem, Exit.MISUSED)
    return found[0]


def _follow(server: Server, path: str, *, prints: bool) -> Row:
    """Prints the check's output as it comes, and gives the check once it has ended."""
    shown = ""
    while True:
        check: Row = server.get(path, compare="false")
        is_over = check["phase"] not in ("waiting", "running")
        # An unfinished line may still be redrawn.
        output = check["output"] if is_over else check["output"][: check["output"].rfind("\n") + 1]
        if prints and output:
            new = text.inert(_after(shown, output))
            print(new, end="\n" if new and not new.endswith("\n") else "", flush=True)
            shown = output
        if is_over:
            return check
        time.sleep(POLL_S)


def _after(shown: str, output: str) -> str:
    """What is new in `output`. Each is only the end of all that was printed, so their starts may differ."""
    if output.startswith(shown):
        return output[len(shown) :]
    return output.rpartition(shown[-OVERLAP_CHARS:])[2]
