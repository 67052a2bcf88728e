from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from inbox.api import serializers
from inbox.models import Channel
from inbox.notifications import channels, presence


class ChannelViewSet(
    Guarded, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Channel]
):
    """Where the caller hears of new cards."""

    reads = writes = roles.OPERATE
    queryset = Channel.objects.all()
    serializer_class = serializers.ChannelSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(user=self.user)

    @extend_schema(request=serializers.NewChannelSerializer, responses={201: serializers.ChannelSerializer})
    def create(self, request: Request) -> Response:
        channel = channels.add(actor=self.user, **self.parsed(serializers.NewChannelSerializer))
        return Response(serializers.ChannelSerializer(channel).data, status=201)

    def partial_update(self, request: Request, pk: str) -> Response:
        asked = self.parsed(serializers.ChannelSerializer, partial=True)
        channel = channels.change(actor=self.user, channel=self.get_object(), **asked)
        return Response(serializers.ChannelSerializer(channel).data)

    def perform_destroy(self, instance: Channel) -> None:
        channels.remove(actor=self.user, channel=instance)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Sends a message now. A failure is a 502."""
        channels.send(
            self.get_object(), title="Commander", text="Notifications reach you here.", path="/inbox"
        )
        return Response(status=204)


class PresenceView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=serializers.PresenceSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mutes one session's notifications to the caller for 40 seconds. Null ends that."""
        presence.report(user_id=self.user.pk, **self.parsed(serializers.PresenceSerializer))
        return Response(status=204)
