"""Copies the files of artifacts that are already listed. All of it runs under the scan lock."""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from artifacts import options, roots, services, store
from artifacts.capture import ArtifactExtractor, read_time
from artifacts.models import Artifact
from common.errors import Refusal
from core.models import Project
from node.files.data import Roots
from node.wire.data import HostUnreachable
from transcripts.mirror import copying, limits
from transcripts.models import ScanCursor
from transcripts.scanning import lock
from transcripts.scanning.readers import UNFINISHED
from transcripts.storage import exclusions

CHECK_ROOTS_EVERY_S = 3.0
SLICE_S = 0.3  # live turns wait while a sweep runs


@dataclass
class CopyRound:
    """One pass over a machine's artifacts. It can stop, and go on after the lock was let go."""

    host_id: int | None
    again: bool = False  # also those that have a copy
    last_id: int = 0
    has_more_to_scan: bool = False

    def run(self, deadline: float = math.inf) -> bool:
        """Returns whether it has finished. A machine whose artifacts all have copies is asked nothing."""
        own = Artifact.objects.filter(deleted_at=None, conversation__host_id=self.host_id)
        with_files = own.exclude(local_path=None).exclude(conversation__in=exclusions.conversations())
        allowed = None
        for batch in batches(with_files.filter(pk__gt=self.last_id)):
            if wanted := [artifact for artifact in batch if self.again or not _is_stored(artifact)]:
                allowed = allowed or roots.current(self.host_id)
                for artifact in self._readable(allowed, wanted):
                    self._copy(allowed, artifact)
                    self.last_id = artifact.pk
                    if time.monotonic() > deadline:
                        return False
            self.last_id = batch[-1].pk
            if time.monotonic() > deadline:
                return False
        return True

    def _readable(self, allowed: Roots, artifacts: list[Artifact]) -> list[Artifact]:
        """Asks once for all, since most files that have no copy are gone."""
        paths = [path for artifact in artifacts if allowed.holds(path := artifact.local_path or "")]
        with limits.answering(self.host_id) as node:
            there = set(node.files.readable(allowed, paths)).intersection(paths) if paths else set()
        return [artifact for artifact in artifacts if artifact.local_path in there]

    def _copy(self, allowed: Roots, artifact: Artifact) -> None:
        path = artifact.local_path or ""
        try:
            live = roots.read(allowed, path, self.host_id)
        except HostUnreachable:
            raise
        except Refusal:
            return
        if self.host_id is not None:
            copying.of(self.host_id).allowance.take_artifact(len(live.content))
        copy = store.put(live.content, name=path)
        if copy.sha256 == artifact.sha256:
            return
        is_first = not artifact.version_count
        services.add_copy(artifact, copy, read_time(live, turn_at=artifact.updated_at))
        if is_first:  # its transcript is read again, for what each turn wrote
            self.has_more_to_scan = True
            with lock.exclusive():  # which makes the scanner load its cursors again
                ScanCursor.objects.filter(
                    reader=ArtifactExtractor.name, file__claude_session_id=artifact.conversation_id
                ).delete()


class RootsSweep:
    """A sweep that copies what a new project or a higher limit has brought within reach."""

    def __init__(self) -> None:
        self._known: dict[int | None, object] = {}  # what decides each machine's roots
        self._rounds: dict[int | None, CopyRound] = {}

    def __call__(self) -> object:
        for host_id in (None, *roots.online_hosts()):
            if (choice := _choice(host_id)) != self._known.get(host_id):
                self._known[host_id], self._rounds[host_id] = choice, CopyRound(host_id)
        deadline = time.monotonic() + SLICE_S
        while self._rounds:
            host_id, copy_round = self._rounds.popitem()
            with contextlib.suppress(Refusal):
                if not copy_round.run(deadline):
                    self._rounds[host_id] = copy_round
                    return UNFINISHED
        return None


def _choice(host_id: int | None) -> object:
    """A host is not asked for its roots, since every scan would wait."""
    if host_id is None:
        return roots.current()
    projects = set(Project.objects.filter(host=host_id).values_list("path", flat=True))
    return projects, options.ROOTS.get(), options.MAX_BYTES.get()


def batches(artifacts: QuerySet[Artifact]) -> Iterator[list[Artifact]]:
    last, size = 0, options.BATCH_RECORDS.get()
    while batch := list(artifacts.filter(pk__gt=last).order_by("pk")[:size]):
        yield batch
        last = batch[-1].pk


def _is_stored(artifact: Artifact) -> bool:
    return bool(artifact.sha256 and store.path_of(artifact.sha256).exists())
