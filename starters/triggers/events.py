"""Reads a delivery into an `Event`, in GitHub's words for every forge. Others wrote all of its text."""

import dataclasses
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from common.errors import Refusal
from core import json_limits
from forges.forge import COMMIT, link_of, name_of, text_of

FORMAT = 1
MAX_TEXT = 20_000
MAX_LABELS = 100
PLAIN = "post"
REMARKS = ("issue_comment", "pull_request_review", "pull_request_review_comment", "commit_comment")
GITEA_REVIEWS = ("pull_request_approved", "pull_request_rejected", "pull_request_comment")
GITEA_ACTIONS = {
    "label_updated": "labeled",  # for any change of the labels
    "label_cleared": "unlabeled",
    "synchronized": "synchronize",
    "reviewed": "submitted",
}
FORGES_SENDER = re.compile(rb'"sender"\s*:\s*\{')
SESSION_TRAILER = re.compile(r"^Commander-Session: ", re.MULTILINE)


@dataclass(frozen=True)
class Event:
    """What a delivery says has happened."""

    name: str
    is_from_forge: bool
    action: str = ""
    sender: str = ""
    repository: str = ""  # owner/name
    repository_url: str = ""
    number: int | None = None
    is_pull_request: bool = False
    title: str = ""
    url: str = ""
    labels: list[str] = field(default_factory=list)
    added_label: str = ""  # Gitea does not say which
    updated_at: str = ""
    branch: str = ""
    commit: str = ""
    has_session_trailer: bool = False
    text: str = ""  # for the agent

    def __str__(self) -> str:
        return f"{self.name}.{self.action}" if self.action else self.name

    @property
    def has_new_words(self) -> bool:
        """Whether it says something that work which began before it was not told."""
        return self.name in REMARKS or self.action == "edited"

    def stored(self) -> dict[str, Any]:
        return {"format": FORMAT, "event": dataclasses.asdict(self)}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Event":
        return cls(**stored["event"])


def parse(headers: Mapping[str, str], payload: bytes, *, is_signed: bool) -> Event:
    """No signature covers a header, so a forge's payload that has lost its event's name is no plain POST."""
    text = payload.decode(errors="replace").removeprefix("\ufeff")
    name = headers.get("X-GitHub-Event") or headers.get("X-Gitea-Event")
    if not name and is_signed and FORGES_SENDER.search(payload):
        raise Refusal("This is a forge's payload, but it has no X-GitHub-Event header.")
    try:
        found = json_limits.loads(text)
    except ValueError as error:
        if name:
            raise Refusal(f"The payload cannot be read as JSON. {error}") from None
        found = None
    return _of_forge(_word(name), found) if name else _plain(text, found)


def _plain(text: str, found: Any) -> Event:
    label = name_of(_text(found, "label"))
    return Event(
        name=_word(_text(found, "event")) or PLAIN,
        is_from_forge=False,
        sender=name_of(_text(found, "sender"))[:150],
        labels=[label] if label else [],
        text=text_of(text, MAX_TEXT),
    )


def _of_forge(name: str, payload: Any) -> Event:
    action = _word(_text(payload, "action"))
    if name in GITEA_REVIEWS:
        name = "pull_request_review"
    pull, issue = _at(payload, "pull_request"), _at(payload, "issue")
    item = pull or issue
    number, labels = _at(item, "number"), _at(item, "labels")
    labels = labels[:MAX_LABELS] if isinstance(labels, list) else []
    commit = _text(pull, "head", "sha") or _text(payload, "after") or _text(payload, "sha")
    commit = commit or _text(payload, name, "head_sha")  # of a check or of an Actions run
    event = Event(
        name=name,
        is_from_forge=True,
        action="deleted" if _at(payload, "deleted") is True else GITEA_ACTIONS.get(action, action),
        sender=name_of(_text(payload, "sender", "login"))[:150],
        repository=name_of(_text(payload, "repository", "full_name")),
        repository_url=link_of(_text(payload, "repository", "html_url")),
        number=number if type(number) is int and 0 < number < 2**31 else None,
        is_pull_request=bool(pull or _at(issue, "pull_request")),
        title=name_of(_text(item, "title")),
        url=link_of(_text(payload, "comment", "html_url") or _text(item, "html_url")),
        labels=[name_of(_text(label, "name")) for label in labels],
        added_label=name_of(_text(payload, "label", "name")),
        updated_at=name_of(_text(item, "updated_at")),
        branch=name_of(_text(pull, "head", "ref") or _text(payload, "ref").removeprefix("refs/heads/")),
        commit=commit if COMMIT.fullmatch(commit) else "",
        has_session_trailer=bool(SESSION_TRAILER.search(_text(payload, "head_commit", "message"))),
    )
    return dataclasses.replace(
        event, text=_described(event, payload, item) if item else _dumped(event, payload)
    )


def _described(event: Event, payload: Any, item: Any) -> str:
    remark = _text(payload, "comment", "body") or _text(payload, "review", "body")
    remark = text_of(remark or _text(payload, "review", "content"), MAX_TEXT)
    lines = [
        f"Event: {event}, from {event.sender}",
        f"{'Pull request' if event.is_pull_request else 'Issue'} #{event.number}: {event.title}",
        f"Author: {name_of(_text(item, 'user', 'login'))}",
        f"Labels: {name_of(', '.join(event.labels)) or 'none'}",
        f"Address: {event.url}",
        "",
        text_of(_text(item, "body"), MAX_TEXT),
    ]
    if remark:
        path = name_of(_text(payload, "comment", "path"))
        lines += ["", f"{event.sender} comments on {path or 'it'}:", remark]
    return "\n".join(lines).strip()


def _dumped(event: Event, payload: Any) -> str:
    """An event that is about no issue or pull request, less the long parts that every payload has."""
    left_out = ("repository", "sender", "organization", "installation", "enterprise")
    entries = payload.items() if isinstance(payload, dict) else ()
    rest = json.dumps({key: value for key, value in entries if key not in left_out}, ensure_ascii=False)
    return f"Event: {event}, from {event.sender}\n\n{text_of(rest, MAX_TEXT)}"


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any, *path: str) -> str:
    found = _at(value, *path)
    return found if isinstance(found, str) else ""


def _word(text: str) -> str:
    return re.sub(r"[^a-z0-9_-]", "", text[:48].lower())
