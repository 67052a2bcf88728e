"""The bodies of the session routes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from claude_code.config_folder import daemon
from claude_code.launching.launch import PERMISSION_MODES
from core.api.conventions import id_filter, row_by_id
from core.models import Account
from personas.api.serializers import BudgetField, ColourField, PersonaField
from personas.models import Persona
from sessions_app.api.serializers.receipts import ReceiptField, SessionLayerField
from sessions_app.api.serializers.turns import LastTurnSerializer, ListedTurnSerializer
from sessions_app.api.serializers.worktrees import StartFieldsSerializer
from sessions_app.launch import recipe
from sessions_app.models import LaunchMode, QueuedPrompt, Session
from sessions_app.queue import pausing


class TextOrNull(serializers.CharField):
    """A column whose empty value is null in JSON."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, allow_blank=True, **kwargs)

    def get_attribute(self, instance: Any) -> Any:
        return super().get_attribute(instance) or None

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return super().run_validation(data) or ""


@extend_schema_field({"type": "string", "enum": Session.Activity.values})
class ActivityField(TextOrNull):
    pass


@extend_schema_field({"type": "string", "enum": list(PERMISSION_MODES)})
class PermissionModeField(TextOrNull):
    pass


class WaitingForField(TextOrNull):
    def get_attribute(self, session: Any) -> Any:
        return session.engine_says or super().get_attribute(session)


class PersonaCardSerializer(serializers.ModelSerializer[Persona]):
    color = ColourField()
    bg_color = ColourField(default="")

    class Meta:
        model = Persona
        fields = ["id", "name", "emoji", "color", "bg_color", "role", "prompt_version"]

    def get_attribute(self, session: Any) -> Any:
        return session.persona or session.persona_snapshot  # a deleted persona's sessions keep its face


class SessionSerializer(serializers.ModelSerializer[Session]):
    project_name = serializers.CharField(source="project.name")
    persona = PersonaCardSerializer(allow_null=True)
    persona_state = serializers.SerializerMethodField(help_text="Since the conversation began.")
    prompt_version = serializers.SerializerMethodField(help_text="The one that the agent has.")
    cc_config = serializers.DictField()
    account_name = serializers.SerializerMethodField()
    private_to = serializers.CharField(
        allow_null=True, help_text="The only user who may steer it, if its account is private."
    )
    owner = serializers.CharField(source="owner.username", allow_null=True)
    activity = ActivityField()
    waiting_for = WaitingForField(help_text="While a pool's host is not there, its engine's reason.")
    claude_session_id = TextOrNull()
    launch_model = serializers.SerializerMethodField()
    dangerous = serializers.SerializerMethodField()
    sandbox = serializers.BooleanField(source="last_launch.sandbox")
    sandbox_auto_allow = serializers.BooleanField(source="last_launch.sandbox_auto_allow")
    mode = serializers.CharField(source="last_launch.mode", allow_blank=True)
    preparing = serializers.BooleanField(help_text="A launch is being prepared. A stop ends that.")
    reachable = serializers.BooleanField(
        source="last_launch.is_reachable", help_text="False while its terminal runs but does not answer."
    )
    stopping = serializers.BooleanField(
        source="last_launch.stop_wanted_by", help_text="A stop waits for its host to be back."
    )
    host_id = serializers.IntegerField(allow_null=True, help_text="Null is the server's own machine.")
    permission_mode = PermissionModeField(
        source="last_launch.latest_permission_mode", help_text="The current one."
    )
    cwd = serializers.CharField(source="last_launch.cwd", allow_blank=True)
    pid = serializers.IntegerField(source="last_launch.pid", allow_null=True)
    command = serializers.CharField(source="last_launch.command", allow_blank=True)
    exit_code = serializers.IntegerField(source="last_launch.exit_code", allow_null=True)
    exit_message = serializers.CharField(source="last_launch.exit_message", allow_blank=True)
    launched_at = serializers.DateTimeField(source="last_launch.started_at", allow_null=True)
    stopped_at = serializers.DateTimeField(source="last_launch.ended_at", allow_null=True)
    held_by_daemon = serializers.SerializerMethodField(help_text="The CLI refused the last resume for that.")
    warnings = serializers.ListField(source="last_launch.warnings", child=serializers.CharField())
    last_turn: LastTurnSerializer = ListedTurnSerializer(allow_null=True)
    queue_paused = serializers.SerializerMethodField(help_text="Why no queued prompt is typed, or null.")
    unread = serializers.BooleanField(help_text="Its last turn is news that the caller has not seen.")
    worktree_id = serializers.IntegerField(
        allow_null=True, help_text="It stays after the worktree's removal."
    )
    parent_id = serializers.IntegerField(allow_null=True, help_text="The session whose agent started it.")
    has_children = serializers.BooleanField(help_text="`?under=` lists them.")
    queued_prompts = serializers.IntegerField()
    undelivered_prompts = serializers.IntegerField()

    class Meta:
        model = Session
        fields = [
            *("id", "title", "env_name", "context_file", "model_override", "provider_override", "owner"),
            *("project_id", "project_name", "persona_id", "persona"),
            *("persona_state", "prompt_version", "cc_config", "budget_usd", "polling"),
            *("account_id", "resolved_account_id", "account_name", "private_to"),
            *("status", "activity", "waiting_for", "activity_since", "model", "claude_session_id"),
            *("mode", "launch_model", "dangerous", "cwd", "pid", "command", "warnings"),
            *("exit_code", "exit_message", "queued_prompts", "undelivered_prompts"),
            *("last_turn", "unread", "queue_paused"),
            *("sandbox", "held_by_daemon", "interrupted", "preparing", "reachable", "permission_mode"),
            *("sandbox_auto_allow", "worktree_id", "host_id", "stopping", "parent_id", "has_children"),
            *("pinned", "archived", "archived_at", "dismissed_at"),
            *("created_at", "launched_at", "stopped_at"),
        ]

    @extend_schema_field({"type": "string", "enum": ["current", "changed", "deleted"], "nullable": True})
    def get_persona_state(self, session: Session) -> str | None:
        return recipe.persona_state(session)

    def get_prompt_version(self, session: Session) -> int | None:
        return session.persona_snapshot["prompt_version"] if session.persona_snapshot else None

    def get_account_name(self, session: Session) -> str | None:
        account = session.resolved_account or session.account
        return account.name if account else None

    def get_queue_paused(self, session: Session) -> str | None:
        return pausing.reason(session)

    def get_launch_model(self, session: Session) -> str:
        return str(session.last_launch.receipt.get("model", ""))

    def get_dangerous(self, session: Session) -> bool:
        return session.last_launch.permission_mode == "bypassPermissions"

    def get_held_by_daemon(self, session: Session) -> bool:
        return daemon.refused_short(session.last_launch.exit_message) is not None


