"""What the API billed, as transcripts record it.

The CLI writes a line for each content block of a response, and forks and sub-agents repeat lines in other
files. Every such line is one `Sighting`; those of one response have the same key.
"""

import functools
import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from claude_code.launching import model_names
from claude_code.transcript.bills import Bill, Charge, Terms, Tokens
from claude_code.transcript.records import Chunk, Problem, storable

MAX_NAME = 200
MAX_TOKENS = 10**12
LAST_SECOND = 10**11
SOUND_COUNTS = (int, type(None))
KNOWN_TYPES = frozenset(
    {
        *("user", "assistant", "system", "progress", "attachment", "summary", "mode", "permission-mode"),
        *("ai-title", "custom-title", "agent-name", "last-prompt", "cost-state", "queue-operation"),
        *("call-started", "tools-used", "file-history-snapshot", "file-history-delta", "atis-latch"),
        *("api-request", "api-request-shape", "api-request-blob", "api-request-route"),
        *("frame-link", "pr-link", "worktree-state", "bridge-session", "relocated", "continued-in"),
    }
)


class Sighting(msgspec.Struct, frozen=True, gc=False):
    """What one line of a transcript says about a response."""

    key: str  # of the response
    at: int  # when the line was written, in seconds since the epoch
    ms: int  # and the milliseconds within that second
    bill: Bill
    is_subagent: bool
    asked_in: str  # the conversation, if the line tells


# A field of an unexpected type must not cost the whole line.
_Stray = str | float | bool | None


class _CacheWrites(msgspec.Struct, gc=False):
    ephemeral_5m_input_tokens: Any = 0
    ephemeral_1h_input_tokens: Any = 0


class _ServerTools(msgspec.Struct, gc=False):
    web_search_requests: Any = 0


class _Usage(msgspec.Struct, gc=False):
    input_tokens: Any = 0
    output_tokens: Any = 0
    cache_read_input_tokens: Any = 0
    cache_creation_input_tokens: Any = 0
    cache_creation: _CacheWrites | list[Any] | _Stray = None
    server_tool_use: _ServerTools | list[Any] | _Stray = None
    speed: Any = None
    inference_geo: Any = None
    iterations: "list[_Usage | _Stray] | dict[str, Any] | _Stray" = None
    type: Any = None  # these two are an iteration's
    model: Any = None


class _Message(msgspec.Struct, gc=False):
    id: Any = None
    model: Any = None
    usage: _Usage | list[Any] | _Stray = None


class _Progress(msgspec.Struct, gc=False):
    message: "Record | list[Any] | _Stray" = None


class Record(msgspec.Struct, rename="camel", gc=False):
    """The fields of a transcript's line that bear on its cost."""

    type: str = ""
    message: _Message | list[Any] | _Stray = None
    data: _Progress | list[Any] | _Stray = None
    timestamp: Any = None
    uuid: Any = None
    request_id: Any = None
    session_id: Any = None
    request_session_id: Any = None
    requested_model: Any = None
    is_sidechain: Any = False
    model_usage: Any = None  # these two are a cost state's
    start_time: Any = None


_RECORD = msgspec.json.Decoder(Record)


def records_in(chunk: Chunk) -> list[Record]:
    return chunk.all_records(_RECORD)


def sightings(records: Iterable[Record], problems: Counter[str]) -> Iterator[Sighting]:
    previous = None
    for record in records:
        is_relayed = False
        if record.type != "assistant":
            if record.type not in KNOWN_TYPES:
                problems[Problem.UNKNOWN_RECORD] += 1
            data = record.data
            if type(data) is not _Progress or type(data.message) is not Record or record.type != "progress":
                continue
            record, is_relayed = data.message, True  # a sub-agent's turn, in its parent's file
            if record.type != "assistant":
                continue
        message = record.message
        if (
            type(message) is not _Message
            or type(message.usage) is not _Usage
            or message.model == "<synthetic>"
        ):
            continue
        try:
            at, ms = moment(record.timestamp)
            if message != previous:  # a response's lines mostly follow each other, and repeat its bill
                bill = _bill(clean_name(message.model or "unknown"), message.usage, record)
                previous, has_sound_counts = message, _has_sound_counts(message.usage)
        except (TypeError, ValueError):
            problems[Problem.BAD_LINE] += 1
            continue
        if not has_sound_counts:
            problems[Problem.BAD_COUNT] += 1
        asked_in = record.request_session_id or record.session_id or ""
        key = _key(record, message.id, bill)
        yield Sighting(key, at, ms, bill, is_relayed or record.is_sidechain is True, asked_in)


