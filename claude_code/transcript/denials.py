"""Finds the tool calls that the CLI refused by itself, of which it tells no hook."""

from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

import msgspec

from claude_code.config_folder.config import section
from claude_code.hooks.approvals import objects_at
from claude_code.transcript.messages import Message, MessageKind, Record, folder_of, messages_of, text_at
from claude_code.transcript.records import Chunk

BY_RULE, BY_AUTO_MODE = "permission-rule", "automode-"
NOT_ALLOWED = "host is not on the allow list"  # the sandbox's reason, when it has asked nobody


class _Fields(TypedDict, total=False):
    type: Any
    cwd: Any
    message: Any
    toolDenialKind: Any
    permissionDecision: Any
    sandboxViolations: Any


_RECORD: msgspec.json.Decoder[Record] = msgspec.json.Decoder(_Fields)


def refused_calls(chunks: Iterable[Chunk], *, by_hooks_too: bool) -> Iterator[tuple[Message, str]]:
    """Each call that a `deny` rule, dontAsk, auto mode or the sandbox refused, with the agent's folder."""
    open_calls: dict[str, Message] = {}
    for chunk in chunks:
        for _, record in chunk.records(_RECORD):
            for message in messages_of(record):
                if message.kind == MessageKind.TOOL_CALL:
                    open_calls[message.tool_id] = message
                elif (call := open_calls.pop(message.tool_id, None)) and (
                    _is_refusal(record, by_hooks_too) or _was_kept_off_network(record, message, by_hooks_too)
                ):
                    yield call, folder_of(record)


def _is_refusal(record: Record, by_hooks_too: bool) -> bool:
    kind = text_at(record, "toolDenialKind")
    is_by_settings = section(record, "permissionDecision").get("source") == "config"
    return kind.startswith(BY_AUTO_MODE) or (kind == BY_RULE and (by_hooks_too or is_by_settings))


def _was_kept_off_network(record: Record, result: Message, is_alone: bool) -> bool:
    """Such a command may still exit with 0. A host that a person has refused does not count."""
    is_blocked = any(one.get("kind") == "network" for one in objects_at(record, "sandboxViolations"))
    return is_blocked and (is_alone or NOT_ALLOWED in result.text)
