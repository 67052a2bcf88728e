from django.db import models

from core.models import Conversation
from transcripts.models.files import TranscriptFile

HISTORY_TOPIC = "history"
PURGED = "[purged]"  # stands where a text was, in a row that stays


class Outline(models.Model):
    """What the history page says about a conversation that has messages."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="outline"
    )
    file = models.ForeignKey(TranscriptFile, models.CASCADE, related_name="+")
    title = models.TextField(blank=True)
    first_prompt = models.TextField(blank=True)
    git_branch = models.TextField(blank=True)
    model = models.TextField(blank=True)
    message_count = models.IntegerField(default=0, help_text="Prompts, replies and tool calls.")
    started_at = models.DateTimeField()
    last_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "conversation_outlines"

    def __str__(self) -> str:
        return self.title


class Passage(models.Model):
    """Where a searchable message is. Its text is in the full-text index, under this row's id."""

    file = models.ForeignKey(TranscriptFile, models.CASCADE, related_name="passages")
    offset = models.BigIntegerField(help_text="Of its line, in bytes.")
    position = models.IntegerField(help_text="Among the messages of that line.")
    kind = models.CharField(max_length=16)
    tool = models.CharField(max_length=100, blank=True)
    at = models.BigIntegerField(help_text="Unix time, which is also its rank in the index.")

    class Meta:
        db_table = "transcript_passages"

    def __str__(self) -> str:
        return f"{self.offset}-{self.position}"


class ArchivedFile(models.Model):
    """How much of a transcript or side file its compressed copy holds."""

    path = models.TextField(unique=True, help_text="Of the original.")
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)
    size = models.BigIntegerField(default=0)
    mtime_ns = models.BigIntegerField(default=0)
    checksum = models.BigIntegerField(default=0, help_text="The CRC-32 of the first `size` bytes.")
    fingerprint = models.CharField(
        max_length=64, blank=True, help_text="Tells that the file has only grown, without reading it all."
    )
    stored_size = models.BigIntegerField(default=0)
    earlier_size = models.BigIntegerField(default=0, help_text="What its earlier versions take on disk.")

    class Meta:
        db_table = "archived_files"

    def __str__(self) -> str:
        return self.path


class Trashed(models.Model):
    """A conversation in the trash."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="trashed"
    )
    at = models.DateTimeField()
    size = models.BigIntegerField(default=0)

    class Meta:
        db_table = "trashed_conversations"

    def __str__(self) -> str:
        return str(self.pk)


class PendingPurge(models.Model):
    """A purge that has begun and not finished. After a crash, a sweep finishes it."""

    claude_session_id = models.CharField(primary_key=True, max_length=36)
    asked_at = models.DateTimeField()
    with_artifacts = models.BooleanField(default=False)

    class Meta:
        db_table = "pending_purges"

    def __str__(self) -> str:
        return self.claude_session_id


class MaskingPass(models.Model):
    """How far the indexed text has been masked with the present secrets. There is one row."""

    fingerprint = models.CharField(max_length=64, help_text="Of the secrets' ciphertexts, and of the rules.")
    below = models.BigIntegerField(default=0, help_text="Texts with a lower key are still to do.")

    class Meta:
        db_table = "masking_pass"

    def __str__(self) -> str:
        return self.fingerprint
