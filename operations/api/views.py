from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from operations import invites
from operations.api.serializers import InviteSerializer, NewInviteSerializer
from operations.models import Invite
from operations.purge import purging
from transcripts.api.serializers import PurgeSerializer
from transcripts.api.views.history import ConversationView


class InviteViewSet(
    Guarded, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[Invite]
):
    """One-time links with which new users make their own login."""

    queryset = Invite.objects.all()
    serializer_class = InviteSerializer

    @extend_schema(responses={201: NewInviteSerializer})
    def create(self, request: Request) -> Response:
        invite = Invite(**self.parsed(InviteSerializer))
        link = invites.link(request, invites.create(actor=self.user, invite=invite))
        return Response({**InviteSerializer(invite).data, "link": link}, status=201)

    def perform_destroy(self, instance: Invite) -> None:
        invites.withdraw(actor=self.user, invite=instance)


class PurgeableConversationView(ConversationView):
    writes = roles.ADMINISTER

    @extend_schema(parameters=[PurgeSerializer], responses={204: None})
    def delete(self, request: Request, sid: str) -> Response:
        """Purges its files, and its words wherever Commander keeps them. Its token counts stay."""
        flags = self.flags(PurgeSerializer)
        purging.purge(
            actor=self.user, conversation_id=sid, force=flags["force"], with_artifacts=flags["artifacts"]
        )
        return Response(status=204)
