from transcripts.models.files import TRANSCRIPTS_TOPIC, ScanCursor, TranscriptFile

__all__ = ["TRANSCRIPTS_TOPIC", "ScanCursor", "TranscriptFile"]
