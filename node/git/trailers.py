"""The trailer by which a commit names the session that did its work."""

import re
from collections.abc import Iterable

KEY = "Commander-Session"
OURS = re.compile(rf"^{KEY}: ([0-9]{{1,18}})$", re.MULTILINE)
TRAILERS = re.compile(r"(?:[A-Za-z0-9-]+: .*(?:\n[ \t].*)*(?:\n|\Z))+")


def sessions_in(message: str) -> list[int]:
    return list(dict.fromkeys(int(number) for number in OURS.findall(message)))


def with_sessions(message: str, session_ids: Iterable[int]) -> str:
    """The message with a trailer for each session, after any trailers that it ends in.

    `git interpret-trailers` would apply the user's settings, and take a line with a # for a comment.
    """
    message = message.replace("\r\n", "\n").strip()
    body, _, last_paragraph = message.rpartition("\n\n")
    has_trailers = bool(body and TRAILERS.fullmatch(last_paragraph))
    named = sessions_in(last_paragraph) if has_trailers else []
    lines = [f"{KEY}: {number}" for number in dict.fromkeys(session_ids) if number not in named]
    if not lines:
        return message
    return message + ("\n" if has_trailers else "\n\n") + "\n".join(lines)
