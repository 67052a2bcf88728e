"""Hands the mirror of a host that is gone for good to the archive, which takes less room and can expire."""

import dataclasses
import logging
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from claude_code.transcript import layout, side_files
from core import changes
from core.models import Host
from transcripts.mirror import copying, places
from transcripts.models import HISTORY_TOPIC, TranscriptFile
from transcripts.scanning.readers import UNFINISHED, Source, Sweep
from transcripts.storage import archive, exclusions
from transcripts.storage.sweeps import every_s

logger = logging.getLogger(__name__)

KEEP_DESTROYED_S = 30 * 86_400  # as long as Claude Code keeps a transcript
SLICE_S = 0.3  # live turns wait while a sweep runs


def sweep() -> object:
    host_ids = [int(folder.name) for folder in places.top().glob("*") if folder.name.isdecimal()]
    if not host_ids:
        return None
    phases = dict(Host.objects.values_list("pk", "phase"))
    old = [pk for pk in host_ids if pk not in phases or (phases[pk] == Host.Phase.GONE and _is_stale(pk))]
    deadline = time.monotonic() + SLICE_S
    return None if all(_retire(host_id, deadline) for host_id in old) else UNFINISHED


def _is_stale(host_id: int) -> bool:
    times = (path.stat().st_mtime for path in side_files.plain_files(places.folder(host_id)))
    return all(time.time() - written_at > KEEP_DESTROYED_S for written_at in times)


def _retire(host_id: int, deadline: float) -> bool:
    """Returns False if the time ran out. What the archive does not take stays, until it is purged."""
    mirror, is_allowed = copying.of(host_id), exclusions.allowed()
    with mirror.locked():
        if Host.objects.filter(pk=host_id).exclude(phase=Host.Phase.GONE).exists():
            return True  # its pool is making it again
        mirror.files.count()
        mirror.files.remove_drafts()
        for name in mirror.files.names():
            if places.is_spool(name) or _archive(mirror.folder / name, name, is_allowed):
                mirror.files.remove(name)
                changes.announce(HISTORY_TOPIC)
                if time.monotonic() > deadline:
                    return False
        if not mirror.files.names():
            shutil.rmtree(mirror.folder.parent)
            copying.forget(host_id)
    return True


def _archive(path: Path, name: str, is_allowed: Callable[[Source], bool]) -> bool:
    known = TranscriptFile.objects.filter(path=path).values_list("claude_session_id", flat=True).first()
    conversation_id = places.conversation_of(name) if known is None else known
    source = Source(0, str(path), 0, *layout.identify(str(path)), 0, 0)
    if not is_allowed(dataclasses.replace(source, claude_session_id=conversation_id)):
        return False
    try:
        archive.keep_for_good(path, conversation_id)
    except OSError as error:
        logger.warning("%s stays in its mirror, since it could not be archived: %s", path, error)
        return False
    return True


SWEEP = Sweep("old mirrors", sweep, every_s)
