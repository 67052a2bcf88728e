from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from inbox import cards, notices
from inbox.api import serializers
from inbox.models import Card


@extend_schema(parameters=[serializers.CardQuery])
class ApprovalsView(Guarded, generics.ListAPIView[Card]):
    """Everything that waits for a person, oldest first."""

    reads = roles.WATCH
    queryset = cards.pending()
    serializer_class = serializers.CardSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        return {"user": self.user}

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        asked = self.parsed(serializers.CardQuery)
        if not asked["notices"]:
            queryset = queryset.exclude(kind=notices.KIND)
        if asked["mine"]:
            addressed = queryset.filter(user_ids__isnull=False).only("user_ids")
            others = [card.pk for card in addressed if not card.is_for(self.user)]
            queryset = queryset.filter(Q(session__owner=self.user) | Q(session__owner=None)).exclude(
                pk__in=others
            )
        if "session" in asked:
            holding = queryset.exclude(hold="").values_list("pk", "held_ids")
            shared = [card_id for card_id, held_ids in holding if asked["session"] in held_ids]
            queryset = queryset.filter(Q(session=asked["session"]) | Q(pk__in=shared))
        return queryset


class ApprovalView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=serializers.CardAnswerSerializer, responses=serializers.CardOutcomeSerializer)
    def post(self, request: Request, id: int) -> Response:
        """Answers a card. The first answer wins, here or in the terminal, and a later one is a 409.

        The decision `allow_project` also makes the rule in the card's `details.rule`.
        """
        given = cards.Answer(**self.parsed(serializers.CardAnswerSerializer))
        card = cards.answer(actor=self.user, card_id=id, given=given)
        return Response(serializers.CardOutcomeSerializer(card).data)
