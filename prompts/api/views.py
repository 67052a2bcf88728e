from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded, row_by_id
from core.models import Project
from prompts import library
from prompts.models import SavedPrompt


class TextField(serializers.CharField):
    """A number is no text."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class SavedPromptSerializer(serializers.ModelSerializer[SavedPrompt]):
    project_id = row_by_id(
        Project, source="project", required=False, allow_null=True, help_text="Null for a global prompt."
    )
    title = TextField()
    body = TextField(trim_whitespace=False)
    category = TextField(required=False, allow_blank=True)
    tags = serializers.ListField(child=TextField(allow_blank=True), required=False)

    class Meta:
        model = SavedPrompt
        read_only_fields = ["use_count", "last_used_at", "created_by", "created_at", "updated_at"]
        fields = ["id", "project_id", "title", "body", "category", "tags", *read_only_fields]

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            library.check_caps(data)
        return super().to_internal_value(data)


class LibraryQuery(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="Words, a tag, or part of a title.")
    tag = serializers.CharField(default="", allow_blank=True)
    project = serializers.IntegerField(required=False, help_text="Its prompts, and the global ones.")
    scope = serializers.ChoiceField(["global", "project"], required=False)


@extend_schema_view(list=extend_schema(parameters=[LibraryQuery]))
class LibraryViewSet(Guarded, viewsets.ReadOnlyModelViewSet[SavedPrompt]):
    """The prompt library, most used first."""

    reads = writes = roles.OPERATE
    queryset = SavedPrompt.objects.all()
    serializer_class = SavedPromptSerializer

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return library.matching(**self.parsed(LibraryQuery)) if self.action == "list" else queryset

    @extend_schema(responses={201: SavedPromptSerializer})
    def create(self, request: Request) -> Response:
        prompt = library.save(actor=self.user, **self.parsed(SavedPromptSerializer))
        return Response(SavedPromptSerializer(prompt).data, status=201)

    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        fields = self.parsed(SavedPromptSerializer, partial=True)
        prompt = library.save(actor=self.user, prompt_id=self.get_object().pk, **fields)
        return Response(SavedPromptSerializer(prompt).data)

    def destroy(self, request: Request, pk: str) -> Response:
        library.delete(actor=self.user, prompt_id=self.get_object().pk)
        return Response(status=204)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def use(self, request: Request, pk: str) -> Response:
        """Counts one use. The console does so on each insert and copy."""
        prompt = library.count_use(actor=self.user, prompt_id=self.get_object().pk)
        return Response(SavedPromptSerializer(prompt).data)
