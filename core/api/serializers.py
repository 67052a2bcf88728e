"""The bodies of this app's routes."""

from typing import Any

from rest_framework import serializers

from core import nodes, roles
from core.models import Account, ApiToken, AuditEvent, Project


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at"]


class NewTokenSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()
    token = serializers.CharField(help_text="Shown this once.")


class MeSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    role = serializers.ChoiceField(roles.ROLES)


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    class Meta:
        model = AuditEvent
        fields = ["id", "at", "actor", "action", "target", "details"]


class AuditQuery(serializers.Serializer[Any]):
    actor = serializers.CharField(required=False)
    action = serializers.CharField(required=False)


class AccountSerializer(serializers.ModelSerializer[Account]):
    env = serializers.DictField(
        child=serializers.CharField(allow_blank=True, allow_null=True, trim_whitespace=False),
        write_only=True,
        required=False,
        help_text="Merged into the stored variables; null removes one. Values are never read back.",
    )
    env_names = serializers.ListField(child=serializers.CharField(), read_only=True)
    is_default = serializers.BooleanField(required=False)

    class Meta:
        model = Account
        fields = ["id", "name", "config_dir", "is_default", "env", "env_names"]


class AccountStatusSerializer(serializers.Serializer[Any]):
    logged_in = serializers.BooleanField(allow_null=True)
    method = serializers.CharField(allow_blank=True)
    detail = serializers.CharField(allow_blank=True)
    stray_variables = serializers.ListField(child=serializers.CharField())


class CliStatusSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(allow_null=True)
    version = serializers.CharField(allow_null=True)
    problem = serializers.CharField(allow_null=True)


class DeletionEffectSerializer(serializers.Serializer[Any]):
    outcome = serializers.CharField(help_text="`deleted`, `broken` or `changed`.")
    heading = serializers.CharField(source="outcome.heading", help_text="The outcome, for people.")
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()
    names = serializers.ListField(child=serializers.CharField(), help_text="Of the first ten, or of none.")


class DeletionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    summary = serializers.CharField(help_text="What happens to the thing itself, and what stays.")
    in_use = serializers.CharField(allow_null=True, help_text="What still needs it, and so prevents this.")
    effects = DeletionEffectSerializer(many=True)


class ProjectSerializer(serializers.ModelSerializer[Project]):
    exists = serializers.SerializerMethodField()
    is_git = serializers.SerializerMethodField(help_text="Its folder is in a git repository.")

    class Meta:
        model = Project
        fields = [
            *("id", "name", "path", "worktree_setup", "check_command", "check_after_turn", "check_rounds"),
            *("exists", "is_git", "created_at"),
        ]
        extra_kwargs: dict[str, Any] = {"path": {"validators": []}}  # the service names the twin

    def get_exists(self, project: Project) -> bool:
        return not nodes.local().folders.is_gone(project.path)

    def get_is_git(self, project: Project) -> bool:
        return nodes.local().git.is_in_repository(project.path)


class FolderSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    path = serializers.CharField()


class FolderQuery(serializers.Serializer[Any]):
    path = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class SettingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(read_only=True)
    value = serializers.JSONField(source="get", allow_null=True, help_text="null restores the default.")
    default = serializers.JSONField(read_only=True)
    help = serializers.CharField(read_only=True)
