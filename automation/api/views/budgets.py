from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from automation import meters
from automation.budgets import counting, limits, reach
from automation.budgets.api.serializers import UnreachedSerializer
from automation.budgets.limits import Scope, Whose
from core import roles
from core.api.conventions import Guarded
from sessions_app.models import Session


class BudgetSerializer(serializers.Serializer[Any]):
    budget_usd = serializers.FloatField(allow_null=True)
    spent_usd = serializers.FloatField(help_text="At list prices, sub-agents and children included.")
    children_usd = serializers.FloatField(help_text="The part that the sessions below it have spent.")
    unpriced_models = serializers.ListField(child=serializers.CharField())
    can_pause = serializers.BooleanField(help_text="False while it runs without the hooks of a cap.")
    unreached = UnreachedSerializer(
        many=True,
        help_text="Itself, if a limit applies that cannot pause it, and such sessions below its cap.",
    )


class BudgetView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=BudgetSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        """What the session's cap has counted. PATCH the session's `budget_usd` to change the cap."""
        session = generics.get_object_or_404(Session, pk=session_id)
        spend = meters.spend_of(session)
        below = Scope(Whose.DESCENDANTS, session.pk)
        children_usd = counting.by_scope([below], afresh=True)[below]
        unreached = [
            agent
            for limit, agents in reach.unreached(limits.of(session)).items()
            for agent in agents
            if agent.session_id == session.pk or limit.is_cap_of(session.pk)
        ]
        answer = {
            "budget_usd": session.budget_usd,
            "spent_usd": round(spend.usd + children_usd, 6),
            "children_usd": children_usd,
            "unreached": list(dict.fromkeys(unreached)),
            "unpriced_models": spend.unpriced_models,
            "can_pause": session.last_launch.can_pause or not session.is_running,
        }
        return Response(BudgetSerializer(answer).data)
