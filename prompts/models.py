from django.db import models

from core.models import Project

LIBRARY_TOPIC = "library"
MAX_TITLE = 200
MAX_BODY = 32_768
MAX_CATEGORY = 64
MAX_TAGS = 16
MAX_TAG = 40


class SavedPrompt(models.Model):
    """Literal text that people put in an agent's input box. With no project, it is global."""

    project = models.ForeignKey(Project, models.SET_NULL, null=True, blank=True, related_name="+")
    title = models.CharField(max_length=MAX_TITLE)
    body = models.TextField()
    category = models.CharField(max_length=MAX_CATEGORY, blank=True)
    tags = models.JSONField(default=list, blank=True)
    use_count = models.BigIntegerField(default=0)
    last_used_at = models.DateTimeField(null=True, blank=True)
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "prompts"
        ordering = ["-use_count", "-updated_at", "-id"]

    def __str__(self) -> str:
        return self.title