def moment(timestamp: str) -> tuple[int, int]:
    """The whole seconds since the epoch, and the milliseconds after them."""
    parsed = datetime.fromisoformat(timestamp)
    since_epoch = int((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp())
    if not 0 <= since_epoch < LAST_SECOND:
        raise ValueError(timestamp)
    return since_epoch, parsed.microsecond // 1000


def clean_name(value: object) -> str:
    """Makes a name fit to store. It is interned, so that a backlog holds each name once."""
    name = str(value)[:MAX_NAME]
    return sys.intern(name if name.isprintable() else storable(name))


def _key(record: Record, message_id: Any, bill: Bill) -> str:
    """Names a response in the ledger. Anthropic's ids are unique, but a gateway may repeat one."""
    if not message_id:
        parts = ["line", record.uuid, record.timestamp]
    elif type(message_id) is str and message_id.startswith("msg_"):
        if len(message_id) <= MAX_NAME and message_id.isprintable():
            return message_id
        parts = [message_id]
    else:
        tokens = bill.own.tokens
        prompt = [tokens.input, tokens.cache_read, tokens.cache_write_5m, tokens.cache_write_1h]
        parts = [message_id, record.request_id or prompt]
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def _has_sound_counts(usage: _Usage) -> bool:
    return (
        type(usage.input_tokens) in SOUND_COUNTS
        and type(usage.output_tokens) in SOUND_COUNTS
        and type(usage.cache_read_input_tokens) in SOUND_COUNTS
        and type(usage.cache_creation_input_tokens) in SOUND_COUNTS
    )


def _tokens(usage: _Usage) -> Tokens:
    five_minutes, one_hour = _count(usage.cache_creation_input_tokens), 0
    if type(split := usage.cache_creation) is _CacheWrites:  # what is not marked as one-hour is five-minute
        one_hour = _count(split.ephemeral_1h_input_tokens)
        five_minutes = max(five_minutes - one_hour, _count(split.ephemeral_5m_input_tokens))
    fresh, output = _count(usage.input_tokens), _count(usage.output_tokens)
    return Tokens(fresh, output, _count(usage.cache_read_input_tokens), five_minutes, one_hour)


@functools.lru_cache(maxsize=256)
def _is_regional(requested_model: str) -> bool:
    name = model_names.parse(requested_model)
    return name is not None and name.is_regional


def _bill(model: str, usage: _Usage, record: Record) -> Bill:
    tokens = _tokens(usage)
    charges, all_tokens = [Charge(model, tokens)], sum(tokens)
    for step in usage.iterations if type(usage.iterations) is list else ():
        # Other kinds of iteration are part of the top-level counts already.
        if type(step) is _Usage and step.type == "advisor_message":
            charges.append(Charge(clean_name(step.model or model), _tokens(step)))
            all_tokens += sum(charges[-1].tokens)
    tools = usage.server_tool_use
    searches = _count(tools.web_search_requests) if type(tools) is _ServerTools else 0
    terms = Terms.FAST if usage.speed == "fast" else Terms.USUAL
    if usage.inference_geo == "us":
        terms |= Terms.US_ONLY
    if type(usage.cache_creation) is not _CacheWrites and tokens.cache_write:
        terms |= Terms.UNSPLIT_CACHE
    if type(record.requested_model) is str and _is_regional(record.requested_model[:MAX_NAME]):
        terms |= Terms.REGIONAL
    if all_tokens + searches > MAX_TOKENS:
        raise ValueError(charges)
    return Bill(tuple(charges), searches, terms)
