"""Markdown that opens with a YAML block, as the CLI's skills and agents do."""

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from claude_code.definitions.header_yaml import (
    CliLoader,
    Loader,
    RepeatedField,
    StrictLoader,
    mapping,
    require_distinct,
)

MAX_BYTES = 1024 * 1024
MAX_HEADER_CHARACTERS = 128 * 1024
OPENING = re.compile(r"\s*---[ \t]*\n")
CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.MULTILINE)
LOOSE_CLOSING = re.compile(r"---+[ \t]*\n?")
CONTROL = re.compile(r"[\x01-\x08\x0b-\x1f\x7f]")
ONE_LINE_FIELD = re.compile(r"^([\w-]+):[ \t]+(\S.*)$", re.MULTILINE)
QUOTED_OR_BLOCK = re.compile(r"([\"']).*\1|[|>][-+\d]{0,2}")
NEEDS_QUOTES = re.compile(r"[][{}*&#!|>%@`\x01-\x1f]|: ")
# Where a field starts in a block that is not YAML. A restriction is found even if it is indented or quoted.
FIELD_START = re.compile(
    r"^(?:(name|description|model|color|skills|hooks|effort|memory|license|version|context|agent|metadata"
    r"|author|globs|paths|tags"
    r"|permissionMode|maxTurns|mcpServers|argument-hint|when_to_use|user-invocable|disable-model-invocation)"
    r"|[^\w\n#]*((?i:(?:(?:dis)?allowed[-_]?)?tools)))[^\w\n:]*:",
    re.MULTILINE,
)


class Unreadable(Exception):
    """A file cannot be used. The message completes a sentence that starts with the file's name."""


class BadHeader(Unreadable):
    """The frontmatter cannot be read, though the text below it can."""

    def __init__(self, message: str, body: str) -> None:
        super().__init__(message)
        self.body = body


@dataclass(frozen=True)
class MarkdownFile:
    """A Markdown file's fields and body."""

    fields: dict[str, Any]
    body: str
    yaml_problem: str = ""  # why the block could not be read as it stands


def content_of(path: Path) -> bytes:
    """Enough of a file for `parse` to read it or to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}.") from None


def parse(content: bytes, *, like_cli: bool = False) -> MarkdownFile:
    """Splits a file into its fields and its body. One with no block has no fields.

    An import refuses whatever is doubtful, since a person is there to fix it. With `like_cli`, a file that
    the CLI would load is read as the CLI reads it.
    """
    text = _decoded(content, errors="replace" if like_cli else "strict")
    opening = OPENING.match(text)
    if opening is None:
        return MarkdownFile({}, text)
    closing = CLOSING.search(text, opening.end())
    if like_cli and not (closing := closing or LOOSE_CLOSING.search(text, opening.end())):
        return MarkdownFile({}, text)
    if closing is None:
        raise Unreadable("opens its frontmatter with --- and never closes it. Add a second --- line.")
    header, body = text[opening.end() : closing.start()], text[closing.end() :]
    if len(header) > MAX_HEADER_CHARACTERS:
        raise Unreadable(f"has frontmatter longer than the limit of {MAX_HEADER_CHARACTERS} characters.")
    try:
        return _read_header(header, body, CliLoader if like_cli else StrictLoader)
    except RepeatedField as error:
        raise Unreadable(f"has the field {error} twice. Keep one.") from None


def _decoded(content: bytes, errors: str) -> str:
    if len(content) > MAX_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_BYTES} bytes.")
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors))
    except UnicodeDecodeError as error:
        raise Unreadable(f"is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    if "\0" in text:
        raise Unreadable("is not UTF-8 text (it has NUL bytes). Save it as UTF-8.")
    return text


def _read_header(header: str, body: str, loader: Loader) -> MarkdownFile:
    """Tries YAML, then YAML with careless values quoted as the CLI does, and then one field at a time."""
    control = CONTROL.search(header)
    try:
        return MarkdownFile(mapping(header, loader), body)
    except yaml.YAMLError as error:
        problem = _gist(error)
    if not control or loader is CliLoader:
        with contextlib.suppress(yaml.YAMLError, RepeatedField):
            return MarkdownFile(mapping(_with_values_quoted(header), loader), body, problem)
    if control:  # it could hide a field
        raise BadHeader(f"has the control character {control[0]!r} in its frontmatter. Remove it.", body)
    return MarkdownFile(_field_by_field(header, body, problem, loader), body, problem)


def _with_values_quoted(header: str) -> str:
    def quoted(line: re.Match[str]) -> str:
        key, value = line[1], line[2].rstrip()
        is_list = value.startswith("[") and ("tools" in key.lower() or _is_yaml(line[0]))
        if is_list or QUOTED_OR_BLOCK.fullmatch(value) or not NEEDS_QUOTES.search(value):
            return f"{key}: {value}"
        if "tools" in key.lower() and _is_yaml(line[0]):  # a comment after the list stays a comment
            return line[0]
        return f"{key}: {json.dumps(value, ensure_ascii=False)}"

    indented = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), header)
    return ONE_LINE_FIELD.sub(quoted, indented)


def _is_yaml(line: str) -> bool:
    try:
        mapping(line, CliLoader)
    except yaml.YAMLError:
        return False
    return True


def _gist(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 2}: {error.problem}"
    return " ".join(str(error).split())


def _field_by_field(header: str, body: str, problem: str, loader: Loader) -> dict[str, Any]:
    """Splits the block at the fields that are known. A value that is not YAML is taken as it stands."""
    starts = list(FIELD_START.finditer(header))
    if not starts:
        raise BadHeader(f"has frontmatter that is not YAML ({problem}).", body)
    keys = [start[1] or start[2] for start in starts]
    if loader is StrictLoader:
        require_distinct(keys)
    fields: dict[str, Any] = {}
    for key, start, end in zip(keys, starts, [*(later.start() for later in starts[1:]), None], strict=True):
        value = header[start.end() : end]
        try:
            read = mapping(f"{key}: {value}", loader)
            fields = read | fields | {key: read[key]}
        except yaml.YAMLError:
            if value.lstrip().startswith("[") and "tools" in key.lower():
                raise BadHeader(f"has a {key} list that is not YAML ({problem}).", body) from None
            fields[key] = value.strip()
    return fields


def render(fields: Mapping[str, Any], body: str) -> str:
    """Writes a file for the CLI, which ends the block at any `---`, even one inside a value."""
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}".replace("---", "--\\u002d")
        for key, value in fields.items()
        if re.fullmatch(r"\w+(-\w+)*", key)
    ]
    return "\n".join(["---", *lines, "---", "", body])
