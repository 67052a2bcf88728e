from transcripts.models.files import TRANSCRIPTS_TOPIC, ScanCursor, ScannedRoot, TranscriptFile
from transcripts.models.history import (
    HISTORY_TOPIC,
    ArchivedFile,
    MaskingPass,
    Outline,
    Passage,
    PendingPurge,
    Trashed,
)

__all__ = [
    "HISTORY_TOPIC",
    "TRANSCRIPTS_TOPIC",
    "ArchivedFile",
    "MaskingPass",
    "Outline",
    "Passage",
    "PendingPurge",
    "ScanCursor",
    "ScannedRoot",
    "TranscriptFile",
    "Trashed",
]
