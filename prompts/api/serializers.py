"""The bodies of the prompt library's routes."""

from typing import Any

from rest_framework import serializers

from core.api.conventions import row_by_id
from core.models import Project
from prompts import library
from prompts.models import SavedPrompt


class TextField(serializers.CharField):
    """A text field that refuses a number."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class SavedPromptSerializer(serializers.ModelSerializer[SavedPrompt]):
    project_id = row_by_id(
        Project, source="project", required=False, allow_null=True, help_text="Null for a global prompt."
    )
    title = TextField()
    body = TextField(trim_whitespace=False)
    category = TextField(required=False, allow_blank=True)
    tags = serializers.ListField(child=TextField(allow_blank=True), required=False)

    class Meta:
        model = SavedPrompt
        read_only_fields = ["use_count", "last_used_at", "created_by", "created_at", "updated_at"]
        fields = ["id", "project_id", "title", "body", "category", "tags", *read_only_fields]

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            library.check_caps(data)
        return super().to_internal_value(data)


class LibraryQuery(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="Words, a tag, or part of a title.")
    tag = serializers.CharField(default="", allow_blank=True)
    project = serializers.IntegerField(required=False, help_text="Its prompts, and the global ones.")
    scope = serializers.ChoiceField(["global", "project"], required=False)
