from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.models import Conversation
from sessions_app.models import Session
from transcripts.models import TranscriptFile
from usage import reports
from usage.api.serializers import UsageSummarySerializer


class SessionUsageSerializer(UsageSummarySerializer):
    available = serializers.BooleanField()


class NoSessionUsageSerializer(serializers.Serializer[Any]):
    available = serializers.BooleanField()
    reason = serializers.CharField()


ANSWERS = PolymorphicProxySerializer(
    "SessionUsageAnswer", [SessionUsageSerializer, NoSessionUsageSerializer], resource_type_field_name=None
)


class SessionUsageView(Guarded):
    reads = roles.WATCH

    @extend_schema(responses=ANSWERS)
    def get(self, request: Request, session_id: int) -> Response:
        """The tokens and list price of all of a session's conversations, sub-agents included.

        If there are none, `available` is false and `reason` says why.
        """
        session = get_object_or_404(Session, pk=session_id)
        linked = Conversation.objects.filter(session_id=session.pk).values_list("pk", flat=True)
        names = {*linked, session.claude_session_id} - {""}
        if not names:
            return Response({"available": False, "reason": "The session has no conversation yet."})
        summary = reports.of_conversations(names)
        transcripts = TranscriptFile.objects.filter(claude_session_id__in=names, is_gone=False)
        if not summary.totals.requests and not transcripts.exists():
            return Response({"available": False, "reason": "The session's transcript was not found."})
        return Response(SessionUsageSerializer({"available": True, **vars(summary)}).data)
