"""The route that previews a deletion."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import NotFound
from core import deletion, roles
from core.api.conventions import Guarded
from core.api.serializers import DeletionSerializer


class DeletionView(Guarded):
    reads = roles.WATCH  # and whatever the deletion itself needs

    @extend_schema(responses=DeletionSerializer)
    def get(self, request: Request, kind: str, id: str) -> Response:
        """What would go, break or change if this were deleted. Nothing is deleted."""
        if not (deletable := deletion.deletables.get(kind)):
            raise NotFound(f"There is no such kind. Choose from: {', '.join(sorted(deletion.deletables))}.")
        roles.require(self.user, deletable.entitlement, "delete this")
        rows = deletable.visible(self.user) if deletable.visible else deletable.model._default_manager.all()
        row = get_object_or_404(rows, **{deletable.key: id})
        return Response(DeletionSerializer(deletion.preview(row)).data)
