from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import options
from core.api.conventions import Guarded, whole_list


class SettingSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(read_only=True)
    value = serializers.JSONField(source="get", allow_null=True, help_text="null restores the default.")
    default = serializers.JSONField(read_only=True)
    help = serializers.CharField(read_only=True)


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
