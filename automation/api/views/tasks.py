from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from automation import readiness, tasks
from automation.models import Task
from core import roles
from core.api.conventions import Guarded, id_filter, row_by_id
from core.api.idempotency import idempotent
from core.models import Project
from personas import validators

State = Task.State
STATES = [state.value for state in (State.QUEUED, State.RUNNING, State.DONE, *tasks.RETRIABLE)]


class TaskSerializer(serializers.ModelSerializer[Task]):
    project_name = serializers.CharField(source="project.name")
    session_id = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(STATES)
    detail = serializers.SerializerMethodField(help_text="What it waits for, or why it did not finish.")

    class Meta:
        model = Task
        fields = [
            *("id", "project_id", "project_name", "task_owner", "text", "created_by"),
            *("state", "detail", "answer", "cost_usd", "session_id", "attempt"),
            *("created_at", "started_at", "finished_at"),
        ]

    def get_detail(self, task: Task) -> str:
        waits: readiness.WaitExplainer = self.context["waits"]
        return waits.of(task) if task.state == State.QUEUED else task.detail


class NewTaskSerializer(serializers.Serializer[Any]):
    project_id = row_by_id(Project, source="project")
    task_owner = serializers.CharField(
        max_length=64, validators=[validators.one_line], help_text="As on the persona that is to take it."
    )
    text = serializers.CharField(trim_whitespace=False)


class TaskQuery(serializers.Serializer[Any]):
    project = id_filter()
    session = id_filter()
    task_owner = serializers.CharField(required=False)
    state = serializers.ChoiceField(STATES, required=False)
    retriable = serializers.BooleanField(default=False, help_text="Failed, interrupted or cancelled.")
    finished = serializers.BooleanField(required=False, help_text="If true, the last to finish is first.")


@extend_schema_view(list=extend_schema(parameters=[TaskQuery]))
class TaskViewSet(Guarded, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Task]):
    """Work for polling sessions, oldest first."""

    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = Task.objects.select_related("project")
    serializer_class = TaskSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "waits": readiness.WaitExplainer()}

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        asked = self.parsed(TaskQuery) if self.action == "list" else {}
        if asked.pop("retriable", False):
            queryset = queryset.filter(state__in=tasks.RETRIABLE)
        if (is_finished := asked.pop("finished", None)) is not None:
            queryset = queryset.filter(finished_at__isnull=not is_finished).order_by("-finished_at", "id")
        return queryset.filter(**asked)

    @extend_schema(request=NewTaskSerializer, responses={201: TaskSerializer})
    @idempotent(atomic=True)
    def create(self, request: Request) -> Response:
        """Queues a task. If nothing is there to take it, its `detail` says so."""
        task = tasks.create(actor=self.user, **self.parsed(NewTaskSerializer))
        return Response(self.get_serializer(task).data, status=201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @idempotent(atomic=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Queues a failed, interrupted or cancelled task again."""
        return Response(self.get_serializer(tasks.retry(actor=self.user, task=self.get_object())).data)

    def perform_destroy(self, instance: Task) -> None:
        tasks.delete(actor=self.user, task=instance)
