"""What the card of a permission request, a question or a plan shows and offers."""

import json
import os
import re
from typing import Any

from claude_code.hooks import approvals
from claude_code.hooks.approvals import Request, objects_at
from claude_code.transcript import tool_calls
from claude_code.transcript.masking import mask_all
from claude_code.transcript.messages import Message, MessageKind, text_at
from core import nodes
from inbox import cards
from inbox.cards import Action
from sessions_app.models import Session

ALLOW, ALLOW_SESSION, DENY, TERMINAL = "allow", "allow_session", "deny", "terminal"
ALLOW_PROJECT = "allow_project"
MAX_SHOWN_CHARS = 100_000
MAX_RULE_CHARS = 2000
# Characters that could hide or reorder part of a command, or that a database refuses.
UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff]")
TITLES = {
    "Bash": "Run a command",
    "Edit": "Edit a file",
    "MultiEdit": "Edit a file",
    "Write": "Write a file",
    "Read": "Read a file",
    "WebFetch": "Fetch a page",
    "WebSearch": "Search the web",
    "AskUserQuestion": "Answer a question",
    "ExitPlanMode": "Review a plan",
}
LABELS = {
    approvals.PERMISSION: ("Allow", "Allow for this session", "Deny"),
    approvals.QUESTION: ("Send answer", "", "Decline"),
    approvals.PLAN: ("Approve", "Approve and accept edits", "Keep planning"),
}
IN_THE_PATCH = {"file_path", "content", "old_string", "new_string", "edits"}


def title(request: Request) -> str:
    return TITLES.get(request.tool) or f"Use {request.tool.removeprefix('mcp__').replace('__', ': ')}"


def summary(request: Request) -> str:
    if request.kind == approvals.QUESTION:
        return " ".join(text_at(one, "question") for one in objects_at(request.inputs, "questions"))
    if request.kind == approvals.PLAN:
        return text_at(request.inputs, "plan").strip().partition("\n")[0].lstrip("# ")
    return tool_calls.summary(
        Message(MessageKind.TOOL_CALL, tool=request.tool, details=request.inputs), request.cwd
    )


def rule(request: Request) -> str:
    """The request's rule, if it is fit to keep and to list: short, all visible, and free of secrets."""
    text = request.rule
    return text if len(text) <= MAX_RULE_CHARS and visible(text) == text == mask_all(text) else ""


def actions(request: Request, offered_rule: str = "") -> list[Action]:
    allow, allow_session, deny = LABELS[request.kind]
    return [
        Action(ALLOW, allow, "primary"),
        *([Action(ALLOW_SESSION, allow_session)] if request.grants else []),
        *([Action(ALLOW_PROJECT, "Always, in this project")] if offered_rule else []),
        Action(DENY, deny, "danger", asks="Tell the agent what to do instead (optional)"),
        Action(TERMINAL, "Answer in the terminal"),
    ]


def details(request: Request, host_id: int | None = None) -> dict[str, Any]:
    """Nothing is masked here: whoever approves must see exactly what will run."""
    shown = {
        "tool": visible(request.tool),
        "agent": visible(request.agent_type or "sub-agent") if request.agent_id else "",
        "grants": [visible(approvals.describe_grant(grant)) for grant in request.grants],
    }
    inputs = request.inputs
    if request.kind == approvals.QUESTION:
        return shown | {"questions": [_question(one) for one in objects_at(inputs, "questions")]}
    if request.kind == approvals.PLAN:
        return shown | {"plan": visible(text_at(inputs, "plan"))}
    covered: set[str] = set()
    if patch := nodes.of(host_id).files.proposed_patch(request.tool, inputs, request.cwd):
        path = text_at(inputs, "file_path").removeprefix(f"{request.cwd}/")
        shown |= {"patch": visible(patch), "path": visible(path)}
        covered = IN_THE_PATCH
    elif request.tool == "Bash":
        shown |= {
            "command": visible(text_at(inputs, "command")),
            "text": visible(text_at(inputs, "description")),
        }
        covered = {"command", "description"}
    others = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in inputs.items()
        if name not in covered and not (covered and value is False)
    ]
    return shown | {"inputs": visible("\n".join(others))}


def group(request: Request, session: Session, shown: dict[str, Any]) -> str:
    """What identical permission requests share. `shown` is the card's details.

    The same place in two worktrees counts as one, and an agent's own description of a command is left out.
    """
    if request.kind != approvals.PERMISSION:
        return ""
    left_out = "description" if request.tool == "Bash" else "file_path" if "path" in shown else ""
    inputs = {name: value for name, value in request.inputs.items() if name != left_out}
    place = os.path.relpath(request.cwd or "/", session.last_launch.cwd or "/")
    return cards.group_of(session, request.permission_mode, place, inputs, shown | {"text": ""})


def _question(asked: dict[str, Any]) -> dict[str, Any]:
    return {
        "question": visible(text_at(asked, "question")),
        "header": visible(text_at(asked, "header")),
        "multiple": bool(asked.get("multiSelect")),
        "options": [
            {name: visible(text_at(option, name)) for name in ("label", "description")}
            for option in objects_at(asked, "options")
        ],
    }


def visible(text: str) -> str:
    """Spells out what would not show, and says so if it leaves anything out."""
    shown = UNSEEN.sub(lambda found: f"‹U+{ord(found[0]):04X}›", text[:MAX_SHOWN_CHARS])
    left_out = len(text) - MAX_SHOWN_CHARS
    return f"{shown}\n… {left_out:,} more characters are not shown here." if left_out > 0 else shown
