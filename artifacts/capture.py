"""Feeds artifacts from the scanner. Files are copied while parsing, outside any transaction."""

import contextlib
import functools
import time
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
from core.models import Host
from node.files.data import FileContent, Roots
from node.wire.data import HostUnreachable
from transcripts.mirror import copying, limits
from transcripts.scanning.readers import Extractor, Found, Source
from transcripts.storage import exclusions

MAX_KEY_BYTES = 2000  # of a path or an address; PostgreSQL indexes no more than 2,700
REST_S = 30.0
ROUNDING_S = 0.001  # a transcript keeps whole milliseconds


class ArtifactExtractor(Extractor[ArtifactSighting]):
    """The scanner's reader that finds artifacts in transcripts, and copies their files."""

    name = "artifacts"
    priority = 40

    def __init__(self) -> None:
        self._resting_until: dict[int | None, float] = {}  # by host

    def wanted(self) -> Callable[[Source], bool]:
        is_allowed = exclusions.allowed()
        self._kinds, self.most_rows = options.KINDS.get(), options.BATCH_RECORDS.get()
        self._roots_on = functools.cache(roots.current)
        states = dict(Host.objects.exclude(phase=Host.Phase.GONE).values_list("pk", "state"))
        self._reachable = {None, *(pk for pk, state in states.items() if state == Host.State.ONLINE)}
        # An offline host's lines wait, since its files could not be copied now. A lost one's are only listed.
        waiting: set[int | None] = {pk for pk, state in states.items() if state == Host.State.OFFLINE}
        waiting |= {pk for pk, until in self._resting_until.items() if until > time.monotonic()}
        return lambda source: (
            bool(source.claude_session_id) and is_allowed(source) and source.host_id not in waiting
        )

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> Sequence[ArtifactSighting]:
        """A host that fails to answer is left alone for a while, since every scan waits for it."""
        self._host_id = source.host_id
        try:
            return self._sightings(source, chunk, memo)
        except HostUnreachable:
            if not self._is_resting():
                self._resting_until[self._host_id] = time.monotonic() + REST_S
            raise

    def end_rest(self, host_id: int) -> None:
        """Has the next scan try a host that failed to answer, since there will be no later one."""
        self._resting_until.pop(host_id, None)

    def _is_resting(self) -> bool:
        return self._resting_until.get(self._host_id, 0) > time.monotonic()

    def _require_answers(self) -> None:
        if self._is_resting():
            raise HostUnreachable("Its host did not answer.")

    def _roots(self) -> Roots:
        self._require_answers()
        return self._roots_on(self._host_id)

    def _sightings(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> list[ArtifactSighting]:
        tracer = ArtifactTracer(memo, cwd=source.cwd, fallback_time=source.mtime_ns / 1e9)
        ahead_s = 0.0 if self._host_id is None else copying.of(self._host_id).ahead_ns / 1e9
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
                        clock_ahead_s=ahead_s,
                    )
                )
        return sightings

    def _if_written(self, named: Trace, tracer: ArtifactTracer) -> Trace | None:
        if self._host_id not in self._reachable:
            return None
        self._require_answers()
        with limits.answering(self._host_id) as node:
            changed_at = node.files.changed_at(named.path)
        return None if changed_at is None else tracer.as_written(named, changed_at)

    def _copy(
        self, trace: Trace, at: datetime, tracer: ArtifactTracer
    ) -> tuple[store.Copy | None, datetime | None]:
        """Stores what the turn wrote, or else the file as it is now. Also returns `Version.read_at`.

        A full disk raises, so that the scanner reports it and reads these lines again.
        """
        if self._host_id not in self._reachable:
            return None, None
        allowed = self._roots()
        try:
            with limits.answering(self._host_id) as node:
                node.files.checked_path(allowed, trace.path)
            content, read_at = self._as_recorded(trace, tracer), None
            if content is None:
                live = roots.read(allowed, trace.path, self._host_id)
                content, read_at = live.content, read_time(live, turn_at=at)
            allowed.check_size(trace.path, len(content))
        except HostUnreachable:
            raise
        except Refusal:
            return None, None
        if self._host_id is not None:
            copying.of(self._host_id).allowance.take_artifact(len(content))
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
                live = roots.read(self._roots(), trace.path, self._host_id).content
                return live if live.replace(b"\r\n", b"\n") == content else content
        return content

    def store(self, batch: Sequence[Found[ArtifactSighting]]) -> None:
        services.record([sighting for found in batch for sighting in found.rows])


def read_time(live: FileContent, *, turn_at: datetime) -> datetime | None:
    """A copy's `Version.read_at`: now, unless the file is as the turn left it."""
    return None if live.changed_at <= turn_at.timestamp() + ROUNDING_S else datetime.now(UTC)


def _fits(key: str) -> bool:
    return storable(key) == key and len(key.encode()) <= MAX_KEY_BYTES
