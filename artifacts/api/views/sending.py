from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts.models import Screenshot
from artifacts.screenshots import messages
from core import roles
from core.api.conventions import Guarded, row_by_id
from sessions_app.api.serializers.sessions import PromptSerializer
from sessions_app.models import Session

MAX_AT_ONCE = 10


class SendScreenshotsSerializer(serializers.Serializer[Any]):
    screenshot_ids = serializers.ListField(
        source="screenshots",
        child=row_by_id(Screenshot),
        allow_empty=False,
        max_length=MAX_AT_ONCE,
    )
    text = serializers.CharField(default="", allow_blank=True)


class SendScreenshotsView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=SendScreenshotsSerializer, responses={201: PromptSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Queues a message that carries these screenshots."""
        session = generics.get_object_or_404(Session, pk=session_id)
        prompt = messages.send(actor=self.user, session=session, **self.parsed(SendScreenshotsSerializer))
        return Response(PromptSerializer(prompt).data, status=201)
