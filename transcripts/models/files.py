from django.db import models

from core.models import Account

TRANSCRIPTS_TOPIC = "transcripts"


class TranscriptFile(models.Model):
    """A `.jsonl` file under an account's `projects` folder. The row outlives the file.

    Only the scanner and the indexer's jobs write these rows, inside `scanning.lock.exclusive()`.
    """

    class Kind(models.TextChoices):
        PRIMARY = "primary"
        SUBAGENT = "subagent"
        UNKNOWN = "unknown"

    path = models.TextField(unique=True)
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    # A sub-agent's is its parent's. It is empty when neither the path nor the records tell.
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)
    agent_id = models.CharField(max_length=100, blank=True)
    cwd = models.TextField(blank=True, help_text="From the first record that has one.")
    size = models.BigIntegerField(default=0)
    mtime_ns = models.BigIntegerField(default=0)
    is_gone = models.BooleanField(default=False)
    error = models.CharField(max_length=300, blank=True, help_text="Why it could not be read.")

    class Meta:
        db_table = "transcript_files"

    def __str__(self) -> str:
        return self.path


class ScannedRoot(models.Model):
    """The real `projects` folder in which an account's transcripts were last looked for."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="+")
    path = models.TextField()

    class Meta:
        db_table = "transcript_roots"

    def __str__(self) -> str:
        return self.path


class ScanCursor(models.Model):
    """How far one extractor or file step has come in one file."""

    file = models.ForeignKey(TranscriptFile, models.CASCADE, related_name="cursors", db_index=False)
    reader = models.CharField(max_length=40)
    version = models.IntegerField()
    offset = models.BigIntegerField(default=0)
    fingerprint = models.CharField(max_length=64, help_text="Tells whether what was read is still there.")
    stamp = models.CharField(
        max_length=80, blank=True, help_text="The state in which it was read to its end."
    )
    memo = models.TextField(blank=True, help_text="The extractor's own notes, as JSON.")
    problems = models.TextField(blank=True, help_text="Counts by kind, as JSON.")

    class Meta:
        db_table = "transcript_cursors"
        constraints = [models.UniqueConstraint(fields=["file", "reader"], name="one_cursor_per_reader")]

    def __str__(self) -> str:
        return f"{self.reader} at {self.offset}"
