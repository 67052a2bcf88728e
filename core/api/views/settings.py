"""Routes for settings."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import options
from core.api.conventions import Guarded, whole_list
from core.api.serializers import SettingSerializer


class SettingViewSet(Guarded, viewsets.GenericViewSet[Any]):
    """The settings that admins edit."""

    serializer_class = SettingSerializer
    lookup_field = "key"

    def list(self, request: Request) -> Response:
        return whole_list(SettingSerializer, [options.declared[key] for key in sorted(options.declared)])

    @extend_schema(parameters=[OpenApiParameter("key", str, OpenApiParameter.PATH)])
    def partial_update(self, request: Request, key: str) -> Response:
        options.change(actor=self.user, key=key, value=self.parsed(SettingSerializer)["get"])
        return Response(SettingSerializer(options.declared[key]).data)
