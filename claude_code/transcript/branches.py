"""Finds the turns of a transcript that /rewind has undone.

The CLI deletes nothing. Each record names its parent, and after a rewind the next prompt names an earlier
one. The turns that stand are those that lead to the last prompt.

After a rewind to the very start, the next prompt may still name the undone turn. It then counts itself as the
first prompt, and the CLI's note of the rewind follows it.
"""

from typing import Any, TypedDict

import msgspec

from claude_code.transcript.messages import MessageKind, Record, messages_of, text_at
from claude_code.transcript.records import Chunk

BEGINNING = 0  # stands for a turn before the first prompt
NO_END = 2**53 - 1  # the largest whole number that every reader of JSON keeps exact


class _Fields(TypedDict, total=False):
    type: Any
    uuid: Any
    parentUuid: Any
    logicalParentUuid: Any
    isMeta: Any
    isSidechain: Any
    isCompactSummary: Any
    message: Any
    turnPosition: Any
    explicit: Any


_RECORD: msgspec.json.Decoder[Record] = msgspec.json.Decoder(_Fields)


class Branches:
    """Works out the tree of a conversation's turns. Give `read` its transcript's chunks in order."""

    def __init__(self) -> None:
        self._parents = [BEGINNING]  # of each turn, by its number
        self._turns: dict[str, int] = {}  # of each record, by its uuid
        self._stretches = [(0, BEGINNING)]  # each offset at which the lines begin to be another turn's
        self._last_prompt_is_first = False

    def read(self, chunk: Chunk) -> None:
        for offset, record in chunk.records(_RECORD):
            if self._last_prompt_is_first and record.get("type") == "last-prompt" and record.get("explicit"):
                self._parents[-1] = BEGINNING
            if record.get("isSidechain") or not (uuid := text_at(record, "uuid")):
                continue
            if uuid in self._turns:  # written again, as after a compaction
                continue
            turn = self._turn_of_parent(record)
            if _is_prompt(record):
                self._parents.append(turn)
                turn = len(self._parents) - 1
                position = record.get("turnPosition")
                self._last_prompt_is_first = isinstance(position, dict) and position.get("promptIndex") == 1
            if not record.get("isMeta"):  # early CLIs gave every shell command the same such parent
                self._turns[uuid] = turn
            if turn != self._stretches[-1][1]:
                self._stretches.append((offset, turn))

    def rewound(self) -> list[tuple[int, int]]:
        """Where each undone part starts and ends, in bytes and in order."""
        standing, turn = {BEGINNING}, len(self._parents) - 1
        while turn != BEGINNING:
            standing.add(turn)
            turn = self._parents[turn]
        ranges: list[tuple[int, int]] = []
        ends = [*(offset for offset, _ in self._stretches[1:]), NO_END]
        for (start, turn), end in zip(self._stretches, ends, strict=True):
            if turn not in standing:
                is_joined = ranges and ranges[-1][1] == start
                ranges.append((ranges.pop()[0] if is_joined else start, end))
        return ranges

    def _turn_of_parent(self, record: Record) -> int:
        """The turn that a record follows. With an unknown parent it is the last, so damage undoes nothing."""
        parent = text_at(record, "parentUuid") or text_at(record, "logicalParentUuid")
        is_typed = record.get("type") == "user" and not record.get("isCompactSummary")
        if is_typed and not parent and "parentUuid" in record:
            return BEGINNING
        return self._turns.get(parent, self._stretches[-1][1])


def _is_prompt(record: Record) -> bool:
    said = messages_of(record) if record.get("type") == "user" else []
    return bool(said) and all(message.kind in (MessageKind.USER, MessageKind.COMMAND) for message in said)
