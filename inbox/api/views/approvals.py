from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from inbox import cards
from inbox.api import serializers
from inbox.models import Card


@extend_schema(parameters=[serializers.CardQuery])
class ApprovalsView(Guarded, generics.ListAPIView[Card]):
    """Everything that waits for a person, oldest first."""

    reads = roles.WATCH
    queryset = cards.pending()
    serializer_class = serializers.CardSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        asked = self.parsed(serializers.CardQuery)
        if asked["mine"]:
            queryset = queryset.filter(Q(session__owner=self.user) | Q(session__owner=None))
        return queryset.filter(session=asked["session"]) if "session" in asked else queryset


class ApprovalView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=serializers.CardAnswerSerializer, responses=serializers.CardOutcomeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Answers a card. The first answer wins, here or in the terminal, and a later one is a 409."""
        given = cards.Answer(**self.parsed(serializers.CardAnswerSerializer))
        card = cards.answer(actor=self.user, card_id=id, given=given)
        return Response(serializers.CardOutcomeSerializer(card).data)
