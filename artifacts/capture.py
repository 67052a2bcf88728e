"""Feeds artifacts from the scanner. Files are copied while parsing, outside any transaction."""

import contextlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from artifacts import options, roots, services, store
from artifacts.services import ArtifactSighting
from claude_code.transcript import artifact_kinds
from claude_code.transcript.artifact_kinds import ArtifactAction
from claude_code.transcript.artifact_traces import ArtifactTracer, Trace
from claude_code.transcript.messages import readable
from claude_code.transcript.records import Chunk, storable
from common.errors import Refusal
from core import nodes
from node.files.data import FileContent
from transcripts.scanning.readers import Extractor, Found, Source
from transcripts.storage import exclusions

MAX_KEY_BYTES = 2000  # of a path or an address; PostgreSQL indexes no more than 2,700
ROUNDING_S = 0.001  # a transcript keeps whole milliseconds


class ArtifactExtractor(Extractor[ArtifactSighting]):
    """The scanner's reader that finds artifacts in transcripts, and copies their files."""

    name = "artifacts"
    priority = 40

    def wanted(self) -> Callable[[Source], bool]:
        is_allowed = exclusions.allowed()
        self._roots, self._kinds = roots.current(), options.KINDS.get()
        self.most_rows = options.BATCH_RECORDS.get()
        return lambda source: bool(source.claude_session_id) and is_allowed(source)

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> Sequence[ArtifactSighting]:
        tracer = ArtifactTracer(memo, cwd=source.cwd, fallback_time=source.mtime_ns / 1e9)
        sightings = []
        for found in tracer.traces(chunk):
            if not (_fits(found.path) and _fits(found.url)):
                continue
            trace = self._if_written(found, tracer) if found.action is ArtifactAction.NAMED else found
            kind = trace and artifact_kinds.kind_of(trace.action, trace.path, trace.url, enabled=self._kinds)
            if trace and kind:
                at = datetime.fromtimestamp(trace.at, UTC)
                copy, read_at = self._copy(trace, at, tracer) if trace.path else (None, None)
                sightings.append(
                    ArtifactSighting(
                        conversation_id=source.claude_session_id,
                        kind=kind,
                        path=trace.path,
                        url=trace.url,
                        title=readable(trace.title, 200),
                        at=at,
                        agent_id=source.agent_id,
                        message_id=trace.message_id,
                        copy=copy,
                        read_at=read_at,
                    )
                )
        return sightings

    def _if_written(self, named: Trace, tracer: ArtifactTracer) -> Trace | None:
        changed_at = nodes.local().files.changed_at(named.path)
        return None if changed_at is None else tracer.as_written(named, changed_at)

    def _copy(
        self, trace: Trace, at: datetime, tracer: ArtifactTracer
    ) -> tuple[store.Copy | None, datetime | None]:
        """Stores what the turn wrote, or else the file as it is now. Also returns `Version.read_at`.

        A full disk raises, so that the scanner reports it and reads these lines again.
        """
        try:
            nodes.local().files.checked_path(self._roots, trace.path)
            content, read_at = self._as_recorded(trace, tracer), None
            if content is None:
                live = nodes.local().files.read(self._roots, trace.path)
                content, read_at = live.content, read_time(live, turn_at=at)
            self._roots.check_size(trace.path, len(content))
        except Refusal:
            return None, None
        copy = store.put(content, name=trace.path)
        if trace.edit and not read_at:
            tracer.remember_text(trace.path, copy.sha256)
        return copy, read_at

    def _as_recorded(self, trace: Trace, tracer: ArtifactTracer) -> bytes | None:
        if trace.edit is None:
            return None
        earlier = tracer.take_text(trace.path)
        stored = store.get(earlier) if earlier and not trace.edit.follows_unseen_change else None
        before = None if stored is None else stored.decode(errors="replace").replace("\r\n", "\n")
        if (text := trace.edit.text_after(before)) is None:
            return None
        content = text.encode(errors="replace")
        # The record of an edit has plain line feeds, whatever the file has.
        with contextlib.suppress(Refusal):
            if "content" not in trace.edit.noted:
                live = nodes.local().files.read(self._roots, trace.path).content
                return live if live.replace(b"\r\n", b"\n") == content else content
        return content

    def store(self, batch: Sequence[Found[ArtifactSighting]]) -> None:
        services.record([sighting for found in batch for sighting in found.rows])


def read_time(live: FileContent, *, turn_at: datetime) -> datetime | None:
    """A copy's `Version.read_at`: now, unless the file is as the turn left it."""
    return None if live.changed_at <= turn_at.timestamp() + ROUNDING_S else datetime.now(UTC)


def _fits(key: str) -> bool:
    return storable(key) == key and len(key.encode()) <= MAX_KEY_BYTES
