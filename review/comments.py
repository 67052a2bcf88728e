"""Turns a reviewer's comments on lines into one prompt."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from claude_code.terminal import paste
from core import audit
from review import work
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue

MAX_COMMENTS = 200
QUOTED_CHARS = 300


@dataclass(frozen=True)
class Comment:
    """A remark on one line of a diff."""

    path: str
    line: int
    text: str
    removed: bool = False  # the line is a removed one, and its number is from before the change
    code: str = ""


def send(
    *, actor: audit.Actor, session: Session, comments: Sequence[Comment], note: str = ""
) -> QueuedPrompt:
    top = work.node_of(session).git.top(work.of(session))
    opening = f"Review comments on the changes in {top}. Address each one, then say what you did."
    ordered = sorted(comments, key=lambda comment: (comment.path, comment.line))
    entries = [_entry(number, comment) for number, comment in enumerate(ordered, start=1)]
    text = "\n\n".join(filter(None, [opening, *entries, note and f"Overall: {note}"]))
    return prompt_queue.enqueue(actor=actor, session=session, text=text, is_review=True)


def _entry(number: int, comment: Comment) -> str:
    path = comment.path if comment.path.isprintable() else json.dumps(comment.path)
    place = f"{path}, removed line {comment.line}" if comment.removed else f"{path}:{comment.line}"
    code = " ".join(comment.code.split())[:QUOTED_CHARS]
    return "\n".join(filter(None, [f"{number}. {paste.inert(place)}", paste.quoted(code), comment.text]))
