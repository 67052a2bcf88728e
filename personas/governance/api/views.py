from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.conventions import Guarded
from core.authentication import scope_of
from personas.governance import publishing, subscriptions
from personas.governance.api.serializers import FreshnessSerializer, ManifestSerializer
from personas.governance.models import READ_MANIFEST, TOKEN_SCOPE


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
