"""The sweeps that purge what has expired, and scrub the database afterwards."""

import time
from datetime import UTC, datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from core import changes, scrubbing
from operations.purge import purging
from sessions_app.models import Session
from transcripts.models import HISTORY_TOPIC, ArchivedFile, Trashed
from transcripts.options import ARCHIVE_DAYS, TRASH_DAYS
from transcripts.scanning.readers import Sweep
from transcripts.storage.sweeps import every_s

LEFTOVERS_EVERY_S = 10.0


def sweep_trash() -> None:
    expired = Trashed.objects.filter(at__lt=timezone.now() - timedelta(days=TRASH_DAYS.get()))
    for conversation_id, trashed_at in list(expired.values_list("pk", "at")):
        purging.purge_if_unused(conversation_id, action="conversation.purge", ended_at=trashed_at)


def sweep_expired() -> None:
    if not (days := ARCHIVE_DAYS.get()):
        return
    cutoff = time.time_ns() - days * 86_400 * 10**9
    old = (
        ArchivedFile.objects.exclude(claude_session_id__in=Trashed.objects.values("pk"))
        .values("claude_session_id")
        .annotate(last_written=Max("mtime_ns"))
        .filter(last_written__lt=cutoff)
    )
    for row in list(old.exclude(claude_session_id="")):
        ended_at = datetime.fromtimestamp(row["last_written"] / 10**9, UTC)
        purging.purge_if_unused(row["claude_session_id"], action="conversation.expire", ended_at=ended_at)


def sweep_database() -> None:
    if scrubbing.is_due():
        running = Session.objects.filter(status=Session.Status.RUNNING)
        busy = running.filter(activity__in=[Session.Activity.STARTING, Session.Activity.WORKING])
        scrubbing.catch_up(is_busy=busy.exists())
        changes.announce(HISTORY_TOPIC)


SWEEPS = (
    Sweep("trash", sweep_trash, every_s),
    Sweep("expiry", sweep_expired, every_s),
    Sweep("purges", purging.finish_pending, lambda: LEFTOVERS_EVERY_S),
    Sweep("scrub", sweep_database, lambda: LEFTOVERS_EVERY_S),
)
