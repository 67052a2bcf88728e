from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts import listing, serving, thumbnails, upkeep
from artifacts.api.inert import InertView, OperatesOrRejoins, file_response
from artifacts.api.serializers import artifacts as serializers
from artifacts.models import Artifact
from core import roles
from core.api.conventions import Guarded


@extend_schema_view(list=extend_schema(parameters=[serializers.ArtifactQuery]))
class ArtifactViewSet(Guarded, mixins.ListModelMixin, viewsets.GenericViewSet[Artifact]):
    """What agents wrote and published, newest first.

    `scope` picks which of `session`, `claude_session_id` and `project` apply.
    """

    permission_classes = [OperatesOrRejoins]
    queryset = Artifact.objects.none()
    serializer_class = serializers.ArtifactSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Artifact]:
        if self.action == "list":
            return listing.matching(**self.parsed(serializers.ArtifactQuery))
        return listing.visible()

    @extend_schema(responses=serializers.ArtifactDetailSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """With its versions, and where `raw` would find it now."""
        return Response(serializers.ArtifactDetailSerializer(self.get_object()).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Removes it and its stored copies. The agent's own file stays."""
        roles.require(self.user, roles.OPERATE, "delete an artifact")
        upkeep.delete(actor=self.user, artifact=self.get_object())
        return Response(status=204)

    @extend_schema(request=serializers.ArtifactSyncSerializer, responses=serializers.SyncedSerializer)
    @action(detail=False, methods=["post"])
    def sync(self, request: Request) -> Response:
        """Scans now, and copies the files that have no stored copy.

        `full` reads every transcript again. `session` reads only what is new in that session, so it does
        not wait for a first scan to end.
        """
        synced = upkeep.sync(actor=self.user, **self.parsed(serializers.ArtifactSyncSerializer))
        return Response(serializers.SyncedSerializer(synced).data)

    @extend_schema(request=None, responses=serializers.PrunedSerializer)
    @action(detail=False, methods=["post"])
    def prune(self, request: Request) -> Response:
        """Hides the artifacts that have no address, no file and no stored copy."""
        return Response({"pruned": upkeep.prune(actor=self.user)})


class ArtifactFileView(InertView):
    permission_classes = [OperatesOrRejoins]

    def found(self, artifact_id: int, query: dict[str, Any]) -> tuple[Artifact, bytes]:
        artifact = generics.get_object_or_404(listing.visible(), pk=artifact_id)
        return artifact, serving.resolve(artifact, query.get("version")).content


class RawView(ArtifactFileView):
    @extend_schema(parameters=[serializers.RawQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        """The live file, or else its stored copy."""
        query = self.parsed(serializers.RawQuery)
        artifact, content = self.found(id, query)
        media_type = serving.media_type(artifact)
        return file_response(content, media_type, artifact.filename, download=query["download"])


class ThumbnailView(ArtifactFileView):
    @extend_schema(
        parameters=[serializers.ThumbnailQuery], responses={(200, "image/webp"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        """Of an image, or of a PDF's first page."""
        query = self.parsed(serializers.ThumbnailQuery)
        artifact, content = self.found(id, query)
        thumbnail = thumbnails.of(content, serving.media_type(artifact), query["size"])
        return file_response(thumbnail, thumbnails.MEDIA_TYPE, "thumbnail.webp")
