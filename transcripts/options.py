"""This app's settings."""

import os

from django.core.exceptions import ValidationError

from claude_code.transcript import lines
from claude_code.transcript.records import storable
from core.options import Option

MAX_LINE_BYTES = Option(
    "artifact_scan_max_line_bytes",
    lines.MAX_LINE_BYTES,
    "A transcript line with more bytes than this is skipped and reported, for usage and search too.",
    minimum=1 << 20,
    maximum=1 << 30,
)
UNKNOWN_ALERT_PCT = Option(
    "transcript_unknown_alert_pct",
    5.0,
    "Warn when more than this share of transcripts is of no known kind, a sign that the layout has changed.",
    maximum=100,
)
MAX_DAYS = 36_500
TRASH_DAYS = Option(
    "claude_trash_retention_days", 7, "Days until a conversation in the trash is purged.", 1, MAX_DAYS
)
ARCHIVE_DAYS = Option(
    "transcript_archive_retention_days",
    0,
    "A conversation that only the archive still has is dropped this many days after it was last written. "
    "0 keeps it for ever.",
    maximum=MAX_DAYS,
)
SWEEP_INTERVAL_MS = Option(
    "trash_sweep_interval_ms", 3_600_000, "How often the trash and the archive are swept.", minimum=1000
)


def _check_folders(folders: list[object]) -> None:
    for folder in folders:
        if not isinstance(folder, str) or storable(folder) != folder or not os.path.isabs(expanded(folder)):
            raise ValidationError(f'{folder!r} is not a whole path. Give a list such as ["/srv/private"].')
        if "*" in folder and not os.path.isdir(expanded(folder)):
            raise ValidationError(
                f"{folder!r} would match nothing. Give a folder: all below it is left out too."
            )


EXCLUDED: Option[list[str]] = Option(
    "transcript_excluded_folders",
    [],
    "Conversations held in these folders, or below them, are left out of the archive and of search.",
    check=_check_folders,
)


def expanded(folder: str) -> str:
    return os.path.expanduser(folder.strip())