class SessionDetailSerializer(SessionSerializer):
    last_turn = LastTurnSerializer(allow_null=True)
    receipt = ReceiptField(source="last_launch.receipt")

    class Meta(SessionSerializer.Meta):
        fields = [*SessionSerializer.Meta.fields, "receipt"]


class SessionFieldsSerializer(serializers.Serializer[Any]):
    title = TextOrNull(required=False, max_length=200)
    persona_id = PersonaField(source="persona", required=False, allow_null=True)
    account_id = row_by_id(
        Account,
        source="account",
        required=False,
        allow_null=True,
        help_text="The default account, if left out.",
    )
    env_name = TextOrNull(required=False, max_length=100, help_text="A label to filter by.")
    context_file = TextOrNull(required=False, max_length=1024, help_text="Attached to the boot prompt.")
    model_override = TextOrNull(required=False, max_length=200, help_text="Beats the persona's model.")
    cc_config = SessionLayerField(required=False, help_text="The highest layer of Claude Code settings.")
    provider_override = TextOrNull(
        required=False,
        max_length=100,
        help_text="An `anthropic` integration that replaces the account's routing.",
    )
    claude_session_id = serializers.UUIDField(required=False, allow_null=True)
    pinned = serializers.BooleanField(required=False)
    budget_usd = BudgetField(help_text="The spend cap. Left out, it is the persona's default; null is none.")
    polling = serializers.BooleanField(required=False, allow_null=True, help_text="Take tasks when idle.")

    def validate_model_override(self, name: str) -> str:
        if name.startswith("-") or not name.isprintable():
            raise serializers.ValidationError("This is not a model's name.")
        return name

    def validate_claude_session_id(self, chosen: object) -> str:
        return str(chosen or "")


