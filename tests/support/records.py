"""Made-up transcript records, in the shapes that the CLI writes."""

import itertools
import json
from datetime import UTC, datetime

START = 1_767_225_600

_numbers = itertools.count(1)


def record(kind, *, at=0, **fields):
    moment = datetime.fromtimestamp(START + at, UTC).isoformat()
    return {"type": kind, "uuid": f"record-{next(_numbers)}", "timestamp": moment, **fields}


def noted(content, **fields):
    return record("user", message={"content": content}, **fields)


def typed(words, **fields):
    return noted(words, origin={"kind": "human"}, **fields)


def replied(words, stop="end_turn", response="msg_1", model="claude-a", **fields):
    content = [{"type": "text", "text": words}]
    message = {"id": response, "model": model, "stop_reason": stop, "content": content}
    return record("assistant", message=message, **fields)


def failed(words, **fields):
    return replied(words, model="<synthetic>", isApiErrorMessage=True, **fields)


def rested(**fields):
    return record("system", subtype="turn_duration", **fields)


def reported(**fields):
    return noted("<task-notification>done</task-notification>", **fields)


def as_lines(records):
    return "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records).encode()
