"""The bodies of the routes for tasks."""

from typing import Any

from django.db.models import Q
from rest_framework import serializers

from automation import tasks
from automation.api.serializers import DenialSerializer, WorkFieldsSerializer
from automation.models import Task
from core.api.conventions import id_filter, row_by_id
from core.models import Project
from personas import validators
from personas.api.serializers import BudgetField, PersonaField

State = Task.State

MAX_BATCH = 500
STATES = [state.value for state in (State.QUEUED, State.RUNNING, State.DONE, *tasks.RETRIABLE)]
# Shown as running, so that whoever sees an outcome can retry the task or land its work at once.
IS_STOPPING = Q(is_ending=True) & ~Q(state=State.CANCELLED)


class TaskSerializer(serializers.ModelSerializer[Task]):
    project_name = serializers.CharField(source="project.name")
    session_id = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(STATES)
    detail = serializers.SerializerMethodField(help_text="What it waits for, or why it did not finish.")
    launch = serializers.BooleanField(source="launches")
    persona_id = serializers.CharField(allow_null=True)
    worktree_id = serializers.SerializerMethodField(help_text="Null once that has been removed.")
    landed_at = serializers.DateTimeField(source="worktree.landed_at", allow_null=True)
    denied = DenialSerializer(many=True)

    class Meta:
        model = Task
        fields = [
            *("id", "project_id", "project_name", "task_owner", "text", "created_by"),
            *("state", "detail", "answer", "cost_usd", "session_id", "attempt"),
            *("launch", "title", "persona_id", "worktree_id", "landed_at", "denied"),
            *("created_at", "started_at", "finished_at"),
        ]

    def get_detail(self, task: Task) -> str:
        if task.state != State.QUEUED:
            return task.detail
        return str(self.context["launch_waits" if task.launches else "waits"].of(task))

    def get_worktree_id(self, task: Task) -> int | None:
        return task.worktree_id if task.worktree and not task.worktree.removed_at else None

    def to_representation(self, task: Task) -> dict[str, Any]:
        is_stopping = task.is_ending and task.state != State.CANCELLED
        return super().to_representation(task) | ({"state": State.RUNNING} if is_stopping else {})


def _task_owner(**options: Any) -> serializers.CharField:
    help_text = "As on the persona that is to take it."
    return serializers.CharField(
        max_length=64, validators=[validators.one_line], help_text=help_text, **options
    )


class QueueSerializer(serializers.Serializer[Any]):
    project_id = row_by_id(Project, source="project")


class NewTaskSerializer(QueueSerializer):
    task_owner = _task_owner()
    text = serializers.CharField(trim_whitespace=False)


class LaunchingFieldsSerializer(QueueSerializer, WorkFieldsSerializer):
    worktree = None  # type: ignore[assignment]  # it always gets one
    launch = serializers.BooleanField(default=False, help_text="It gets a session and a worktree of its own.")
    budget_usd = BudgetField(help_text="Each attempt's spend cap. Without one, it is the persona's default.")
    wait_in_inbox = serializers.BooleanField(
        default=True, help_text="If false, what needs a person is denied."
    )


class NewLaunchingTaskSerializer(LaunchingFieldsSerializer):
    text = serializers.CharField(trim_whitespace=False)
    title = serializers.CharField(
        required=False, max_length=200, help_text="By default, how the text starts."
    )


class TaskBatchSerializer(LaunchingFieldsSerializer):
    texts = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), min_length=1, max_length=MAX_BATCH
    )
    persona_id = PersonaField(source="persona", required=False)
    task_owner = _task_owner(required=False)

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        if ("persona" if asked["launch"] else "task_owner") not in asked:
            raise serializers.ValidationError("Give persona_id with launch, and task_owner without it.")
        if len(asked["texts"]) > 1 and (asked.get("branch") or asked.get("pull_request")):
            raise serializers.ValidationError("Several tasks cannot share a branch. Give it as their base.")
        return asked


class TaskIdsSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.IntegerField())


class TaskQuery(serializers.Serializer[Any]):
    project = id_filter()
    session = id_filter()
    task_owner = serializers.CharField(required=False)
    state = serializers.ChoiceField(STATES, required=False)
    retriable = serializers.BooleanField(default=False, help_text="It has ended, and is not done.")
    finished = serializers.BooleanField(required=False, help_text="If true, the last to finish is first.")
    started = serializers.BooleanField(required=False, help_text="It has left the queue.")
    to_review = serializers.BooleanField(required=False, help_text="Done, with work that has not landed.")
