"""The running totals that the CLI writes into a transcript when it leaves a conversation.

They include the requests that no response in the transcript shows. A resume carries them on, and a fork
starts from its parent's. Totals that descend from each other have the same `started_ms`.
"""

import hashlib
import json
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from claude_code.launching import model_names
from claude_code.transcript.usage_records import LAST_SECOND, MAX_TOKENS, Record, clean_name, moment

MAX_MODELS = 100


class Amounts(NamedTuple):
    """One model's totals."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # a part of cache_write
    web_searches: int = 0


FIELDS = (
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
    "cacheCreationEphemeral1hInputTokens",
    "webSearchRequests",
)


@dataclass(frozen=True)
class CostState:
    """One `cost-state` record, with what the lines before it tell. Times are seconds since the epoch."""

    key: str
    started_ms: int
    by_model: dict[str, Amounts]
    ended_at: int  # the last line before it
    answered_at: int  # the last response before it, or zero
    parent_id: str  # the conversation that this one was forked from, if its copied responses say so
    forked_at: int  # the last of those


@dataclass(frozen=True)
class Resumption:
    """Says that the conversation went on after the cost state that has this key."""

    key: str
    at: int


def states_in(
    records: Iterable[Record], conversation_id: str, memo: dict[str, Any]
) -> list[CostState | Resumption]:
    """Finds the cost states in a conversation's own file. `memo` carries what is known to its next part."""
    found: list[CostState | Resumption] = []
    for record in records:
        if record.type == "cost-state":
            if record.session_id in (None, conversation_id) and (
                state := _state(record, conversation_id, memo)
            ):
                found.append(state)
                memo["open"] = state.key
        elif type(timestamp := record.timestamp) is str:
            if "open" in memo and (at := _time(timestamp)):
                found.append(Resumption(memo.pop("open"), at))
            memo["ended"] = timestamp
            if record.type == "assistant":
                memo["answered"] = timestamp
                _note_answering_model(record, memo)
                asked_in = record.request_session_id or record.session_id
                if type(asked_in) is str and asked_in != conversation_id:
                    memo["parent"], memo["forked"] = asked_in[:36], timestamp
    return found


def _note_answering_model(record: Record, memo: dict[str, Any]) -> None:
    asked, answered = record.requested_model, getattr(record.message, "model", None)
    if type(asked) is str and type(answered) is str and answered not in (asked, "<synthetic>"):
        answering = memo.setdefault("answering", {})
        if len(answering) < MAX_MODELS:
            answering[clean_name(asked)] = clean_name(answered)


def _by_answering_model(by_model: dict[str, Amounts], answering: dict[str, str]) -> dict[str, Amounts]:
    """Renames the totals after the models that answered, since a gateway may be asked for any name at all.

    Where both names are Claude's, the answer may have been a fallback, so the name that was asked for stays.
    """
    renamed: dict[str, Amounts] = {}
    for asked, amounts in by_model.items():
        answered = answering.get(asked, asked)
        name = asked if model_names.parse(asked) and model_names.parse(answered) else answered
        renamed[name] = Amounts(*map(operator.add, renamed.get(name, Amounts()), amounts))
    return renamed


def _state(record: Record, conversation_id: str, memo: dict[str, Any]) -> CostState | None:
    if not isinstance(record.model_usage, dict) or len(record.model_usage) > MAX_MODELS:
        return None
    by_model = {
        clean_name(model): Amounts(*(_whole(usage.get(name), MAX_TOKENS) for name in FIELDS))
        for model, usage in record.model_usage.items()
        if isinstance(usage, dict)
    }
    started_ms = _whole(record.start_time, LAST_SECOND * 1000)
    answered_at = _time(memo.get("answered"))
    # The CLI writes the record twice, and a move copies the file. All of those are one state.
    identity = json.dumps([conversation_id, started_ms, answered_at, by_model], sort_keys=True)
    return CostState(
        key=hashlib.sha256(identity.encode()).hexdigest()[:32],
        started_ms=started_ms,
        by_model=_by_answering_model(by_model, memo.get("answering", {})),
        ended_at=_time(memo.get("ended")) or started_ms // 1000,
        answered_at=answered_at,
        parent_id=clean_name(memo.get("parent", "")),
        forked_at=_time(memo.get("forked")),
    )


def _whole(value: object, most: int) -> int:
    return value if type(value) is int and 0 < value <= most else 0


def _time(timestamp: Any) -> int:
    try:
        return moment(timestamp)[0]
    except (TypeError, ValueError, OverflowError):
        return 0
