from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import NotFound
from core import deletion, roles
from core.api.conventions import Guarded


class DeletionEffectSerializer(serializers.Serializer[Any]):
    outcome = serializers.CharField(help_text="`deleted`, `broken` or `changed`.")
    heading = serializers.CharField(source="outcome.heading", help_text="The outcome, for people.")
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()
    names = serializers.ListField(child=serializers.CharField(), help_text="Of the first ten, or of none.")


class DeletionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    summary = serializers.CharField(help_text="What happens to the thing itself, and what stays.")
    in_use = serializers.CharField(allow_null=True, help_text="What still needs it, and so prevents this.")
    effects = DeletionEffectSerializer(many=True)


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