class LaunchOptionsSerializer(StartFieldsSerializer):
    mode = serializers.ChoiceField(list(LaunchMode), default=LaunchMode.NEW)
    task = TextOrNull(required=False, help_text="Follows the boot prompt, in the same message.")
    permission_mode = serializers.ChoiceField(PERMISSION_MODES, required=False, allow_null=True)
    dangerous = serializers.BooleanField(required=False, allow_null=True)
    sandbox = serializers.BooleanField(required=False, allow_null=True)
    sandbox_auto_allow = serializers.BooleanField(
        required=False, allow_null=True, help_text="The sandbox, with no questions about commands in it."
    )
    polling = serializers.BooleanField(required=False, allow_null=True, help_text="Take tasks when idle.")
    force = serializers.BooleanField(required=False, help_text="Resume it even if it is open elsewhere.")


class LaunchSerializer(LaunchOptionsSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would run.")


class LaunchDraftSerializer(SessionFieldsSerializer, LaunchOptionsSerializer):
    pass


class LaunchResultSerializer(serializers.Serializer[Any]):
    command = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())


class LaunchPreviewSerializer(LaunchResultSerializer):
    receipt = ReceiptField()
    claude_session_id = TextOrNull(
        source="context.conversation_id",
        help_text="Create the session with this id to run this very command.",
    )


class SessionQuery(serializers.Serializer[Any]):
    project = id_filter()
    under = id_filter(help_text="Only the children of this session, and theirs.")
    status = serializers.ChoiceField(Session.Status.choices, required=False)
    env_name = serializers.CharField(required=False)
    archived = serializers.BooleanField(required=False)
    pinned = serializers.BooleanField(required=False)
    dismissed = serializers.BooleanField(required=False)
    unread = serializers.BooleanField(required=False, help_text="For the caller.")
    mine = serializers.BooleanField(required=False, help_text="Leaves out the sessions of other users.")
    q = serializers.CharField(required=False, max_length=200, help_text="Part of the title.")
    recent = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=1000,
        help_text="Only those that run, are pinned, unread or interrupted, and this many that stopped last.",
    )
    include = id_filter(help_text="With `recent`, this session too.")


class StopSerializer(serializers.Serializer[Any]):
    children = serializers.BooleanField(required=False, help_text="Also stop its children, and theirs.")


class ArchiveSerializer(serializers.Serializer[Any]):
    archived = serializers.BooleanField(required=False)
    dismissed = serializers.BooleanField(required=False, help_text="Hidden from the archived list too.")

    def validate(self, asked: dict[str, bool]) -> dict[str, bool]:
        if not asked:
            raise serializers.ValidationError("Give archived, dismissed or both.")
        return asked


class ReadSerializer(serializers.Serializer[Any]):
    turn_id = id_filter(allow_null=True, help_text="The turn that was seen. A later one stays unread.")


class PromptOrderSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.IntegerField(), max_length=1000)


class ScreenSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True)


class PromptSerializer(serializers.ModelSerializer[QueuedPrompt]):
    text = serializers.CharField(trim_whitespace=False)
    is_movable = serializers.SerializerMethodField(help_text="False for Commander's own, which go first.")

    class Meta:
        model = QueuedPrompt
        fields = ["id", "kind", "label", "text", "state", "detail", "is_movable", "created_at"]
        read_only_fields = ["kind", "label", "state", "detail"]

    def get_is_movable(self, prompt: QueuedPrompt) -> bool:
        return prompt.position >= 0


class NewPromptSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(trim_whitespace=False)
    kind = serializers.CharField(
        required=False, allow_null=True, help_text="With `command`, the text is run as a slash command."
    )

    def validate_kind(self, kind: str | None) -> str:
        """Any other kind is a message, as it was before this field had a meaning."""
        return QueuedPrompt.Kind.COMMAND if kind == QueuedPrompt.Kind.COMMAND else QueuedPrompt.Kind.MESSAGE


class QueuePauseSerializer(serializers.Serializer[Any]):
    queue_paused = serializers.CharField(allow_null=True)


class SessionCommandSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="With its slash.")
    aliases = serializers.ListField(child=serializers.CharField())
    summary = serializers.CharField(allow_blank=True)
    argument_hint = serializers.CharField(allow_blank=True)
    origin = serializers.CharField(
        source="source", help_text="`built-in`, `organisation`, `account`, `project` or `plugin`."
    )


class BootPromptSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(source="label")
    text = serializers.CharField()
