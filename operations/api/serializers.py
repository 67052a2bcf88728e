"""The bodies of the invite routes."""

from rest_framework import serializers

from operations.models import Invite


class InviteSerializer(serializers.ModelSerializer[Invite]):
    class Meta:
        model = Invite
        fields = ["id", "note", "role", "created_by", "expires_at", "used_by"]


class NewInviteSerializer(InviteSerializer):
    link = serializers.CharField(help_text="Shown this once.")

    class Meta(InviteSerializer.Meta):
        fields = [*InviteSerializer.Meta.fields, "link"]
