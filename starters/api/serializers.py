"""The bodies of the routes of schedules and triggers."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from claude_code.launching.launch import PERMISSION_MODES
from core.api.conventions import row_by_id
from core.models import Pool, Project
from personas import validators
from personas.api.serializers import BudgetField, PersonaField
from starters.models import Schedule, Start, Trigger
from starters.schedules import times
from starters.triggers.filters import FILTER_PARTS
from workflows.models import Workflow

MAX_TASK_CHARS = 16_000
MAX_FILTER_ENTRIES = 50
MAX_PER_HOUR = 1000
SHOWN_TIMES = 5
EVENT = r"\A[a-z0-9_-]+(\.[a-z0-9_-]+)?\Z"
STARTER_FIELDS = [
    *("id", "name", "project_id", "project_name", "persona_id", "workflow_id", "agent_name", "task"),
    *("budget_usd", "base", "pool_id", "permission_mode", "sandbox", "wait_in_inbox", "enabled"),
    *("owner", "stopped_because", "last_start", "created_at"),
]


class StartSerializer(serializers.ModelSerializer[Start]):
    task_id = serializers.IntegerField(allow_null=True)
    workflow_run_id = serializers.IntegerField(source="run_id", allow_null=True)
    session_id = serializers.IntegerField(source="task.session_id", allow_null=True, help_text="A task's.")
    work_state = serializers.SerializerMethodField(help_text="Of its task or its workflow's run.")
    work_detail = serializers.SerializerMethodField()

    class Meta:
        model = Start
        fields = [
            *("id", "state", "detail", "event", "sender", "number", "url", "delivery_id", "repeats"),
            *("task_id", "workflow_run_id", "session_id", "work_state", "work_detail", "created_at"),
        ]

    def get_work_state(self, start: Start) -> str | None:
        work = start.task or start.run
        return work.state if work else None

    def get_work_detail(self, start: Start) -> str:
        work = start.task or start.run
        return work.detail if work else ""


class StarterSerializer(serializers.ModelSerializer[Any]):
    name = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=100,
        validators=[validators.one_line],
        help_text="By default, how the task starts.",
    )
    project_id = row_by_id(Project, source="project")
    project_name = serializers.CharField(source="project.name", read_only=True)
    persona_id = PersonaField(source="persona", required=False, allow_null=True)
    workflow_id = serializers.PrimaryKeyRelatedField(
        source="workflow",
        queryset=Workflow.objects.all(),
        pk_field=serializers.CharField(),
        required=False,
        allow_null=True,
    )
    agent_name = serializers.SerializerMethodField(help_text="Of its persona or its workflow.")
    task = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TASK_CHARS)
    budget_usd = BudgetField(help_text="For each start. Null is the persona's or the workflow's default.")
    base = serializers.CharField(
        required=False, allow_blank=True, max_length=200, validators=[validators.one_line]
    )
    pool_id = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=2**31 - 1)
    permission_mode = serializers.ChoiceField(PERMISSION_MODES, required=False, help_text="A persona's.")
    owner = serializers.CharField(read_only=True, allow_null=True, help_text="Whom it runs as.")
    stopped_because = serializers.CharField(read_only=True, help_text="If Commander has switched it off.")
    last_start = serializers.SerializerMethodField()

    def get_agent_name(self, starter: Schedule | Trigger) -> str:
        return str(starter.persona or starter.workflow or "")

    @extend_schema_field(StartSerializer(allow_null=True))
    def get_last_start(self, starter: Schedule | Trigger) -> Any:
        return StartSerializer(starter.latest[0]).data if starter.latest else None  # type: ignore[union-attr]

    def validate_pool_id(self, pool_id: int | None) -> int | None:
        if pool_id and not Pool.objects.filter(pk=pool_id).exists():
            raise serializers.ValidationError(f"There is no pool {pool_id}.")
        return pool_id

    def validate_budget_usd(self, usd: float | None) -> float | None:
        if usd is not None and usd < 0.01:
            raise serializers.ValidationError("Give a budget of at least 0.01 US dollars.")
        return usd


def _cron() -> serializers.CharField:
    return serializers.CharField(max_length=200, validators=[times.check_cron])


def _zone(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=64, validators=[times.check_zone], **options)


class ScheduleSerializer(StarterSerializer):
    cron = _cron()
    timezone = _zone(required=False, help_text="By default, UTC.")
    in_words = serializers.SerializerMethodField()
    next_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="Null while it is off.")

    class Meta:
        model = Schedule
        fields = [*STARTER_FIELDS, "cron", "timezone", "in_words", "next_at"]

    def get_in_words(self, schedule: Schedule) -> str:
        return times.in_words(schedule.cron)


class CronQuery(serializers.Serializer[Any]):
    cron = _cron()
    timezone = _zone(default="UTC")


class CronPreviewSerializer(serializers.Serializer[Any]):
    in_words = serializers.SerializerMethodField()
    next_times = serializers.SerializerMethodField()

    def get_in_words(self, asked: Mapping[str, str]) -> str:
        return times.in_words(asked["cron"])

    @extend_schema_field(serializers.ListField(child=serializers.DateTimeField()))
    def get_next_times(self, asked: Mapping[str, str]) -> Any:
        return times.next_times(asked["cron"], asked["timezone"], timezone.now(), SHOWN_TIMES)


class OneOrMore(serializers.ListField):
    """A list, whose only entry may be given by itself."""

    def __init__(self, child: serializers.CharField, help_text: str) -> None:
        super().__init__(child=child, required=False, max_length=MAX_FILTER_ENTRIES, help_text=help_text)

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value(list(filter(None, [data])) if isinstance(data, str) else data)


class TriggerFilterSerializer(serializers.Serializer[Any]):
    event = OneOrMore(
        serializers.RegexField(
            EVENT, max_length=100, error_messages={"invalid": "Write an event as issues or issues.opened."}
        ),
        "Such as issues, or pull_request.opened.",
    )
    label = OneOrMore(serializers.CharField(max_length=100), "Any one of them.")  # type: ignore[assignment]
    sender = OneOrMore(
        serializers.CharField(max_length=100), "Logins, or * for anyone. By default, the collaborators."
    )

    def to_internal_value(self, data: Any) -> dict[str, list[str]]:
        """A misspelt part would let more through than was meant."""
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in FILTER_PARTS]):
            raise serializers.ValidationError({unknown[0][:100]: "A filter has event, label and sender."})
        given = super().to_internal_value(data)
        return {name: given.get(name, []) for name in FILTER_PARTS}

    def to_representation(self, stored: Mapping[str, list[str]]) -> dict[str, list[str]]:
        return {name: stored.get(name, []) for name in FILTER_PARTS}


class TriggerSerializer(StarterSerializer):
    budget_usd = serializers.FloatField(validators=[validators.budget], help_text="For each start.")  # type: ignore[assignment]
    filter = TriggerFilterSerializer(required=False, help_text="A change replaces the whole of it.")
    max_per_hour = serializers.IntegerField(required=False, min_value=1, max_value=MAX_PER_HOUR)
    url = serializers.SerializerMethodField()
    wrong_secret_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = Trigger
        fields = [*STARTER_FIELDS, "filter", "max_per_hour", "url", "wrong_secret_at"]

    def get_url(self, trigger: Trigger) -> str:
        path = reverse("hook", args=[trigger.address])
        if settings.PUBLIC_URL:
            return settings.PUBLIC_URL + path.removeprefix(settings.BASE_PATH)
        return str(self.context["request"].build_absolute_uri(path))


class TriggerWithSecretSerializer(TriggerSerializer):
    secret = serializers.CharField(read_only=True, help_text="No other route gives it.")

    class Meta(TriggerSerializer.Meta):
        fields = [*TriggerSerializer.Meta.fields, "secret"]
