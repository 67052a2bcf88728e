"""Reads a batch of OpenTelemetry log events. It keeps counts, times and ids, and never any words."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from claude_code.transcript.bills import Tokens
from claude_code.transcript.layout import CONVERSATION_ID
from claude_code.transcript.records import storable
from claude_code.transcript.usage_records import LAST_SECOND, MAX_NAME, MAX_TOKENS

# The responses to these are in the transcripts, unless they were cut short.
RECORDED_SOURCES = ("repl_main_thread", "sdk", "agent:")
# The responses to these never are. Any other source may be of either sort.
SEARCH_SOURCE, COMPACTION_SOURCE = "web_search_tool", "compact"
UNRECORDED_SOURCES = (SEARCH_SOURCE, COMPACTION_SOURCE, "generate_session_title", "away_summary")
# Tools that make a request of their own.
ASKING_TOOLS = ("WebSearch", "WebFetch")

Attributes = Mapping[str, Any]


class SideRequest(msgspec.Struct, frozen=True):
    """A billed request that the transcripts may not show."""

    id: str
    conversation_id: str
    at: float
    source: str
    model: str
    tokens: Tokens
    cost_usd: float  # at the CLI's own prices, with the fees for searches
    is_fast: bool = False
    is_subagent: bool = False
    may_be_recorded: bool = False

    @property
    def is_plausible(self) -> bool:
        """Whether it is within the bounds that reading an event sets. A host's spool may not be."""
        names_fit = all(name == storable(name[:MAX_NAME]) for name in (self.id, self.model))
        return names_fit and 0 < self.at < LAST_SECOND and all(0 <= n <= MAX_TOKENS for n in self.tokens)


class Batch(msgspec.Struct, frozen=True):
    """What one delivery told. The CLI numbers its events, so a delivery that was lost shows as a gap."""

    first_number: int
    last_number: int
    first_at: float
    last_at: float
    conversation_ids: list[str]
    requests: list[SideRequest]
    finished_calls: list[str]  # of ASKING_TOOLS; the request of each has come before it


def decode(body: bytes, *, is_protobuf: bool) -> Any:
    """An export request in the shape of OTLP's JSON. Raises ValueError for anything else."""
    if not is_protobuf:
        return json.loads(body)
    # These load slowly, and only a user with a collector of their own needs them.
    from google.protobuf import json_format, message
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

    try:
        return json_format.MessageToDict(ExportLogsServiceRequest.FromString(body))
    except message.DecodeError as error:
        raise ValueError(error) from None


def batch_of(export: Any) -> Batch | None:
    """The billed requests of an export. None if the export holds no event of a conversation."""
    events = [
        (at, attributes)
        for at, attributes in _events(export)
        if CONVERSATION_ID.fullmatch(str(attributes.get("session.id"))) and 0 < at < LAST_SECOND
    ]
    if not events:
        return None
    numbers = [_count(attributes.get("event.sequence")) for _, attributes in events]
    times = [at for at, _ in events]
    return Batch(
        first_number=min(numbers),
        last_number=max(numbers),
        first_at=min(times),
        last_at=max(times),
        conversation_ids=sorted({attributes["session.id"] for _, attributes in events}),
        requests=[request for at, attributes in events if (request := _side_request(at, attributes))],
        finished_calls=[
            _name(attributes.get("tool_use_id"))
            for _, attributes in events
            if attributes.get("event.name") == "tool_result" and attributes.get("tool_name") in ASKING_TOOLS
        ],
    )


def _objects(parent: Any, name: str) -> list[dict[str, Any]]:
    children = parent.get(name) if isinstance(parent, dict) else None
    return [child for child in children if isinstance(child, dict)] if isinstance(children, list) else []


def _events(export: Any) -> Iterator[tuple[float, Attributes]]:
    for resource in _objects(export, "resourceLogs"):
        for scope in _objects(resource, "scopeLogs"):
            for record in _objects(scope, "logRecords"):
                attributes = {
                    str(pair.get("key")): next(iter(pair["value"].values()), None)
                    for pair in _objects(record, "attributes")
                    if isinstance(pair.get("value"), dict)
                }
                yield _number(record.get("timeUnixNano")) / 1e9, attributes


def _side_request(at: float, attributes: Attributes) -> SideRequest | None:
    if attributes.get("event.name") != "api_request":
        return None
    source = _name(attributes.get("query_source"))
    if source.startswith(RECORDED_SOURCES) and not attributes.get("request_status"):
        return None
    hour_writes = _count(attributes.get("cache_creation_1h_tokens"))
    tokens = Tokens(
        _count(attributes.get("input_tokens")),
        _count(attributes.get("output_tokens")),
        _count(attributes.get("cache_read_tokens")),
        max(_count(attributes.get("cache_creation_tokens")) - hour_writes, 0),
        hour_writes,
    )
    # A gateway may send no request id, or one id many times. The CLI repeats all three when it retries.
    identity = json.dumps([attributes["session.id"], _count(attributes.get("event.sequence")), at])
    return SideRequest(
        id=hashlib.sha256(identity.encode()).hexdigest()[:32],
        conversation_id=attributes["session.id"],
        at=at,
        source=source,
        model=_name(attributes.get("model")) or "unknown",
        tokens=tokens,
        cost_usd=_number(attributes.get("cost_usd")),
        is_fast=attributes.get("speed") == "fast",
        is_subagent=bool(attributes.get("agent_id")),
        may_be_recorded=source not in UNRECORDED_SOURCES,
    )


def _name(value: object) -> str:
    return storable(value[:MAX_NAME]) if isinstance(value, str) else ""


def _number(value: Any) -> float:
    """Reads a number. OTLP writes a large integer as text."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return 0.0
    return number if math.isfinite(number) and number > 0 else 0.0


def _count(value: object) -> int:
    number = int(_number(value))
    return number if number <= MAX_TOKENS else 0
