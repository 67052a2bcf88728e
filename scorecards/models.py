"""What sessions did, without their words. These rows outlive sessions, worktrees and purges."""

from django.db import models
from django.utils import timezone

from core.models import Project
from personas.models import Persona

NO_WORKTREE = 0


class SessionRecord(models.Model):
    """One session's work under one prompt version, in one worktree or in its project's folder."""

    persona = models.ForeignKey(Persona, models.SET_NULL, null=True, blank=True, related_name="+")
    # Plain values, so that nothing that is deleted changes a figure.
    session_id = models.BigIntegerField(help_text="The first. Another may resume its conversation.")
    persona_slug = models.CharField(max_length=64, blank=True)
    persona_name = models.CharField(max_length=100, blank=True)
    prompt_version = models.PositiveIntegerField(default=0)
    project_id = models.BigIntegerField(db_index=True)
    worktree_id = models.BigIntegerField(default=NO_WORKTREE, db_index=True)
    parents_worktree_id = models.BigIntegerField(
        null=True, blank=True, help_text="Of a child in a worktree of its own: where its work goes back to."
    )
    has_joined = models.BooleanField(default=False, help_text="Another session began this work.")
    is_reviewer = models.BooleanField(default=False, help_text="It was there to give a verdict.")
    is_partial = models.BooleanField(default=False, help_text="It is older than the record of events.")
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "session_records"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["session_id", "persona_slug", "prompt_version", "worktree_id"],
                name="one_record_of_a_session",
            )
        ]

    def __str__(self) -> str:
        return f"session {self.session_id}"


class Author(models.Model):
    """A session in one conversation, which is what blame names."""

    record = models.ForeignKey(SessionRecord, models.CASCADE, related_name="authors")
    session_id = models.BigIntegerField(db_index=True)
    claude_session_id = models.CharField(max_length=36, blank=True, db_index=True)
    username = models.CharField(max_length=150, blank=True, help_text="The session's owner.")

    class Meta:
        db_table = "session_authors"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["record", "session_id", "claude_session_id"], name="one_author")
        ]

    def __str__(self) -> str:
        return f"{self.claude_session_id} in session {self.session_id}"


class TurnRecord(models.Model):
    """A turn that has ended. Only `at` is by the server's clock."""

    author = models.ForeignKey(Author, models.CASCADE, related_name="turns")
    at = models.DateTimeField(default=timezone.now, help_text="When it was stored.")
    started = models.FloatField(help_text="Seconds since the epoch.")
    ended = models.FloatField()
    model = models.CharField(max_length=200, blank=True, help_text="Empty if none answered.")
    has_task = models.BooleanField(default=False, help_text="It was asked for more than to take up its role.")

    # Where `blame.tracing` reads it, and what it finds.
    host_id = models.BigIntegerField(null=True, blank=True)
    folder = models.TextField(blank=True)
    start_offset = models.BigIntegerField(default=0)
    is_read = models.BooleanField(default=False, db_index=True)
    has_changed = models.BooleanField(default=False, help_text="It edited a file, or made a commit.")
    last_command = models.FloatField(
        null=True, blank=True, help_text="When it last began something that can write files unseen."
    )
    commit_spans = models.JSONField(default=list, blank=True, help_text="When its commands that commit ran.")

    class Meta:
        db_table = "turn_records"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"turn of author {self.author_id}"


class SessionEvent(models.Model):
    """A review round, or a time that a person stepped in."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        MESSAGE = "message"
        INTERRUPTION = "interruption"
        ANSWER = "answer"

    record = models.ForeignKey(SessionRecord, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=16, choices=Kind)

    class Meta:
        db_table = "session_events"

    def __str__(self) -> str:
        return self.kind


class CheckRecord(models.Model):
    """The result of a project's check on a worktree's work, there or at its landing."""

    worktree_id = models.BigIntegerField(db_index=True)
    started_at = models.DateTimeField()
    passed = models.BooleanField()

    class Meta:
        db_table = "check_records"
        ordering = ["started_at", "id"]

    def __str__(self) -> str:
        return "passed" if self.passed else "failed"


class LandedWork(models.Model):
    """A worktree's work up to one commit, which has reached its base by any way."""

    worktree_id = models.BigIntegerField()
    commit = models.CharField(max_length=64)
    within = models.CharField(max_length=64, blank=True, help_text="A commit of the base that has the work.")
    at = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False, db_index=True, help_text="Its commits have been recorded.")

    class Meta:
        db_table = "landed_work"
        ordering = ["at", "id"]
        constraints = [models.UniqueConstraint(fields=["worktree_id", "commit"], name="landed_once")]

    def __str__(self) -> str:
        return self.commit


class CommitRecord(models.Model):
    """A commit that was made where a session works. Git may since have rewritten or dropped it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    worktree_id = models.BigIntegerField(default=NO_WORKTREE)
    commit = models.CharField(max_length=64, db_index=True)
    at = models.BigIntegerField(help_text="Seconds since the epoch, by its machine's clock.")
    signature = models.CharField(
        max_length=32, blank=True, db_index=True, help_text="A hash of what a rebase keeps: author and date."
    )
    # For one that Commander made.
    committed_by = models.CharField(max_length=150, blank=True)
    author = models.ForeignKey(Author, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        db_table = "commit_records"
        ordering = ["at", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "worktree_id", "commit"], name="one_record_a_commit")
        ]

    def __str__(self) -> str:
        return self.commit


class WrittenLines(models.Model):
    """Hashes of the lines that one commit, or one edit in a turn, added to one file."""

    commit = models.ForeignKey(CommitRecord, models.CASCADE, null=True, blank=True, related_name="files")
    turn = models.ForeignKey(TurnRecord, models.CASCADE, null=True, blank=True, related_name="edits")
    at = models.FloatField()
    file = models.CharField(max_length=32, db_index=True, help_text="A hash of its path.")
    renamed_from = models.CharField(max_length=32, blank=True)
    marks = models.TextField(blank=True, help_text="Those of common.line_marks, with spaces between.")

    class Meta:
        db_table = "written_lines"
        ordering = ["at", "id"]
        verbose_name_plural = "written lines"

    def __str__(self) -> str:
        return self.file
