"""`commander run`."""

import contextlib
import math
import os
import time
from argparse import Namespace
from typing import Any

from automation.client import text
from automation.client.exits import Exit, Failure
from automation.client.server import Refused, Server

POLL_S = 0.25
STOPPING_S = 60.0  # what the server gets, past its deadline, to put an unattended run away
ARTIFACT_FIELDS = ("id", "kind", "name", "local_path", "published_url")
LAUNCH_FIELDS = (
    *("base", "branch", "pull_request", "confirm"),
    *("permission_mode", "sandbox", "sandbox_auto_allow", "allowed_tools"),
)
EXITS = {
    "done": Exit.DONE,
    "timed_out": Exit.TIMED_OUT,
    "over_budget": Exit.OVER_BUDGET,
    "waiting": Exit.WAITING,
    "denied": Exit.DENIED,
}
BLANK_REPORT: dict[str, Any] = {
    "state": "",
    "answer": "",
    "detail": "",
    "run_id": None,
    "session_id": None,
    "url": None,
    "cwd": None,
    "claude_session_id": None,
    "cost_usd": 0.0,
    "changed_files": None,
    "artifacts": [],
    "denied": [],
}

Run = dict[str, Any]


def perform(options: Namespace) -> Exit:
    task = text.given(options.task, "task")
    server = Server()
    deadline = time.monotonic() + (math.inf if options.timeout is None else options.timeout)
    run = _launch(server, options, task)
    session_id, link = run["session_id"], server.link(run["session_id"])
    for warning in server.get(f"/sessions/{session_id}")["warnings"]:
        text.tell(f"commander run: {warning}")
    if not (options.wait or options.unattended or options.timeout is not None):
        if options.json:
            text.print_json(_report(server, run))
        else:
            text.tell(f"Launched {link}")
            print(session_id)
        return Exit.DONE
    try:
        run = _outcome(server, run, deadline)
    except KeyboardInterrupt:
        text.tell(f"commander run: No longer waiting. The session goes on at {link}")
        raise
    if options.json:
        text.print_json(_report(server, run))
    elif run["state"] in ("done", "denied"):
        print(text.inert(run["answer"]))
    for denial in run["denied"]:
        text.tell(f"commander run: Denied {denial['tool']}: {denial['summary']}")
    if run["state"] != "done":
        where = "See" if run["finished_at"] else "The session is still open at"
        text.tell(f"commander run: {run['detail']} {where} {link}")
    return EXITS.get(run["state"], Exit.FAILED)


def _launch(server: Server, options: Namespace, task: str) -> Run:
    try:
        return dict(server.post("/runs", _request(server, options, task), key=options.idempotency_key or ""))
    except Refused as refusal:
        if options.json and refusal.exit_code == Exit.FAILED:
            text.print_json(BLANK_REPORT | {"state": "failed", "detail": str(refusal)})
        raise


def _request(server: Server, options: Namespace, task: str) -> dict[str, Any]:
    path = options.project
    body = {
        "persona_id": options.persona,
        "project_path": path if path.startswith("~") else os.path.abspath(path),
        "task": task,
        "worktree": options.worktree,
        "unattended": options.unattended,
    }
    body |= {name: value for name in LAUNCH_FIELDS if (value := getattr(options, name)) is not None}
    body |= {name: True for name in ("wait_in_inbox", "tolerate_denials") if getattr(options, name)}
    if options.budget is not None:
        body["budget_usd"] = options.budget
    if options.unattended and options.timeout is not None:
        body["timeout_s"] = math.ceil(options.timeout)
    if options.account is not None:
        body["account_id"] = _id_of(server, "account", options.account)
    if options.pool is not None:
        body["pool_id"] = _id_of(server, "pool", options.pool)
    return body


def _id_of(server: Server, kind: str, name: str) -> int:
    rows = server.results(f"/{kind}s")
    for field, fold in (("name", str), ("name", str.casefold), ("id", str)):
        for row in rows:
            if fold(str(row[field])) == fold(name):
                return int(row["id"])
    known = ", ".join(row["name"] for row in rows) or "none"
    raise Failure(f"There is no {kind} {name!r}. The known ones are: {known}.", Exit.MISUSED)


def _outcome(server: Server, run: Run, deadline: float) -> Run:
    """With a deadline, a person has until then to answer. An unattended run is ended by the server."""
    server.give_up_at = deadline + (STOPPING_S if run["unattended"] else 0)
    told = ""
    while True:
        run = dict(server.get(f"/runs/{run['id']}"))
        is_late = time.monotonic() >= server.give_up_at
        is_stuck = run["state"] == "over_budget" or (run["state"] == "waiting" and deadline == math.inf)
        if run["finished_at"] or (is_stuck and not run["unattended"]):
            return run
        if is_late:
            late = {"state": "timed_out", "detail": "It has not finished in time."}
            return run if run["state"] == "waiting" else run | late
        can_be_answered = run.get("wait_in_inbox") or not run["unattended"]
        if run["state"] in ("waiting", "over_budget") and can_be_answered and run["detail"] != told:
            told = run["detail"]
            text.tell(f"commander run: {told} Answer at {server.link(run['session_id'])}")
        time.sleep(POLL_S)


def _report(server: Server, run: Run) -> dict[str, Any]:
    path = f"/sessions/{run['session_id']}"
    report = BLANK_REPORT | {"run_id": run["id"], "url": server.link(run["session_id"])}
    report |= {name: run[name] for name in ("state", "answer", "detail", "session_id", "cost_usd", "denied")}
    with contextlib.suppress(Refused):  # the session may have been deleted
        session = server.get(path)
        report |= {name: session[name] for name in ("cwd", "claude_session_id")}
        report["changed_files"] = _changed_files(server, path)
        if run["state"] != "running":
            report["artifacts"] = _artifacts(server, run["session_id"])
        if not run["finished_at"]:
            budget = server.get(f"{path}/budget")
            report["cost_usd"] = None if budget["unpriced_models"] else budget["spent_usd"]
    return report


def _artifacts(server: Server, session_id: int) -> list[dict[str, Any]]:
    server.post("/artifacts/sync", {"session": session_id})  # the indexer may not have read the last turn
    found = server.results("/artifacts", session=session_id, include_images=True)
    return [{name: artifact[name] for name in ARTIFACT_FIELDS} for artifact in found]


def _changed_files(server: Server, path: str) -> list[str] | None:
    """None where git cannot tell."""
    try:
        return [file["path"] for file in server.get(f"{path}/diff")["results"]]
    except Refused as refusal:
        return [] if refusal.code == "NO_WORKTREE" else None  # only an unchanged one is removed
