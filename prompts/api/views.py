"""Routes for the prompt library."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded
from prompts import library
from prompts.api.serializers import LibraryQuery, SavedPromptSerializer
from prompts.models import SavedPrompt


@extend_schema_view(list=extend_schema(parameters=[LibraryQuery]))
class LibraryViewSet(Guarded, viewsets.ReadOnlyModelViewSet[SavedPrompt]):
    """The prompt library, most used first.

    `q` finds words in the title, body, category and tags. `project` gives that project's prompts and the
    global ones, and `scope` keeps one of the two. `tag` is a whole tag, in any case.
    """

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
