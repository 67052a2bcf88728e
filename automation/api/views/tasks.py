from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from automation import readiness, tasks
from automation.api import task_bodies
from automation.api.serializers import pop_options
from automation.api.task_bodies import (
    NewLaunchingTaskSerializer,
    NewTaskSerializer,
    TaskBatchSerializer,
    TaskIdsSerializer,
    TaskQuery,
    TaskSerializer,
)
from automation.launching.waits import LaunchWaitExplainer
from automation.models import Task
from core import changes, roles
from core.api.conventions import Guarded
from core.api.idempotency import idempotent

State = Task.State

NEW_TASK = PolymorphicProxySerializer(
    "AnyNewTask", [NewTaskSerializer, NewLaunchingTaskSerializer], resource_type_field_name=None
)
TO_REVIEW = Q(state=State.DONE, worktree__isnull=False, worktree__removed_at=None, worktree__landed_at=None)


@extend_schema_view(list=extend_schema(parameters=[TaskQuery]))
class TaskViewSet(Guarded, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Task]):
    """Work for polling sessions, and work that launches its own. Oldest first."""

    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = Task.objects.select_related("project", "persona", "worktree")
    serializer_class = TaskSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        explainers = {"waits": readiness.WaitExplainer(), "launch_waits": LaunchWaitExplainer()}
        return {**super().get_serializer_context(), **explainers}

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        asked = self.parsed(TaskQuery) if self.action == "list" else {}
        if asked.pop("retriable", False):
            queryset = queryset.filter(state__in=tasks.RETRIABLE, is_ending=False)
        if state := asked.pop("state", None):
            is_stopping = task_bodies.IS_STOPPING
            shown = Q(state=state) | is_stopping if state == State.RUNNING else Q(state=state) & ~is_stopping
            queryset = queryset.filter(shown)
        if (has_started := asked.pop("started", None)) is not None:
            queryset = queryset.filter(~Q(state=State.QUEUED) if has_started else Q(state=State.QUEUED))
        if (to_review := asked.pop("to_review", None)) is not None:
            queryset = queryset.filter(TO_REVIEW if to_review else ~TO_REVIEW)
        if (is_finished := asked.pop("finished", None)) is not None:
            queryset = queryset.filter(finished_at__isnull=not is_finished).order_by("-finished_at", "id")
        return queryset.filter(**asked)

    @extend_schema(request=NEW_TASK, responses={201: TaskSerializer})
    @idempotent(atomic=True)
    def create(self, request: Request) -> Response:
        """Queues a task. If it cannot start yet, its `detail` says why.

        It takes an `Idempotency-Key`.
        """
        if self._launches():
            asked = self.parsed(NewLaunchingTaskSerializer)
            (task,) = self._queue_launches([asked.pop("text")], asked)
        else:
            task = tasks.create(actor=self.user, **self.parsed(NewTaskSerializer))
        return Response(self.get_serializer(task).data, status=201)

    @extend_schema(request=TaskBatchSerializer, responses={201: TaskIdsSerializer})
    @action(detail=False, methods=["post"])
    @idempotent(atomic=True)
    def batch(self, request: Request) -> Response:
        """Queues a task for each text, in order, or none of them."""
        self.refuse_fields(*TaskBatchSerializer().get_fields())
        asked = self.parsed(TaskBatchSerializer)
        texts, task_owner = asked.pop("texts"), asked.pop("task_owner", "")
        with changes.together(), transaction.atomic():
            if asked["launch"]:
                queued = self._queue_launches(texts, asked)
            else:
                shared = {"project": asked["project"], "task_owner": task_owner}
                queued = [tasks.create(actor=self.user, text=text, **shared) for text in texts]
        return Response({"ids": [task.pk for task in queued]}, status=201)

    def _launches(self) -> bool:
        given = self.request.data.get("launch") if isinstance(self.request.data, Mapping) else None
        try:
            return bool(serializers.BooleanField(allow_null=True).run_validation(given))
        except serializers.ValidationError:
            raise serializers.ValidationError({"launch": "Give true or false."}) from None

    def _queue_launches(self, texts: list[str], asked: dict[str, Any]) -> list[Task]:
        del asked["launch"]
        options = pop_options(asked)
        return [
            tasks.queue_launch(actor=self.user, owner=self.user, text=text, options=options, **asked)
            for text in texts
        ]

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @idempotent(atomic=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Queues a task that did not get done again. One that launches then runs as the caller."""
        return Response(self.get_serializer(tasks.retry(actor=self.user, task=self.get_object())).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Takes a task out of the queue, or stops the agent that it launched. Its work so far stays."""
        self.refuse_fields()
        return Response(self.get_serializer(tasks.cancel(actor=self.user, task=self.get_object())).data)

    @extend_schema(request=task_bodies.QueueSerializer, responses=TaskIdsSerializer)
    @action(detail=False, methods=["post"], url_path="cancel-queued")
    def cancel_queued(self, request: Request) -> Response:
        """Cancels a project's queued tasks. Those that run go on."""
        self.refuse_fields("project_id")
        return Response(
            {"ids": tasks.cancel_queued(actor=self.user, **self.parsed(task_bodies.QueueSerializer))}
        )

    def perform_destroy(self, instance: Task) -> None:
        tasks.delete(actor=self.user, task=instance)
