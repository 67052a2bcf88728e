"""What the API billed, as transcripts record it.

The CLI writes a line for each content block of a response, and forks and sub-agents repeat lines in other
files. Every such line is one `Sighting`; those of one response have the same key.
"""

import functools
import hashlib
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from claude_code.launching import model_names
from claude_code.transcript.records import Chunk, Problem, storable

# Bits of `Bill.terms`.
FAST, US_ONLY, UNSPLIT_CACHE = 1, 2, 4
SIDE = 8  # no transcript has it as a response
REGIONAL = 16  # asked of one region of Bedrock, which the response's own model name does not tell

MAX_NAME = 200
MAX_TOKENS = 10**12
LAST_SECOND = 10**11
KNOWN_TYPES = frozenset(
    {
        *("user", "assistant", "system", "progress", "attachment", "summary", "mode", "permission-mode"),
        *("ai-title", "custom-title", "agent-name", "last-prompt", "cost-state", "queue-operation"),
        *("call-started", "tools-used", "file-history-snapshot", "file-history-delta", "atis-latch"),
        *("api-request", "api-request-shape", "api-request-blob", "api-request-route"),
        *("frame-link", "pr-link", "worktree-state", "bridge-session", "relocated", "continued-in"),
    }
)

# A model, then input, output, cache read, five-minute cache write and one-hour cache write tokens.
Charge = tuple[str, int, int, int, int, int]


class Bill(NamedTuple):
    """Of two bills for one response, the greater is the fuller.

    Output comes first: when a response falls back to another model, its prompt may be counted smaller.
    """

    output: int
    tokens: int
    charges: tuple[Charge, ...]  # the response's own, then any advisor's
    searches: int
    terms: int


def bill_of(charges: Sequence[Charge], searches: int, terms: int) -> Bill:
    output = tokens = 0
    for _, fresh, written, cached, short, long in charges:
        output += written
        tokens += fresh + written + cached + short + long
    return Bill(output, tokens, tuple(charges), searches, terms)


# The response's key, when the line was written (seconds since the epoch), the bill, whether a sub-agent
# asked, and in which conversation, if the line tells.
Sighting = tuple[str, int, Bill, bool, str]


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
    return chunk.skimmed(_RECORD)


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
            at = seconds(record.timestamp)
            if message != previous:  # a response's lines mostly follow each other, and repeat its bill
                bill, is_sound = _bill(clean_name(message.model or "unknown"), message.usage, record)
                previous = message
        except (TypeError, ValueError):
            problems[Problem.BAD_LINE] += 1
            continue
        if not is_sound:
            problems[Problem.BAD_COUNT] += 1
        asked_in = record.request_session_id or record.session_id or ""
        key = _key(record, message.id, bill.charges[0])
        yield key, at, bill, is_relayed or record.is_sidechain is True, asked_in


def seconds(timestamp: str) -> int:
    moment = datetime.fromisoformat(timestamp)
    since_epoch = int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    if not 0 <= since_epoch < LAST_SECOND:
        raise ValueError(timestamp)
    return since_epoch


def clean_name(value: object) -> str:
    """Interned, so that a backlog holds and sends each name once."""
    name = str(value)[:MAX_NAME]
    return sys.intern(name if name.isprintable() else storable(name))


def _key(record: Record, message_id: Any, charge: Charge) -> str:
    """Anthropic's ids are unique. A gateway may give many responses the same one."""
    if not message_id:
        parts = ["line", record.uuid, record.timestamp]
    elif type(message_id) is str and message_id.startswith("msg_"):
        if len(message_id) <= MAX_NAME and message_id.isprintable():
            return message_id
        parts = [message_id]
    else:
        parts = [message_id, record.request_id or [charge[1], *charge[3:]]]
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _count(value: object) -> int:
    return value if type(value) is int and value > 0 else 0


def _charge(model: str, usage: _Usage) -> tuple[Charge, int, bool]:
    """With all its tokens, and whether they were given as whole numbers."""
    fresh, output = usage.input_tokens, usage.output_tokens
    cached, short, long = usage.cache_read_input_tokens, usage.cache_creation_input_tokens, 0
    is_sound = type(fresh) is type(output) is type(cached) is type(short) is int
    if not is_sound or (fresh | output | cached | short) < 0:
        is_sound = all(count is None or type(count) is int for count in (fresh, output, cached, short))
        fresh, output, cached, short = map(_count, (fresh, output, cached, short))
    if type(split := usage.cache_creation) is _CacheWrites:  # what is not marked as one-hour is five-minute
        long = _count(split.ephemeral_1h_input_tokens)
        if long or split.ephemeral_5m_input_tokens != short:
            short = max(short - long, _count(split.ephemeral_5m_input_tokens))
    return (model, fresh, output, cached, short, long), fresh + output + cached + short + long, is_sound


@functools.lru_cache(maxsize=256)
def _is_regional(requested_model: str) -> bool:
    name = model_names.parse(requested_model)
    return name is not None and name.is_regional


def _bill(model: str, usage: _Usage, record: Record) -> tuple[Bill, bool]:
    own, tokens, is_sound = _charge(model, usage)
    charges: tuple[Charge, ...] = (own,)
    if type(usage.iterations) is list:
        for step in usage.iterations:
            # Other kinds of iteration are part of the top-level counts already.
            if type(step) is _Usage and step.type == "advisor_message":
                advice, more, _ = _charge(clean_name(step.model or model), step)
                charges, tokens = (*charges, advice), tokens + more
    tools = usage.server_tool_use
    searches = _count(tools.web_search_requests) if type(tools) is _ServerTools else 0
    if tokens + searches > MAX_TOKENS:
        raise ValueError(tokens)
    terms = FAST if usage.speed == "fast" else 0
    if usage.inference_geo == "us":
        terms |= US_ONLY
    if own[4] and type(usage.cache_creation) is not _CacheWrites:
        terms |= UNSPLIT_CACHE
    if type(record.requested_model) is str and _is_regional(record.requested_model[:MAX_NAME]):
        terms |= REGIONAL
    return bill_of(charges, searches, terms), is_sound
