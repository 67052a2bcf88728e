"""Feeds artifacts from the scanner. Files are copied while parsing, outside any transaction."""

import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from artifacts import options, roots, rows, store
from artifacts.rows import Sighting
from claude_code import artifact_kinds
from claude_code.artifact_kinds import Deed
from claude_code.messages import readable
from claude_code.records import Chunk, storable
from claude_code.records_artifacts import Trace, Tracer
from core.errors import Refusal
from transcripts.keeping import exclusions
from transcripts.scanning.readers import Extractor, Found, Source

MAX_KEY_BYTES = 2000  # of a path or an address; PostgreSQL indexes no more than 2,700


class Capturer(Extractor[Sighting]):
    name = "artifacts"
    priority = 40

    def wanted(self) -> Callable[[Source], bool]:
        is_allowed = exclusions.allowed()
        self._roots, self._kinds = roots.current(), options.KINDS.get()
        self.most_rows = options.BATCH_RECORDS.get()
        return lambda source: bool(source.claude_session_id) and is_allowed(source)

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> Sequence[Sighting]:
        tracer = Tracer(memo, cwd=source.cwd, fallback_time=source.mtime_ns / 1e9)
        sightings = []
        for found in tracer.traces(chunk):
            if not (_fits(found.path) and _fits(found.url)):
                continue
            trace = self._if_written(found, tracer) if found.deed is Deed.NAMED else found
            kind = trace and artifact_kinds.kind_of(trace.deed, trace.path, trace.url, enabled=self._kinds)
            if trace and kind:
                sightings.append(
                    Sighting(
                        conversation_id=source.claude_session_id,
                        kind=kind,
                        path=trace.path,
                        url=trace.url,
                        title=readable(trace.title, 200),
                        at=datetime.fromtimestamp(trace.at, UTC),
                        agent_id=source.agent_id,
                        message_id=trace.message_id,
                        copy=self._copy(trace) if trace.path else None,
                    )
                )
        return sightings

    def _if_written(self, named: Trace, tracer: Tracer) -> Trace | None:
        try:
            return tracer.as_written(named, os.lstat(named.path).st_mtime)
        except OSError:
            return None

    def _copy(self, trace: Trace) -> store.Copy | None:
        """A full disk raises, so that the scanner reports it and reads these lines again."""
        try:
            if trace.content is None:
                content = self._roots.read(trace.path)
            else:
                content = trace.content.encode(errors="replace")
                self._roots.resolve(trace.path)
                self._roots.check_size(trace.path, len(content))
        except Refusal:
            return None
        return store.put(content, name=trace.path)

    def store(self, batch: Sequence[Found[Sighting]]) -> None:
        rows.record([sighting for found in batch for sighting in found.rows])


def _fits(key: str) -> bool:
    return storable(key) == key and len(key.encode()) <= MAX_KEY_BYTES
