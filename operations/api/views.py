from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.conventions import Guarded
from operations import invites
from operations.models import Invite


class InviteSerializer(serializers.ModelSerializer[Invite]):
    class Meta:
        model = Invite
        fields = ["id", "note", "role", "created_by", "expires_at", "used_by"]


class NewInviteSerializer(InviteSerializer):
    link = serializers.CharField(help_text="Shown this once.")

    class Meta(InviteSerializer.Meta):
        fields = [*InviteSerializer.Meta.fields, "link"]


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
