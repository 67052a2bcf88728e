"""Routes for the caller's tokens, and for the audit log."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles, tokens
from core.api.conventions import Guarded
from core.api.serializers import (
    AuditEventSerializer,
    AuditQuery,
    NewTokenSerializer,
    TokenSerializer,
)
from core.models import ApiToken, AuditEvent


class TokenViewSet(
    Guarded, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[ApiToken]
):
    """The caller's own API tokens. A token acts with its user's role."""

    reads = writes = roles.WATCH
    queryset = ApiToken.objects.all()
    serializer_class = TokenSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(user=self.user)

    @extend_schema(responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        token, text = tokens.issue(actor=self.user, user=self.user, **self.parsed(TokenSerializer))
        return Response({**TokenSerializer(token).data, "token": text}, status=201)

    def perform_destroy(self, instance: ApiToken) -> None:
        tokens.revoke(actor=self.user, token=instance)


@extend_schema(parameters=[AuditQuery])
class AuditView(Guarded, generics.ListAPIView[AuditEvent]):
    """Who did what, newest first."""

    queryset = AuditEvent.objects.all()
    serializer_class = AuditEventSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(**self.parsed(AuditQuery))
