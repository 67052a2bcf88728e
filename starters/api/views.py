"""The routes of schedules and triggers."""

from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles, sealing
from core.api import idempotency
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import Guarded
from core.api.idempotency import idempotent
from starters import services
from starters.api.serializers import (
    CronPreviewSerializer,
    CronQuery,
    ScheduleSerializer,
    StartSerializer,
    TriggerSerializer,
    TriggerWithSecretSerializer,
)
from starters.models import Schedule, Start, Starter, Trigger
from starters.schedules import firing

STARTS = Start.objects.select_related("task", "run").defer(
    "payload", "task__text", "task__answer", "run__task"
)


class StarterViewSet(Guarded, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Any]):
    """What the routes of schedules and triggers share."""

    reads = roles.OPERATE

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset().select_related("project", "persona", "workflow", "owner")
        return rows.prefetch_related(Prefetch("starts", STARTS[:1], to_attr="latest"))

    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        """Its maker changes it. An admin may switch anybody's off.

        A `filter` replaces the whole of the old one.
        """
        fields = self._fields(LOADED, partial=True)
        return self._answer(services.change(actor=self.user, starter=self.get_object(), **fields))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="take-over", writes=roles.ADMINISTER)
    def take_over(self, request: Request, pk: str) -> Response:
        """Has it run as the caller from now on."""
        self.refuse_fields()
        return self._answer(services.take_over(actor=self.user, starter=self.get_object()))

    def perform_destroy(self, instance: Starter) -> None:
        services.delete(actor=self.user, starter=instance)

    def _fields(self, *also: str, partial: bool = False) -> dict[str, Any]:
        writable = [name for name, field in self.get_serializer().fields.items() if not field.read_only]  # type: ignore[attr-defined]
        self.refuse_fields(*writable, *also)
        return self.parsed(self.get_serializer_class(), partial=partial)

    def _answer(self, starter: Starter, status: int = 200) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=starter.pk)).data, status=status)

    def _starts(self) -> Response:
        starter = self.get_object()
        page = self.paginate_queryset(STARTS.filter(**{starter.kind: starter}))
        return self.get_paginated_response(StartSerializer(page, many=True).data)


class ScheduleViewSet(StarterViewSet):
    """Work that starts at the times of a cron expression, as the person who made it."""

    writes = roles.OPERATE
    queryset = Schedule.objects.all()
    serializer_class = ScheduleSerializer

    @extend_schema(responses={201: ScheduleSerializer})
    @idempotent(atomic=True)
    def create(self, request: Request) -> Response:
        return self._answer(services.create(actor=self.user, starter=Schedule(**self._fields())), 201)

    @extend_schema(parameters=[CronQuery], responses=CronPreviewSerializer)
    @action(detail=False)
    def preview(self, request: Request) -> Response:
        """The next times of a cron expression."""
        return Response(CronPreviewSerializer(self.parsed(CronQuery)).data)

    @extend_schema(request=None, responses={202: StartSerializer})
    @action(detail=True, methods=["post"])
    @idempotent(atomic=True)
    def run(self, request: Request, pk: str) -> Response:
        """Starts its work now, unless the last is still going.

        The answer is then 409 `STILL_GOING`.
        """
        self.refuse_fields()
        start = firing.run_now(actor=self.user, schedule=self.get_object(), now=timezone.now())
        return Response(StartSerializer(start).data, status=202)

    @extend_schema(responses=StartSerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, pk: str) -> Response:
        """What came of each of its times, newest first."""
        return self._starts()


class TriggerViewSet(StarterViewSet):
    """Work that a webhook or a plain POST starts, as the admin who made it."""

    queryset = Trigger.objects.all()
    serializer_class = TriggerSerializer

    @extend_schema(responses={201: TriggerWithSecretSerializer}, parameters=[idempotency.PARAMETER])
    def create(self, request: Request) -> Response:
        """The answer has the secret."""
        return self._with_secret(self._create(request))

    @extend_schema(request=None, responses=TriggerWithSecretSerializer)
    @action(detail=True, methods=["post"])
    def secret(self, request: Request, pk: str) -> Response:
        """Gives it a new secret. The old one stops working at once."""
        self.refuse_fields()
        trigger = services.renew_secret(actor=self.user, trigger=self.get_object())
        return self._with_secret(self._answer(trigger))

    @extend_schema(responses=StartSerializer(many=True))
    @action(detail=True)
    def deliveries(self, request: Request, pk: str) -> Response:
        """What came of each request that proved the secret, newest first."""
        return self._starts()

    @idempotent(atomic=True)
    def _create(self, request: Request) -> Response:
        """Its answer is stored in the clear for a repeat, so it does not have the secret."""
        return self._answer(services.create(actor=self.user, starter=Trigger(**self._fields())), 201)

    def _with_secret(self, response: Response) -> Response:
        own = Trigger.objects.filter(pk=response.data["id"], owner=self.user).first()
        response.data = {**response.data, "secret": sealing.unseal(own, "secret_enc") if own else ""}
        return response
