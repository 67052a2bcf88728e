"""A trigger's address: the one route of the API that takes no login."""

from typing import Any, cast

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.conventions import AnyAcceptHeader
from starters.models import Start
from starters.triggers import receiving


class DeliveryReceiptSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="start.pk")
    state = serializers.ChoiceField(Start.State.values, source="start.state")
    detail = serializers.CharField(source="start.detail")
    is_repeat = serializers.BooleanField(help_text="It had been delivered before, and did nothing now.")


class HookView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]
    content_negotiation_class = cast(Any, AnyAcceptHeader)

    @extend_schema(
        request={"application/json": OpenApiTypes.OBJECT},
        responses={200: DeliveryReceiptSerializer, 202: DeliveryReceiptSerializer},
    )
    def post(self, request: Request, address: str) -> Response:
        """Takes a signed webhook, or any body with `Authorization: Bearer <the trigger's secret>`."""
        receiving.check_size(len(request.body))
        receipt = receiving.receive(
            address=address, headers=request.headers, body=request.body, now=timezone.now()
        )
        start = receipt.start
        if receipt.retry_after_s:
            headers = {"Retry-After": str(receipt.retry_after_s)}
            return Response({"error": start.detail, "code": "RATE_LIMITED"}, status=429, headers=headers)
        if start.state == Start.State.REFUSED:
            return Response({"error": start.detail, "code": "TRIGGER_OFF"}, status=409)
        is_accepted = start.state == Start.State.WAITING and not receipt.is_repeat
        return Response(DeliveryReceiptSerializer(receipt).data, status=202 if is_accepted else 200)
