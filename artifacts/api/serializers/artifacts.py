"""How artifacts look in JSON."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from artifacts import serving, thumbnails
from artifacts.models import Artifact, Version
from claude_code.transcript import artifact_kinds
from common.errors import Refusal

SCOPES = {"session": ("session", "claude_session_id"), "project": ("project",), "all": ()}


class ArtifactSerializer(serializers.ModelSerializer[Artifact]):
    name = serializers.CharField(source="__str__", help_text="Its title, its file's name or its address.")
    media_type = serializers.SerializerMethodField()
    claude_session_id = serializers.CharField(source="conversation_id")
    session_id = serializers.IntegerField(source="conversation.session_id", allow_null=True)
    project_id = serializers.IntegerField(source="conversation.project_id", allow_null=True)

    class Meta:
        model = Artifact
        fields = [
            *("id", "kind", "name", "title", "local_path", "published_url", "media_type", "excerpt"),
            *("sha256", "size", "stored_at", "version_count", "created_at", "updated_at"),
            *("project_id", "session_id", "claude_session_id", "agent_id", "message_id"),
        ]

    def get_media_type(self, artifact: Artifact) -> str | None:
        return serving.media_type(artifact) if artifact.local_path else None


class ArtifactVersionSerializer(serializers.ModelSerializer[Version]):
    class Meta:
        model = Version
        fields = ["id", "sha256", "size", "made_at", "read_at", "agent_id", "message_id"]


class ArtifactSourceSerializer(serializers.Serializer[Any]):
    place = serializers.ChoiceField(["live", "store"], allow_null=True)
    problem = serializers.CharField(help_text="Why it is in neither place.")


class ArtifactDetailSerializer(ArtifactSerializer):
    versions = ArtifactVersionSerializer(many=True, help_text="Oldest first.")
    source = serializers.SerializerMethodField()  # type: ignore[assignment]

    class Meta(ArtifactSerializer.Meta):
        fields = [*ArtifactSerializer.Meta.fields, "versions", "source"]

    @extend_schema_field(ArtifactSourceSerializer)
    def get_source(self, artifact: Artifact) -> dict[str, str | None]:
        try:
            return {"place": "live" if serving.resolve(artifact).is_live else "store", "problem": ""}
        except Refusal as refusal:
            return {"place": None, "problem": str(refusal)}


class ArtifactQuery(serializers.Serializer[Any]):
    scope = serializers.ChoiceField(list(SCOPES), required=False, help_text="Left out, every filter applies.")
    session = serializers.IntegerField(required=False)
    claude_session_id = serializers.CharField(required=False, max_length=36)
    project = serializers.IntegerField(required=False)
    kind = serializers.ChoiceField(artifact_kinds.NAMES, required=False)
    include_images = serializers.BooleanField(default=False)
    q = serializers.CharField(default="", allow_blank=True, max_length=500)

    def validate(self, query: dict[str, Any]) -> dict[str, Any]:
        if scope := query.pop("scope", None):
            if SCOPES[scope] and not query.keys() & SCOPES[scope]:
                raise serializers.ValidationError(f"The scope {scope} needs {' or '.join(SCOPES[scope])}.")
            for name in {*SCOPES["session"], *SCOPES["project"]}.difference(SCOPES[scope]):
                query.pop(name, None)
        return query


class VersionQuery(serializers.Serializer[Any]):
    version = serializers.IntegerField(required=False, help_text="The id of a stored version.")


class RawQuery(VersionQuery):
    download = serializers.BooleanField(default=False)


class ThumbnailQuery(VersionQuery):
    size = serializers.ChoiceField(list(thumbnails.SIDES), default="small")


class ArtifactSyncSerializer(serializers.Serializer[Any]):
    full = serializers.BooleanField(default=False, help_text="Reads every transcript from its start.")
    session = serializers.IntegerField(required=False, help_text="Reads only what is new in this session.")

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if asked["full"] and "session" in asked:
            raise serializers.ValidationError("A full sync is of every session. Leave out full or session.")
        return asked


class SyncedSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField(help_text="Artifacts.")
    stored = serializers.IntegerField(help_text="Versions.")
    total = serializers.IntegerField()


class PrunedSerializer(serializers.Serializer[Any]):
    pruned = serializers.IntegerField()
