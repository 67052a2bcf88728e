"""`commander blame`."""

import contextlib
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from automation.client import text
from automation.client.exits import Exit, Failure
from automation.client.printing import Row
from automation.client.server import Server


def perform(options: Namespace) -> Exit:
    name, line = options.place
    file = Path(os.path.realpath(name))
    top = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    server = Server()
    query: dict[str, Any] = {"path": str(file), "line": line, "local": server.address.is_local}
    if options.project:  # this folder may be a clone of it, on a machine that the server cannot reach
        query |= {
            "project_id": _project(server, options.project),
            "path": str(file.relative_to(top)) if top else name,
        }
    elif top:
        query["repository"] = str(_main_checkout(top))
    answer = server.get("/blame", **query)
    if options.json:
        text.print_json(answer)
    else:
        _print(answer, server)
    return Exit.DONE


def _main_checkout(top: Path) -> Path:
    """A linked worktree's .git is a file, which leads to the folder that all checkouts share."""
    with contextlib.suppress(OSError, ValueError):
        own = top / (top / ".git").read_text().removeprefix("gitdir:").strip()
        return (own / (own / "commondir").read_text().strip()).resolve().parent
    return top


def _project(server: Server, named: str) -> int:
    found = [one for one in server.results("/projects") if named in (str(one["id"]), one["name"])]
    if len(found) != 1:
        raise Failure(f"{len(found)} projects are called {named!r}. Give one's name or id.", Exit.MISUSED)
    return int(found[0]["id"])


def _print(answer: Row, server: Server) -> None:
    if answer["commit"]:
        print(text.one_line(f"{answer['commit'][:10]} {answer['subject']} ({answer['git_author']})"))
    print(answer["detail"])
    for credit in [answer] if answer["session_id"] else answer["candidates"]:
        conversation_id = credit["claude_session_id"]
        facts = {
            "Session": f"{credit['session_id']} {credit['session_title'] or '(deleted)'}",
            "Persona": credit["persona_id"] and f"{credit['persona_id']} v{credit['prompt_version']}",
            "Person": credit["user"],
            "Conversation": f"{server.address.url}/history/{conversation_id}"
            if conversation_id
            else "purged or gone",
        }
        print()
        for label, value in facts.items():
            print(f"{label:13}{text.one_line(value or 'none')}")
