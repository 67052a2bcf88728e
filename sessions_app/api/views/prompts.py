from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded, whole_list
from core.api.idempotency import idempotent
from sessions_app.api.serializers.sessions import (
    BootPromptSerializer,
    NewPromptSerializer,
    PromptOrderSerializer,
    PromptSerializer,
    QueuePauseSerializer,
    SessionCommandSerializer,
)
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import boot_prompts, commands, pausing, prompt_queue


class PromptViewSet(
    Guarded, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[QueuedPrompt]
):
    """A session's prompts, in the order of delivery."""

    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = QueuedPrompt.objects.all()
    serializer_class = PromptSerializer

    def session(self) -> Session:
        return generics.get_object_or_404(Session, pk=self.kwargs["session_id"])

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(session=self.session())

    @extend_schema(request=NewPromptSerializer, responses={201: PromptSerializer})
    @idempotent(atomic=True)
    def create(self, request: Request, session_id: str) -> Response:
        """Queues text. It is typed when the agent is idle, and is run as a command only if `kind` says so.

        A prompt of the kind `command` is one line, such as `/compact`, and cannot be edited.
        """
        prompt = prompt_queue.enqueue(
            actor=self.user, session=self.session(), **self.parsed(NewPromptSerializer)
        )
        return Response(PromptSerializer(prompt).data, status=201)

    @refuses_clashes
    def partial_update(self, request: Request, session_id: str, pk: str) -> Response:
        """Changes the text of a prompt that is still queued."""
        prompt = prompt_queue.edit(actor=self.user, prompt=self.get_object(), **self.parsed(PromptSerializer))
        return Response(PromptSerializer(prompt).data)

    @extend_schema(request=PromptOrderSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def reorder(self, request: Request, session_id: str) -> Response:
        """Puts the queued messages in the order of `ids`.

        Name each queued message once. A command that you leave out keeps its place.
        """
        prompt_queue.reorder(actor=self.user, session=self.session(), **self.parsed(PromptOrderSerializer))
        return Response(status=204)

    @extend_schema(request=None, responses=QueuePauseSerializer)
    @action(detail=False, methods=["post"])
    def pause(self, request: Request, session_id: str) -> Response:
        """Holds the queue until it is resumed. A turn that is under way goes on."""
        self.refuse_fields()
        pausing.pause(actor=self.user, session=self.session())
        return Response({"queue_paused": pausing.reason(self.session())})

    @extend_schema(request=None, responses=QueuePauseSerializer)
    @action(detail=False, methods=["post"])
    def resume(self, request: Request, session_id: str) -> Response:
        """Lets the queue go on, whatever paused it."""
        self.refuse_fields()
        pausing.resume(actor=self.user, session=self.session())
        return Response({"queue_paused": pausing.reason(self.session())})

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post", "delete"])
    def hold(self, request: Request, session_id: str, pk: str) -> Response:
        """POST makes the queue wait at this prompt for a minute, while it is edited. DELETE ends that."""
        self.refuse_fields()
        (prompt_queue.hold_for_edit if request.method == "POST" else prompt_queue.release)(self.get_object())
        return Response(status=204)

    def perform_destroy(self, instance: QueuedPrompt) -> None:
        prompt_queue.withdraw(actor=self.user, prompt=instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resend(self, request: Request, session_id: str, pk: str) -> Response:
        """Queues an `unknown` prompt again."""
        return Response(PromptSerializer(prompt_queue.resend(actor=self.user, prompt=self.get_object())).data)


class SlashCommandsView(Guarded, generics.GenericAPIView[Session]):
    reads = roles.OPERATE

    @extend_schema(responses=SessionCommandSerializer(many=True))
    def get(self, request: Request, session_id: int) -> Response:
        """The slash commands of the session's account, project and plugins, then Claude Code's own.

        Of two with one name, a skill beats a command. Otherwise the earlier `origin` wins, in this order:
        `organisation`, `account`, `project`, `plugin`, `built-in`.
        """
        session = generics.get_object_or_404(Session, pk=session_id)
        return whole_list(SessionCommandSerializer, commands.of(session))


class BootPromptsView(Guarded, generics.GenericAPIView[QueuedPrompt]):
    reads = roles.REJOIN

    @extend_schema(responses=BootPromptSerializer(many=True))
    def get(self, request: Request, sid: str) -> Response:
        """The boot prompts that the conversation may begin with, without their tasks."""
        return whole_list(BootPromptSerializer, boot_prompts.of(sid))
