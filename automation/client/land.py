"""`commander land`."""

import time
from argparse import Namespace

from automation.client import sessions, text
from automation.client.exits import Exit, Failure
from automation.client.printing import Row
from automation.client.server import Server

POLL_S = 0.5
STEPS = {"queued": "Waiting in the queue.", "checking": "Merging and checking.", "pushing": "Pushing."}


def perform(options: Namespace) -> Exit:
    server = Server()
    session = sessions.find(server, options.session)
    if not (worktree_id := session["worktree_id"]):
        raise Failure(f"Session {session['id']} has no worktree, so it has nothing to land.")
    if options.cancel or options.send_back:
        return _answer_last(server, worktree_id, options)
    route = f"/worktrees/{worktree_id}/land"
    body = {"message": options.message or "", "method": options.method}
    proposal = server.get(route)
    if proposal["edited_scripts"]:
        text.tell(f"Warning: this work edits its own check: {', '.join(proposal['edited_scripts'])}")
    if options.message is None and options.method != "rebase":
        body["message"] = proposal["message"] or session["title"]
    if options.commit is not None:
        body["commit"] = options.commit
    elif not proposal["uncommitted"]:  # naming a commit would land it without those
        body["commit"] = proposal["commit"]  # the one that the warning and the message are about
    entry = server.post(route, body)
    text.tell(f"Queued {entry['commit'][:7]} for {entry['base']}.")
    if not options.no_wait:
        entry = _follow(server, entry, options.timeout)
    if options.json:
        text.print_json(entry)
    return Exit.DONE if options.no_wait else _report(entry, session["id"], is_quiet=options.json)


def _answer_last(server: Server, worktree_id: int, options: Namespace) -> Exit:
    last = server.get("/landings", worktree_id=worktree_id, limit=1)["results"]
    if not last:
        raise Failure("This worktree has never been queued.")
    answer = server.post(f"/landings/{last[0]['id']}/{'cancel' if options.cancel else 'send-back'}")
    text.tell("Cancelled." if options.cancel else "Sent to the agent.")
    if options.json:
        text.print_json(answer)
    return Exit.DONE


def _follow(server: Server, entry: Row, timeout_s: float | None) -> Row:
    if timeout_s is not None:
        server.give_up_at = time.monotonic() + timeout_s
    told = set()
    while entry["state"] in STEPS and time.monotonic() < server.give_up_at:
        if (step := entry["detail"] or STEPS[entry["state"]]) not in told:
            text.tell(step)
            told.add(step)
        time.sleep(POLL_S)
        entry = server.get(f"/landings/{entry['id']}")
    return entry


def _report(entry: Row, session_id: int, *, is_quiet: bool) -> Exit:
    if entry["state"] in STEPS:
        raise Failure("It has not landed yet, and stays in the queue.", Exit.TIMED_OUT)
    if entry["state"] == "cancelled":
        raise Failure("Somebody cancelled it.")
    if entry["state"] == "blocked":
        quoted = [f"  | {line}" for line in [*entry["paths"], *entry["output"].splitlines()]]
        advice = [f"`commander land {session_id} --send-back` tells its agent."] * entry["can_go_back"]
        raise Failure("\n".join([f"It is blocked. {entry['detail']}", *quoted, *advice]))
    text.tell(f"Landed on {entry['base']}." if entry["commits"] else f"{entry['base']} has it already.")
    if not is_quiet:
        print(entry["result"])
    return Exit.DONE
