from transcripts.models.files import TRANSCRIPTS_TOPIC, ScanCursor, TranscriptFile
from transcripts.models.history import HISTORY_TOPIC, ArchivedFile, Outline, Passage, Trashed

__all__ = [
    "HISTORY_TOPIC",
    "TRANSCRIPTS_TOPIC",
    "ArchivedFile",
    "Outline",
    "Passage",
    "ScanCursor",
    "TranscriptFile",
    "Trashed",
]
