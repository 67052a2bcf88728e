"""The card of a launch that asks whether to trust its folder, or the servers of a `.mcp.json`."""

import json
import shlex
from typing import Any
from uuid import UUID

from django.db import transaction

from claude_code.config_folder import config
from common.errors import Conflict, Unavailable
from core import audit, nodes
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from inbox.request_cards import ALLOW, DENY, visible
from sessions_app.models import Launch, Session
from sessions_app.monitoring import observations

KIND = "trust"
FOLDER_TEXT = "Files here can then run code without asking. Refusing ends the launch."
SERVERS_TEXT = (
    "The project's .mcp.json asks to start or reach these, outside any sandbox. "
    "Claude Code keeps the answer in .claude/settings.local.json."
)

_being_answered: set[str] = set()  # the keys of closed cards whose answers are being typed


def key_of(launch_id: UUID | None) -> str:
    """The key of the card that a launch needs, if it needs one. It changes with what would be trusted."""
    seen = observations.latest(launch_id)
    return f"{launch_id}:{seen.trust.digest}" if seen and seen.trust else ""


def is_being_answered(key: str) -> bool:
    return key in _being_answered


def show(session: Session) -> None:
    seen = observations.latest(session.launch_id)
    if not (seen and (question := seen.trust)):
        return
    if question.folder:
        title, yes, no = "Trust the folder", "Trust", "Refuse"
        summary = question.folder
        files = [f"{name}\n{_file(name, json.loads(content))}" for name, content in question.contents.items()]
        details = {"text": FOLDER_TEXT, "inputs": visible("\n\n".join([summary, *files]))}
    else:
        title, yes, no = "Use the project's MCP servers", "Use", "Refuse"
        summary = ", ".join(question.contents)
        servers = [_server(name, json.loads(entry)) for name, entry in question.contents.items()]
        details = {"text": SERVERS_TEXT, "inputs": visible("\n".join(servers))}
    cards.show(
        kind=KIND,
        key=f"{session.launch_id}:{question.digest}",
        session=session,
        title=title,
        summary=summary,
        details=details,
        group=cards.group_of(session, KIND, summary, question.contents),
        actions=[
            Action(ALLOW, yes, "primary"),
            Action(DENY, no, "danger"),
            Action("open", "Open the terminal", link=f"/sessions/{session.pk}"),
        ],
    )


def check(card: Card, given: Answer) -> Answer:
    launch_id, _, digest = card.key.partition(":")
    seen = _node_of(launch_id).observing.look(launch_id)
    if not (seen and seen.trust):
        cards.close(card)
        raise cards.too_late(card)
    if seen.trust.digest != digest:
        cards.close(card)
        raise Conflict("What this launch asks to trust has changed. Read its new card.", code="CHANGED")
    return given


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    transaction.on_commit(lambda: _type_answer(card.key, accepts=given.decision == ALLOW))


def _type_answer(key: str, *, accepts: bool) -> None:
    """If this fails, the dialog is still there and gets a new card."""
    launch_id, _, digest = key.partition(":")
    _being_answered.add(key)
    try:
        if not _node_of(launch_id).observing.answer_trust(launch_id, digest, accepts):
            raise Unavailable(
                "The dialog did not take the answer. Try again, or open the terminal.", code="NOT_TAKEN"
            )
    finally:
        _being_answered.discard(key)


def _node_of(launch_id: str) -> "nodes.Node":
    return nodes.of(Launch.objects.filter(pk=launch_id).values_list("host", flat=True).first())


def _file(name: str, content: dict[str, Any]) -> str:
    if name == config.MCP_FILE:
        return "\n".join(_server(*named) for named in config.section(content, "mcpServers").items())
    return json.dumps(content, indent=2, ensure_ascii=False)


def _server(name: str, entry: Any) -> str:
    """A server's command line, and below it every other field, since a variable can also run code."""
    fields = dict(entry) if isinstance(entry, dict) else {"entry": entry}
    arguments = fields.get("args", [])
    if "command" in fields and isinstance(arguments, list):
        line = shlex.join(map(str, [fields.pop("command"), *fields.pop("args", [])]))
    else:
        line = str(fields.pop("url", ""))
    others = [
        f"  {field}: {json.dumps(value, ensure_ascii=False)}" for field, value in fields.items() if value
    ]
    return "\n".join([f"{name}: {line}", *others])
