from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from automation import meters
from core import roles
from core.api.conventions import Guarded
from sessions_app.models import Session


class BudgetSerializer(serializers.Serializer[Any]):
    budget_usd = serializers.FloatField(allow_null=True)
    spent_usd = serializers.FloatField(help_text="At list prices, sub-agents included.")
    unpriced_models = serializers.ListField(child=serializers.CharField())
    can_pause = serializers.BooleanField(help_text="False while it runs without the hooks of a cap.")


class BudgetView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=BudgetSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """What the session's cap has counted. PATCH the session's `budget_usd` to change the cap."""
        session = generics.get_object_or_404(Session, pk=session_id)
        spend = meters.spend_of(session)
        answer = {
            "budget_usd": session.budget_usd,
            "spent_usd": spend.usd,
            "unpriced_models": spend.unpriced_models,
            "can_pause": session.last_launch.can_pause or not session.is_running,
        }
        return Response(BudgetSerializer(answer).data)
