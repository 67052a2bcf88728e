"""What is kept, where, and how much room it takes."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from core import scrubbing
from transcripts.models import ArchivedFile, Trashed
from transcripts.options import ARCHIVE_DAYS, EXCLUDED, TRASH_DAYS
from transcripts.storage import places


@dataclass(frozen=True)
class DiskUse:
    archive_folder: str
    archived_files: int
    original_bytes: int
    archive_bytes: int
    archive_retention_days: int
    trashed_conversations: int
    trash_bytes: int
    trash_retention_days: int
    excluded_folders: list[str]
    is_scrub_due: bool


def measure() -> DiskUse:
    archive = ArchivedFile.objects.aggregate(
        archived_files=Count("pk"),
        original_bytes=Sum("size", default=0),
        archive_bytes=Sum("stored_size", default=0) + Sum("earlier_size", default=0),
    )
    trash = Trashed.objects.aggregate(trashed_conversations=Count("pk"), trash_bytes=Sum("size", default=0))
    return DiskUse(
        archive_folder=str(places.archive_folder()),
        archive_retention_days=ARCHIVE_DAYS.get(),
        trash_retention_days=TRASH_DAYS.get(),
        excluded_folders=EXCLUDED.get(),
        is_scrub_due=scrubbing.is_due(),
        **{name: int(value) for name, value in (archive | trash).items()},
    )
