"""Turns calls, results and refusals into bytes, and back. Whatever is read is checked against its type.

Values are JSON, which carries the lone surrogates that stand for odd bytes in paths and variables.
"""

import json
import logging
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from common.errors import Refusal, TooLarge
from node.wire.data import NodeFailed
from node.wire.link import MAX_MESSAGE_BYTES, BrokenProtocol

logger = logging.getLogger(__name__)

VALUE, BYTES, REFUSAL = b"v", b"b", b"r"  # the first byte of an answer
MAX_REFUSAL_CHARS = 10_000


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class SentRefusal:
    kind: str
    message: str
    code: str
    details: dict[str, Any]


@dataclass(frozen=True)
class Packed:
    """A result that another process has already made into an answer."""

    answer: bytes


def pack_call(name: str, /, **arguments: object) -> bytes:
    return _dumps(Call(name, arguments))


def read_call(body: bytes) -> Call:
    try:
        return msgspec.convert(json.loads(body), Call)
    except (ValueError, RecursionError) as error:
        raise BrokenProtocol("a call that cannot be read") from error


async def answer_with(work: Awaitable[object]) -> bytes:
    """Does the work of a call. Whatever goes wrong in it becomes a refusal."""
    try:
        result = await work
        if isinstance(result, Packed):
            return result.answer
        return BYTES + _within_limit(result) if isinstance(result, bytes) else VALUE + _dumps(result)
    except Refusal as refusal:
        return pack_refusal(refusal)
    except Exception as error:
        logger.exception("An operation failed")
        return pack_refusal(NodeFailed(f"The operation failed: {error!r}"))


def read_answer(body: bytes, expected: Any) -> Any:
    """The result of a call, as the expected type. Raises the refusal, if the answer is one."""
    mark, rest = body[:1], body[1:]
    try:
        if mark != REFUSAL:
            return msgspec.convert(rest if mark == BYTES else json.loads(rest), expected, str_keys=True)
        sent = msgspec.convert(json.loads(rest), SentRefusal)
    except (ValueError, RecursionError) as error:
        raise NodeFailed(f"The host's answer cannot be read: {error!s:.200}") from error
    kind = next((known for known in _kinds_of(Refusal) if _name_of(known) == sent.kind), NodeFailed)
    refusal = kind.__new__(kind)  # some kinds take other arguments
    Refusal.__init__(refusal, sent.message[:MAX_REFUSAL_CHARS], code=sent.code[:64])
    refusal.details = sent.details
    raise refusal


def pack_refusal(refusal: Refusal) -> bytes:
    return REFUSAL + _dumps(SentRefusal(_name_of(type(refusal)), str(refusal), refusal.code, refusal.details))


def _kinds_of(kind: type[Refusal]) -> Iterator[type[Refusal]]:
    """The refusals of the node and of what is below it. An app's own would mean something else."""
    if kind.__module__.startswith(("common.", "claude_code.", "node.")):
        yield kind
    for narrower in kind.__subclasses__():
        yield from _kinds_of(narrower)


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _dumps(value: object) -> bytes:
    return _within_limit(json.dumps(msgspec.to_builtins(value, str_keys=True)).encode())


def _within_limit(content: bytes) -> bytes:
    if len(content) >= MAX_MESSAGE_BYTES:
        raise TooLarge(f"More than {MAX_MESSAGE_BYTES >> 20} MB cannot pass to or from a host at once.")
    return content
