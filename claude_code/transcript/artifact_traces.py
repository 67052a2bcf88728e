"""What a transcript says that an agent made. It reads no file, and pairs a path with an address only where
one record has both."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from claude_code.config_folder.config import section
from claude_code.transcript import mentions, messages
from claude_code.transcript.artifact_kinds import HOSTED_URL, SUFFIXES, ArtifactAction
from claude_code.transcript.messages import Message, MessageKind, Record, text_at
from claude_code.transcript.recorded_edits import RecordedEdit
from claude_code.transcript.records import Chunk

FILE_TOOLS = {
    "Artifact": ArtifactAction.PUBLISHED,
    "Write": ArtifactAction.WROTE,
    "Edit": ArtifactAction.WROTE,
    "MultiEdit": ArtifactAction.WROTE,
    "Read": ArtifactAction.VIEWED,
}
RUNNING_TOOLS = ("Bash", "PowerShell", "mcp__")
EDIT_KEYS = {"newString", "edits"}
REMEMBERED_CALLS = 32
REMEMBERED_RUNS = 12
REMEMBERED_TEXTS = 32
CLOCK_SLACK_S = 0.02  # a file's time comes from a coarser clock than a record's

_PUBLISHED = re.compile(rf"Published (/.{{1,4096}}) at ({HOSTED_URL.pattern})")
_GIT_ALONE = re.compile(r"\s*git\s[^;&|>\n]*(?:(?:;|&&|\n)\s*git\s[^;&|>\n]*)*")


class Trace(NamedTuple):
    action: ArtifactAction
    at: float
    message_id: str
    path: str = ""
    url: str = ""
    title: str = ""
    edit: RecordedEdit | None = None  # the record of a Write or an Edit


class _Call(NamedTuple):
    """A tool call that has no result yet."""

    tool: str
    at: float
    folder: str
    paths: list[str]


class ArtifactTracer:
    """Reads one transcript's chunks in order. All that it remembers is in `memo`, as JSON."""

    def __init__(self, memo: dict[str, Any], *, cwd: str, fallback_time: float) -> None:
        self._calls: dict[str, Any] = memo.setdefault("calls", {})
        self._runs: list[Any] = memo.setdefault("runs", [])
        self._texts: dict[str, str] = memo.setdefault("texts", {})
        self._cwd = cwd
        self._memo = memo
        self._fallback_time = fallback_time

    def traces(self, chunk: Chunk) -> Iterator[Trace]:
        for offset, record, said in messages.decoded(chunk):
            if not said and record.get("type") == "frame-link":
                path, url = text_at(record, "path"), text_at(record, "frameUrl")
                yield self._published(
                    Trace(ArtifactAction.PUBLISHED, self._time(record), ""), record, path, url
                )
            if record.get("type") == "attachment":  # how the CLI reports that someone else edited a file
                self._texts.pop(text_at(section(record, "attachment"), "filename"), None)
            for position, message in enumerate(said):
                if message.kind is MessageKind.TOOL_CALL:
                    self._remember(message, self._time(record), self._folder(record))
                elif message.kind is MessageKind.TOOL_RESULT:
                    here = Trace(ArtifactAction.NAMED, self._time(record), f"{offset}-{position}")
                    yield from self._of_result(here, message, record)
                elif message.kind is MessageKind.ASSISTANT:
                    yield from self._of_reply(f"{offset}-{position}", message, record)

    def as_written(self, named: Trace, modified_at: float) -> Trace | None:
        """Takes a named file for the agent's if it was last changed while one of its last commands ran."""
        for start, end, message_id in reversed(self._runs):
            if start - CLOCK_SLACK_S <= modified_at <= end + CLOCK_SLACK_S:
                return Trace(ArtifactAction.WROTE, end, message_id, named.path)
        return None

    def remember_text(self, path: str, key: str) -> None:
        """Keeps the caller's key for what a file now holds, until something else may have changed it."""
        self._texts[path] = key
        if len(self._texts) > REMEMBERED_TEXTS:
            del self._texts[next(iter(self._texts))]

    def take_text(self, path: str) -> str | None:
        """Returns and forgets the key that `remember_text` was given."""
        return self._texts.pop(path, None)

    def _time(self, record: Record) -> float:
        """A record's time, or that of the one before if it has none."""
        if moment := messages.written_at(record):
            self._memo["at"] = moment.timestamp()
        return float(self._memo.get("at", self._fallback_time))

    def _folder(self, record: Record) -> str:
        return text_at(record, "cwd") or self._cwd

    def _remember(self, call: Message, at: float, folder: str) -> None:
        if call.tool in FILE_TOOLS:
            path = mentions.resolved(text_at(call.details, "file_path")[:4096], folder)
            if not (path.lower().endswith(SUFFIXES) or (path and call.tool == "Artifact")):
                return
            paths = [path]
            if call.tool == "Read":  # the CLI demands one once the file has changed
                self._texts.pop(path, None)
        elif call.tool.startswith(RUNNING_TOOLS):
            self._texts.clear()
            command, folder = mentions.after_cd(text_at(call.details, "command"), folder)
            if _GIT_ALONE.fullmatch(command):  # what a checkout writes is not the agent's work
                return
            texts = [command] if command else [text_at(call.details, name) for name in call.details]
            paths = mentions.paths("\n".join(texts), folder)
        else:
            return
        self._calls[call.tool_id] = _Call(call.tool, at, folder, paths)
        if len(self._calls) > REMEMBERED_CALLS:
            del self._calls[next(iter(self._calls))]

    def _of_result(self, here: Trace, result: Message, record: Record) -> Iterator[Trace]:
        noted, folder = result.details, self._folder(record)
        call = _Call(*self._calls.pop(result.tool_id, ("", here.at, folder, [])))
        if call.tool.startswith(RUNNING_TOOLS):  # a command may write a file and then fail
            self._runs[:] = [*self._runs[1 - REMEMBERED_RUNS :], (call.at, here.at, here.message_id)]
            for path in dict.fromkeys([*call.paths, *mentions.paths(result.text, call.folder)]):
                yield here._replace(path=path)
        elif result.is_error:
            return
        elif call.tool == "Artifact" or ("url" in noted and noted.keys() & {"path", "title"}):
            path, url = text_at(noted, "path"), text_at(noted, "url")
            if not url and (said := _PUBLISHED.match(result.text)):
                path, url = said.groups()
            if not (path or url) and call.paths:
                path = call.paths[0]
            if call.tool or HOSTED_URL.match(url):
                yield self._published(here._replace(title=text_at(noted, "title")), record, path, url)
        elif "filePath" in noted and (noted.get("type") in ("create", "update") or noted.keys() & EDIT_KEYS):
            path = mentions.resolved(text_at(noted, "filePath"), folder)
            if path.lower().endswith(SUFFIXES):
                yield here._replace(action=ArtifactAction.WROTE, path=path, edit=RecordedEdit(noted))
        elif call.tool:
            yield here._replace(action=FILE_TOOLS[call.tool], path=call.paths[0])
            yield here._replace(path=call.paths[0])
        elif text_at(noted, "stdout"):
            yield from (here._replace(path=path) for path in mentions.paths(result.text, folder))

    def _of_reply(self, message_id: str, reply: Message, record: Record) -> Iterator[Trace]:
        for path in mentions.paths(reply.text, self._folder(record)):
            yield Trace(ArtifactAction.NAMED, self._time(record), message_id, path=path)
        for url in mentions.urls(reply.text):
            yield Trace(ArtifactAction.LINKED, self._time(record), message_id, url=url)

    def _published(self, here: Trace, record: Record, path: str, url: str) -> Trace:
        hosted = HOSTED_URL.match(url)
        path = mentions.resolved(path, self._folder(record))
        return here._replace(action=ArtifactAction.PUBLISHED, path=path, url=hosted[0] if hosted else "")
