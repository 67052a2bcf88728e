"""How screenshots look in JSON."""

from typing import Any

from rest_framework import serializers

from artifacts.models import Screenshot
from core.api.conventions import row_by_id
from core.models import Project


class ScreenshotSerializer(serializers.ModelSerializer[Screenshot]):
    project_id = serializers.IntegerField(allow_null=True)
    path = serializers.CharField(help_text="On the server, where agents read it.")
    ai_tags = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Screenshot
        fields = [
            *("id", "project_id", "session_id", "note", "context", "source", "created_by", "created_at"),
            *("path", "media_type", "size", "width", "height", "sha256", "annotated_at"),
            *("category", "ai_description", "ai_tags", "visible_text"),
            *("tag_status", "tag_error", "tag_cost_usd"),
        ]


class DataUrlField(serializers.CharField):
    """Decoding checks it. The usual checks walk megabytes of text in Python."""

    def run_validators(self, value: Any) -> None:
        pass


class ScreenshotTextsSerializer(serializers.ModelSerializer[Screenshot]):
    class Meta:
        model = Screenshot
        fields = ["note", "context", "category"]


class NewScreenshotSerializer(serializers.ModelSerializer[Screenshot]):
    data_url = DataUrlField(help_text="A PNG, JPEG, WebP or GIF, in base64.")
    project = row_by_id(Project, required=False, allow_null=True)
    session = serializers.IntegerField(source="session_id", required=False, allow_null=True)

    class Meta:
        model = Screenshot
        fields = ["data_url", "project", "session", "note", "context", "source", "category"]

    def to_internal_value(self, data: Any) -> Any:
        """An answer's `project_id` and `session_id` may be sent back as they are."""
        if isinstance(data, dict):
            data = {"project": data.get("project_id"), "session": data.get("session_id"), **data}
        return super().to_internal_value(data)


class AnnotationSerializer(serializers.Serializer[Any]):
    data_url = DataUrlField(help_text="A PNG, in base64.")


class ScreenshotQuery(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="Words, or a whole tag.")
    tag = serializers.CharField(default="", allow_blank=True)
    project = serializers.IntegerField(required=False)
    session = serializers.IntegerField(required=False)


MAX_AT_ONCE = 10


class SendScreenshotsSerializer(serializers.Serializer[Any]):
    screenshot_ids = serializers.ListField(
        source="screenshots",
        child=row_by_id(Screenshot),
        allow_empty=False,
        max_length=MAX_AT_ONCE,
    )
    text = serializers.CharField(default="", allow_blank=True)
