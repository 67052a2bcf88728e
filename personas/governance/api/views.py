from typing import Any

from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.authentication import scope_of
from personas.governance import publishing, subscriptions
from personas.governance.models import READ_MANIFEST, TOKEN_SCOPE, Subscription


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


@method_decorator(never_cache, name="dispatch")
class ManifestView(Guarded):
    reads = roles.OPERATE  # as for the MCP catalogue, which it shows part of
    token_scope = TOKEN_SCOPE

    def check_permissions(self, request: Request) -> None:
        if scope_of(request.auth) != TOKEN_SCOPE and not request.user.has_perm(READ_MANIFEST):
            super().check_permissions(request)

    @extend_schema(responses=ManifestSerializer)
    def get(self, request: Request) -> Response:
        """The personas that are marked `publish_to_registry`, and all that they need, signed."""
        return Response(publishing.manifest())


class SyncView(Guarded):
    @extend_schema(request=None, responses=FreshnessSerializer)
    def post(self, request: Request) -> Response:
        """Syncs governed personas and MCP entitlements now. Each source's `state` says how that went."""
        return Response(FreshnessSerializer(subscriptions.sync_all(actor=self.user)).data)
