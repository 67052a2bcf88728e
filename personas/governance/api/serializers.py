"""The bodies of the manifest routes."""

from typing import Any

from rest_framework import serializers

from personas.governance.models import Subscription


class ManifestSerializer(serializers.Serializer[Any]):
    format = serializers.IntegerField()
    algorithm = serializers.CharField()
    public_key = serializers.CharField(help_text="Base64. Pin it only if you trust the way that it came.")
    payload = serializers.CharField(help_text="JSON text.")
    signature = serializers.CharField(
        help_text="Base64, of `commander-manifest-1`, a newline and the payload."
    )


class ManifestSourceSerializer(serializers.ModelSerializer[Subscription]):
    name = serializers.CharField(source="integration.name")
    notes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Subscription
        fields = ["name", "state", "message", "notes", "checked_at", "synced_at", "issued_at"]


class FreshnessSerializer(serializers.Serializer[Any]):
    synced_at = serializers.DateTimeField(allow_null=True, help_text="Of the source that is furthest behind.")
    stale = serializers.BooleanField(help_text="A source's last sync failed, or is overdue.")
    sources = ManifestSourceSerializer(many=True)
