from typing import Any

from django.db.models import QuerySet
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from sessions_app import turn_costs
from sessions_app.api.serializers.turns import TurnSerializer
from sessions_app.models import Session, Turn


class TurnsView(Guarded, generics.ListAPIView[Turn]):
    """A session's turns, newest first."""

    reads = roles.WATCH
    queryset = Turn.objects.order_by("-id")
    serializer_class = TurnSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(session=generics.get_object_or_404(Session, pk=self.kwargs["session_id"]))

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        shown = TurnSerializer(page, many=True, context={"costs": turn_costs.of(page)})
        return self.get_paginated_response(shown.data)
