from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded, whole_list
from core.models import Project
from inbox import rule_offers, rules
from inbox.api import serializers
from inbox.models import Rule


class RulesView(Guarded, generics.ListAPIView[Rule]):
    """The rules of every project, oldest first."""

    reads = roles.WATCH
    queryset = Rule.objects.all()
    serializer_class = serializers.RuleSerializer


class ProjectRulesView(RulesView):
    """The requests that are always allowed in a project, oldest first."""

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(project=get_object_or_404(Project, pk=self.kwargs["project_id"]))


class ProjectRuleView(Guarded):
    writes = roles.OPERATE

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, id: int) -> Response:
        """Revokes a rule. No session holds one, so the next such request asks again."""
        self.refuse_fields()
        rules.revoke(actor=self.user, project_id=project_id, rule_id=id)
        return Response(status=status.HTTP_204_NO_CONTENT)


class RuleOffersView(Guarded, generics.GenericAPIView[Rule]):
    reads = roles.OPERATE

    @extend_schema(responses=serializers.RuleOfferSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Rules for the requests that have often been allowed and never denied."""
        return whole_list(serializers.RuleOfferSerializer, rule_offers.current())


class RuleOfferView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=None, responses={201: serializers.RuleSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Makes the rule that is offered."""
        self.refuse_fields()
        rule = rule_offers.accept(actor=self.user, offer_id=id)
        return Response(serializers.RuleSerializer(rule).data, status=status.HTTP_201_CREATED)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Dismisses an offer for good."""
        self.refuse_fields()
        rule_offers.dismiss(actor=self.user, offer_id=id)
        return Response(status=status.HTTP_204_NO_CONTENT)
