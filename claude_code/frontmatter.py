"""Markdown that opens with a YAML block, as the CLI's skills and agents do."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

MAX_BYTES = 1024 * 1024
MAX_HEADER_CHARACTERS = 128 * 1024
OPENING = re.compile(r"\s*---[ \t]*\n")
CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)
# Where a field starts in a block that is not YAML. A restriction is found even if it is indented or quoted.
FIELD_START = re.compile(
    r"^(?:(name|description|model|color|skills|hooks|effort|memory|license|version|context|agent|metadata"
    r"|permissionMode|maxTurns|mcpServers|argument-hint|when_to_use|user-invocable|disable-model-invocation)"
    r"|[^\w\n#]*((?i:(?:(?:dis)?allowed[-_]?)?tools)))[^\w\n:]*:",
    re.MULTILINE,
)


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Document:
    fields: dict[str, Any]
    body: str
    yaml_problem: str = ""  # why the block had to be read field by field


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported")  # they can expand without bound
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        _require_distinct([str(key.value) for key, _ in node.value])
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def _require_distinct(keys: list[str]) -> None:
    seen = set()
    for key in keys:
        if key in seen:
            raise Unreadable(f"has the field {key} twice. Keep one.")
        seen.add(key)


def content_of(path: Path) -> bytes:
    """Enough of a file for `parse` to read it or to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}.") from None


def parse(content: bytes) -> Document:
    """A file with no block has no fields."""
    if len(content) > MAX_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_BYTES} bytes.")
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise Unreadable(f"is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    if "\0" in text:
        raise Unreadable("is not UTF-8 text (it has NUL bytes). Save it as UTF-8.")
    opening = OPENING.match(text)
    if opening is None:
        return Document({}, text)
    closing = CLOSING.search(text, opening.end())
    if closing is None:
        raise Unreadable("opens its frontmatter with --- and never closes it. Add a second --- line.")
    header, body = text[opening.end() : closing.start()], text[closing.end() :]
    if len(header) > MAX_HEADER_CHARACTERS:
        raise Unreadable(f"has frontmatter longer than the limit of {MAX_HEADER_CHARACTERS} characters.")
    if control := re.search(r"[\x01-\x08\x0b-\x1f\x7f]", header):  # it could hide a field
        raise Unreadable(f"has the control character {control[0]!r} in its frontmatter. Remove it.")
    try:
        return Document(_mapping(header), body)
    except yaml.YAMLError as error:
        return Document(_field_by_field(header, _gist(error)), body, _gist(error))


def _mapping(text: str) -> dict[str, Any]:
    try:
        value = yaml.load(text, _Loader)
        json.dumps(value, ensure_ascii=False).encode()  # an escape or a tag can spell what no database stores
    except (RecursionError, ValueError, TypeError, LookupError, OverflowError):
        raise yaml.YAMLError("it has a value that is not text, a number, a list or a map") from None
    if not isinstance(value, dict | None):
        raise yaml.YAMLError("it is not a list of `name: value` lines")
    return {str(key): item for key, item in (value or {}).items()}


def _gist(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 2}: {error.problem}"
    return " ".join(str(error).split())


def _field_by_field(header: str, problem: str) -> dict[str, Any]:
    """People leave colons unquoted, and the CLI forgives it. Such a value is taken as it stands."""
    starts = list(FIELD_START.finditer(header))
    if not starts:
        raise Unreadable(f"has frontmatter that is not YAML ({problem}).")
    keys = [start[1] or start[2] for start in starts]
    _require_distinct(keys)
    fields: dict[str, Any] = {}
    for key, start, end in zip(keys, starts, [*(later.start() for later in starts[1:]), None], strict=True):
        value = header[start.end() : end]
        try:
            fields = _mapping(f"{key}: {value}") | fields
        except yaml.YAMLError:
            if value.lstrip().startswith("[") and "tools" in key.lower():
                raise Unreadable(f"has a {key} list that is not YAML ({problem}).") from None
            fields[key] = value.strip()
    return fields


def render(fields: Mapping[str, Any], body: str) -> str:
    """For the CLI, which ends the block at any `---`, even one inside a value."""
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}".replace("---", "--\\u002d")
        for key, value in fields.items()
        if re.fullmatch(r"\w+(-\w+)*", key)
    ]
    return "\n".join(["---", *lines, "---", "", body])
