from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from artifacts import options, thumbnails
from artifacts.api.inert import InertView, file_response
from artifacts.api.serializers import screenshots as serializers
from artifacts.models import Screenshot
from artifacts.screenshots import gallery, messages, services, tagger
from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded
from core.api.policies import Pages
from sessions_app.api.serializers.sessions import PromptSerializer
from sessions_app.models import Session


class ScreenshotPages(Pages):
    def get_limit(self, request: Request) -> int:
        return min(super().get_limit(request) or self.default_limit, options.PAGE_MAX.get())


@extend_schema_view(list=extend_schema(parameters=[serializers.ScreenshotQuery]))
class ScreenshotViewSet(Guarded, viewsets.ReadOnlyModelViewSet[Screenshot]):
    """Images that people gave, newest first."""

    reads = writes = roles.OPERATE
    queryset = Screenshot.objects.all()
    serializer_class = serializers.ScreenshotSerializer
    pagination_class = ScreenshotPages

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return (
            gallery.matching(**self.parsed(serializers.ScreenshotQuery))
            if self.action == "list"
            else queryset
        )

    @extend_schema(
        request=serializers.NewScreenshotSerializer, responses={201: serializers.ScreenshotSerializer}
    )
    def create(self, request: Request) -> Response:
        screenshot = services.add(actor=self.user, **self.parsed(serializers.NewScreenshotSerializer))
        return Response(self.get_serializer(screenshot).data, status=201)

    @extend_schema(request=serializers.ScreenshotTextsSerializer)
    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        fields = self.parsed(serializers.ScreenshotTextsSerializer, partial=True)
        screenshot = services.change(actor=self.user, screenshot=self.get_object(), **fields)
        return Response(self.get_serializer(screenshot).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Deletes the screenshot. It answers 409 `IN_USE` while a queued message has it."""
        services.delete(actor=self.user, screenshot=self.get_object())
        return Response(status=204)

    @extend_schema(request=serializers.AnnotationSerializer)
    @action(detail=True, methods=["post"])
    def annotate(self, request: Request, pk: str) -> Response:
        """Replaces the image with a flattened PNG. The first time, the pristine one is kept for `base`."""
        fields = self.parsed(serializers.AnnotationSerializer)
        screenshot = services.annotate(actor=self.user, screenshot=self.get_object(), **fields)
        return Response(self.get_serializer(screenshot).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def tag(self, request: Request, pk: str) -> Response:
        """Queues it for the tagger again."""
        return Response(self.get_serializer(tagger.retry(actor=self.user, screenshot=self.get_object())).data)


class ScreenshotFileView(InertView):
    reads = roles.OPERATE
    form = "image"

    @extend_schema(responses={(200, "image/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        """`image` is as it is now, `base` as it was before any annotation, and `thumbnail` a small WebP."""
        screenshot = generics.get_object_or_404(Screenshot, pk=id)
        content = services.content(screenshot, pristine=self.form == "base")
        if self.form == "thumbnail":
            thumbnail = thumbnails.of(content, screenshot.media_type)
            return file_response(thumbnail, thumbnails.MEDIA_TYPE, "thumbnail.webp")
        return file_response(content, screenshot.media_type, screenshot.filename)


class SendScreenshotsView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=serializers.SendScreenshotsSerializer, responses={201: PromptSerializer})
    def post(self, request: Request, session_id: int) -> Response:
        """Queues a message that carries these screenshots."""
        session = generics.get_object_or_404(Session, pk=session_id)
        prompt = messages.send(
            actor=self.user, session=session, **self.parsed(serializers.SendScreenshotsSerializer)
        )
        return Response(PromptSerializer(prompt).data, status=201)
