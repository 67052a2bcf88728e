"""Routes for workflows and their runs."""

from collections.abc import Callable
from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from automation import local_access
from core import roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import WITHOUT_PUT, Guarded
from core.api.idempotency import PARAMETER, idempotent
from sessions_app.launch.context import LaunchOptions
from workflows import controls, runs, services
from workflows.api.serializers import (
    ListedWorkflowRunSerializer,
    NewWorkflowRunSerializer,
    RetrySerializer,
    WorkflowRunQuery,
    WorkflowRunSerializer,
    WorkflowSerializer,
)
from workflows.models import Attempt, Workflow, WorkflowRun

without_body = extend_schema(request=None)


class WorkflowViewSet(Guarded, viewsets.ModelViewSet[Workflow]):
    """Lists of steps that take a task through one worktree."""

    reads = roles.WATCH
    writes = roles.ADMINISTER
    http_method_names = WITHOUT_PUT
    lookup_value_regex = r"[-\w]+"
    queryset = Workflow.objects.all()
    serializer_class = WorkflowSerializer

    @idempotent(atomic=True)
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.refuse_fields("id", *services.EDITABLE)
        return super().create(request, *args, **kwargs)

    @refuses_clashes
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Runs that have begun keep the definition that they began with."""
        self.refuse_fields(LOADED, *services.EDITABLE)
        return super().partial_update(request, *args, **kwargs)

    def perform_create(self, serializer: serializers.BaseSerializer[Workflow]) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: serializers.BaseSerializer[Workflow]) -> None:
        workflow = serializer.instance or Workflow()
        for name, value in serializer.validated_data.items():
            setattr(workflow, name, value)
        serializer.instance = services.save(actor=self.user, workflow=workflow)

    def perform_destroy(self, instance: Workflow) -> None:
        services.delete(actor=self.user, workflow=instance)

    @extend_schema(
        request=NewWorkflowRunSerializer, responses={201: WorkflowRunSerializer}, parameters=[PARAMETER]
    )
    @action(detail=True, methods=["post"], url_path="runs", writes=roles.OPERATE)
    @idempotent(atomic=True)
    def start(self, request: Request, pk: str) -> Response:
        """Queues a run. Follow it at /api/workflow-runs/{id}: it is over once it has `finished_at`."""
        workflow = self.get_object()
        self.refuse_fields(*NewWorkflowRunSerializer().fields)
        asked = self.parsed(NewWorkflowRunSerializer)
        options = LaunchOptions(**{name: asked.pop(name, None) for name in runs.KEPT_OPTIONS})
        # The machine's own token is nobody's, so its runs and their cards reach everyone.
        actor = local_access.actor_for(self.user)
        run = runs.start(actor=actor, workflow=workflow, options=options, **asked)
        return Response(WorkflowRunSerializer(run).data, status=201)


@extend_schema_view(list=extend_schema(parameters=[WorkflowRunQuery]))
class WorkflowRunViewSet(Guarded, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[WorkflowRun]):
    """Tasks on their way through workflows, newest first."""

    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = WorkflowRun.objects.select_related("project", "budget")

    def get_serializer_class(self) -> Any:
        return ListedWorkflowRunSerializer if self.action == "list" else WorkflowRunSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        if self.action != "list":
            return queryset.prefetch_related("attempts")
        asked = self.parsed(WorkflowRunQuery)
        if (is_finished := asked.pop("finished", None)) is not None:
            queryset = queryset.filter(finished_at__isnull=not is_finished)
        brief = Attempt.objects.defer("answer", "comments", "detail", "denied")
        return queryset.filter(**asked).defer("task").prefetch_related(Prefetch("attempts", brief))

    def _control(self, service: Callable[..., None], **arguments: Any) -> Response:
        service(actor=self.user, run=self.get_object(), **arguments)
        return Response(self.get_serializer(self.get_object()).data)

    @without_body
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        """The step under way finishes, and no other begins."""
        self.refuse_fields()
        return self._control(controls.pause)

    @without_body
    @action(detail=True, methods=["post"], url_path="take-over")
    def take_over(self, request: Request, pk: str) -> Response:
        """Pauses the run, and leaves the agent in `session_id` to you."""
        self.refuse_fields()
        return self._control(controls.take_over)

    @without_body
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Goes on after a pause or a takeover. What has changed meanwhile is committed, and checked again."""
        self.refuse_fields()
        return self._control(controls.resume)

    @extend_schema(request=RetrySerializer, parameters=[PARAMETER])
    @action(detail=True, methods=["post"])
    @idempotent(atomic=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Has a run that has ended, or is paused between steps, go on from a step.

        Steps count from 1.
        """
        self.refuse_fields("step")
        step = self.parsed(RetrySerializer).get("step")
        return self._control(controls.retry, position=step and step - 1)

    @without_body
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stops its agent, check or landing. Its worktree stays."""
        self.refuse_fields()
        return self._control(controls.cancel)

    def perform_destroy(self, instance: WorkflowRun) -> None:
        controls.delete(actor=self.user, run=instance)
