"""The bodies of this app's routes."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from core import placement, projects
from core.api.conventions import LARGEST_ID
from core.models import Account, ApiToken, AuditEvent, Host, Project
from node.folders.data import FolderState


def host_field() -> "serializers.PrimaryKeyRelatedField[Host]":
    return serializers.PrimaryKeyRelatedField(
        source="host",
        queryset=placement.choices(),
        pk_field=serializers.IntegerField(max_value=LARGEST_ID),
        required=False,
        allow_null=True,
        help_text="Null is the server's own machine.",
    )


def host_name_field() -> serializers.CharField:
    return serializers.CharField(source="host.name", read_only=True, allow_null=True)


class HostQuery(serializers.Serializer[Any]):
    host_id = host_field()


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at"]


class NewTokenSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()
    token = serializers.CharField(help_text="Shown this once.")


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
    host_id = host_field()
    host_name = host_name_field()
    owner = serializers.SlugRelatedField(
        "username",
        queryset=User.objects.all(),
        required=False,
        allow_null=True,
        error_messages={"does_not_exist": "No user has that name."},
        help_text="The user that it is private to. Null shares it.",
    )
    is_own_default = serializers.BooleanField(
        read_only=True, default=False, help_text="The caller has chosen it on their profile."
    )

    class Meta:
        model = Account
        fields = [
            *("id", "name", "host_id", "host_name", "config_dir", "is_default", "env", "env_names"),
            *("owner", "is_own_default"),
        ]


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
    host_id = host_field()
    host_name = host_name_field()
    exists = serializers.SerializerMethodField()
    is_git = serializers.SerializerMethodField(help_text="Its folder is in a git repository.")

    _folders: dict[int, FolderState] | None = None

    class Meta:
        model = Project
        fields = [
            *("id", "name", "path", "worktree_setup", "check_command", "check_after_turn", "check_rounds"),
            "max_running_tasks",
            *("host_id", "host_name", "exists", "is_git", "created_at"),
        ]
        extra_kwargs: dict[str, Any] = {"path": {"validators": []}}  # the service names the twin
        validators: list[Any] = []

    def get_exists(self, project: Project) -> bool:
        return self._states(project)[project.pk].exists

    def get_is_git(self, project: Project) -> bool:
        return self._states(project)[project.pk].is_git

    def _states(self, project: Project) -> dict[int, FolderState]:
        """Those of the whole page, which are read once."""
        if self._folders is None:
            page = self.parent.instance if isinstance(self.parent, serializers.ListSerializer) else None
            self._folders = projects.folder_states(page or [project])
        return self._folders


class FolderSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    path = serializers.CharField()


class FolderQuery(HostQuery):
    path = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class SettingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(read_only=True)
    value = serializers.JSONField(source="get", allow_null=True, help_text="null restores the default.")
    default = serializers.JSONField(read_only=True)
    help = serializers.CharField(read_only=True)
