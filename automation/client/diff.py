"""`commander diff`."""

import sys
from argparse import Namespace
from typing import Any

from automation.client import sessions, text
from automation.client.exits import Exit
from automation.client.printing import Row
from automation.client.server import Server


def perform(options: Namespace) -> Exit:
    server = Server()
    path = f"/sessions/{sessions.find(server, options.session)['id']}"
    if options.commits:
        answer = server.get(f"{path}/commits")
    else:
        answer = server.get(f"{path}/diff", **_query(server, path, options))
    if options.json:
        text.print_json(answer)
        return Exit.DONE
    if options.commits:
        _print_commits(answer["results"])
    elif options.stat:
        _print_counts(answer["results"])
    else:
        _print_patches(answer["results"])
    if answer["omitted"]:
        text.tell(f"{answer['omitted']:,} more are not shown.")
    elif not answer["results"]:
        text.tell("There are no commits." if options.commits else "Nothing has changed.")
    return Exit.DONE


def _query(server: Server, path: str, options: Namespace) -> dict[str, Any]:
    """Which changes to ask for. A person who is shown the patches has looked, and a script has not."""
    if options.commit is not None:
        return {"commit": options.commit}
    if options.uncommitted:
        return {"uncommitted": True}
    if options.since_last_look or (sys.stdout.isatty() and not options.json and not options.stat):
        previous = server.post(f"{path}/diff/looks")["previous"]
        if options.since_last_look and previous:
            return {"since": previous["id"]}
        if options.since_last_look:
            text.tell("You have not looked before, so these are all the changes.")
    return {}


def _print_patches(files: list[Row]) -> None:
    """A pipe gets each patch exactly, for `git apply`. A terminal gets no control characters."""
    for file in files:
        if file["summary"]:
            text.tell(text.one_line(f"{file['path']}: {file['summary']}"))
        elif "\N{REPLACEMENT CHARACTER}" in file["patch"] and not sys.stdout.isatty():
            text.tell(text.one_line(f"{file['path']}: Its patch may be inexact, if it is not UTF-8."))
        print(text.inert(file["patch"]) if sys.stdout.isatty() else file["patch"], end="", flush=True)


def _print_counts(files: list[Row]) -> None:
    for file in files:
        name = " -> ".join(filter(None, [file["old_path"], file["path"]]))
        added, removed = f"+{file['additions']}", f"-{file['deletions']}"
        print(f"{file['status']:8} {added:>6} {removed:>6}  {text.one_line(name)}")


def _print_commits(commits: list[Row]) -> None:
    for commit in commits:
        print(text.one_line(f"{commit['id'][:10]} {commit['subject']} ({commit['author']})"))
