"""Artifacts, their versions, and screenshots."""

from pathlib import Path, PurePath

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce

from claude_code.transcript import artifact_kinds
from core.models import Conversation, Project

ARTIFACTS_TOPIC = "artifacts"
SCREENSHOTS_TOPIC = "screenshots"


class Artifact(models.Model):
    """A file or an address that one conversation produced. It outlives the file and the transcript."""

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, db_column="claude_session_id", related_name="+", db_index=False
    )
    kind = models.CharField(max_length=32, choices=[(name, name) for name in artifact_kinds.NAMES])
    title = models.CharField(max_length=200, blank=True)
    local_path = models.TextField(null=True)  # noqa: DJ001 (the key falls through a null)
    published_url = models.TextField(null=True)  # noqa: DJ001
    created_at = models.DateTimeField()
    deleted_at = models.DateTimeField(null=True)

    # The turn that last changed it.
    updated_at = models.DateTimeField()
    agent_id = models.CharField(max_length=100, blank=True)
    message_id = models.CharField(max_length=40, blank=True)

    # Its newest version, so that a list needs no other table.
    sha256 = models.CharField(max_length=64, null=True)  # noqa: DJ001
    size = models.BigIntegerField(null=True)
    stored_at = models.DateTimeField(null=True)
    excerpt = models.TextField(blank=True)
    version_count = models.IntegerField(default=0)

    class Meta:
        db_table = "artifacts"
        ordering = ["-updated_at", "-id"]
        indexes = [models.Index(fields=["-updated_at", "-id"], name="newest_artifacts")]
        constraints = [
            models.UniqueConstraint(
                "conversation", Coalesce("published_url", "local_path"), name="one_row_per_artifact"
            )
        ]

    def __str__(self) -> str:
        return self.title or self.filename or self.published_url or ""

    @property
    def filename(self) -> str:
        return PurePath(self.local_path or "").name


class Version(models.Model):
    """What an artifact's file held after one turn. The bytes are in the store."""

    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="versions")
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()
    made_at = models.DateTimeField()
    read_at = models.DateTimeField(
        null=True, help_text="When the file was read, if it had changed since the turn. Otherwise null."
    )
    agent_id = models.CharField(max_length=100, blank=True)
    message_id = models.CharField(max_length=40, blank=True)

    class Meta:
        db_table = "artifact_versions"
        ordering = ["made_at", "id"]

    def __str__(self) -> str:
        return self.sha256


class Screenshot(models.Model):
    """An image that a person gave, kept at a path that agents can read."""

    class Tagging(models.TextChoices):
        PENDING = "pending"
        WORKING = "working"
        DONE = "done"
        FAILED = "failed"
        OFF = "off"

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    # A plain value, because that table belongs to an app above this one.
    session_id = models.BigIntegerField(null=True, db_index=True)
    note = models.CharField(max_length=2000, blank=True)
    context = models.CharField(max_length=2000, blank=True)
    source = models.CharField(max_length=40, blank=True)
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    filename = models.CharField(max_length=64, unique=True)
    media_type = models.CharField(max_length=20)
    size = models.BigIntegerField()
    width = models.IntegerField()
    height = models.IntegerField()
    sha256 = models.CharField(max_length=64)
    annotated_at = models.DateTimeField(null=True)

    category = models.CharField(max_length=64, blank=True)
    ai_description = models.TextField(blank=True)
    ai_tags = models.JSONField(default=list)
    visible_text = models.TextField(blank=True)
    tag_status = models.CharField(max_length=16, choices=Tagging, db_index=True)
    tag_error = models.TextField(blank=True)
    tag_cost_usd = models.FloatField(default=0)

    class Meta:
        db_table = "screenshots"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.filename

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "screenshots", self.filename)

    @property
    def pristine_path(self) -> Path:
        """The file of the image as it was added. It exists from the first annotation on."""
        return self.path.with_name(f"{self.filename}.orig")

    @property
    def reduced_path(self) -> Path:
        """The file of a smaller copy. It exists once an image that is too large to attach has been sent."""
        return self.path.with_name(f"{self.filename}.sent.webp")
