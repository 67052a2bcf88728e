import dataclasses
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import roles
from core.api.clashes import refuses_clashes
from core.api.conventions import Guarded
from core.api.idempotency import idempotent
from core.models import Project
from sessions_app import archiving, services, unread
from sessions_app.api.serializers import sessions
from sessions_app.launch import ending, plan
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.start import launch
from sessions_app.listing import listed_sessions, narrowed
from sessions_app.models import Session


def described(reader: User, session_id: int, status: int = 200) -> Response:
    session = generics.get_object_or_404(listed_sessions(reader), pk=session_id)
    return Response(sessions.SessionSerializer(session).data, status=status)


class SessionsView(Guarded, generics.GenericAPIView[Session]):
    reads = roles.WATCH
    writes = roles.OPERATE
    queryset = Session.objects.none()  # names the model, for the router and the schema
    serializer_class = sessions.SessionSerializer

    def get_queryset(self) -> QuerySet[Session]:
        return listed_sessions(self.user)


@extend_schema_view(list=extend_schema(parameters=[sessions.SessionQuery]))
class SessionViewSet(SessionsView, viewsets.ReadOnlyModelViewSet[Session]):
    """Terminals, newest first."""

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        if self.action != "list":
            return queryset
        asked = self.parsed(sessions.SessionQuery)
        if asked.pop("mine", False):
            queryset = queryset.filter(Q(owner=self.user) | Q(owner=None))
        return narrowed(queryset, **asked)

    @extend_schema(responses=sessions.SessionDetailSerializer)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """One session, with the receipt of its latest launch."""
        return Response(sessions.SessionDetailSerializer(self.get_object()).data)

    @extend_schema(request=sessions.SessionFieldsSerializer)
    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        session_id = self.get_object().pk
        services.change(
            actor=self.user, session_id=session_id, **self.parsed(sessions.SessionFieldsSerializer)
        )
        return described(self.user, session_id)

    def destroy(self, request: Request, pk: str) -> Response:
        """Stops the session and deletes its row. Its transcripts stay."""
        services.delete(actor=self.user, session_id=self.get_object().pk)
        return Response(status=204)

    @extend_schema(request=sessions.LaunchSerializer, responses=sessions.LaunchResultSerializer)
    @action(detail=True, methods=["post"])
    @idempotent(atomic=False)
    def launch(self, request: Request, pk: str) -> Response:
        """Starts the session's program. The server types the boot prompt once the agent is ready."""
        session = generics.get_object_or_404(Session, pk=pk)  # the list's query is slow to build
        asked = self.parsed(sessions.LaunchSerializer)
        if asked.pop("dry_run"):
            result = plan.preview(session, LaunchOptions(**asked))
        else:
            result = launch(actor=self.user, session_id=session.pk, options=LaunchOptions(**asked))
            services.title_after_mode(result.context.session)
        return Response(sessions.LaunchResultSerializer(result).data)

    @extend_schema(request=sessions.StopSerializer)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Ends the whole process tree, and answers once it is gone. 202 if it waits for an offline host."""
        session_id = self.get_object().pk
        stop = (
            ending.stop_with_children if self.parsed(sessions.StopSerializer).get("children") else ending.stop
        )
        try:
            stop(actor=self.user, session_id=session_id)
        except ending.StopWaits:
            return described(self.user, session_id, status=202)
        return described(self.user, session_id)

    @extend_schema(request=sessions.ArchiveSerializer)
    @action(detail=True, methods=["patch"])
    def archive(self, request: Request, pk: str) -> Response:
        """Puts the session away, or brings it back. A running one goes on until it is parked.

        `dismissed` hides it on the Archived page too. Bringing it back needs `session-rejoin`.
        """
        session_id = self.get_object().pk
        archiving.change(actor=self.user, session_id=session_id, **self.parsed(sessions.ArchiveSerializer))
        return described(self.user, session_id)

    @extend_schema(request=sessions.ReadSerializer)
    @action(detail=True, methods=["post"], writes=roles.WATCH)
    def read(self, request: Request, pk: str) -> Response:
        """Marks the last turn as read, for the caller alone.

        With `turn_id`, a later turn stays unread.
        """
        session = self.get_object()
        self.refuse_fields("turn_id")
        unread.mark_read(user=self.user, session=session, **self.parsed(sessions.ReadSerializer))
        return described(self.user, session.pk)

    @extend_schema(responses=sessions.ScreenSerializer)
    @action(detail=True)
    def screen(self, request: Request, pk: str) -> Response:
        """The screen as text: live, or as the session ended."""
        launch = self.get_object().launch
        if launch is None or (launch.host and launch.host.is_absent):
            return Response({"text": ""})
        return Response({"text": launch.node.launches.screen_text(str(launch.pk))})


class ProjectSessionsView(SessionsView, generics.ListAPIView[Session]):
    """A project's sessions."""

    def filter_queryset(self, queryset: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
        return queryset.filter(project=generics.get_object_or_404(Project, pk=self.kwargs["project_id"]))

    @extend_schema(request=sessions.SessionFieldsSerializer, responses={201: sessions.SessionSerializer})
    @idempotent(atomic=True)
    def post(self, request: Request, project_id: int) -> Response:
        """Creates a session. Nothing runs until it is launched."""
        project = generics.get_object_or_404(Project, pk=project_id)
        session = services.create(
            actor=self.user, project=project, **self.parsed(sessions.SessionFieldsSerializer)
        )
        return described(self.user, session.pk, status=201)


class LaunchPreviewView(Guarded):
    writes = roles.OPERATE

    @extend_schema(request=sessions.LaunchDraftSerializer, responses=sessions.LaunchPreviewSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """What a session with these fields would run. Nothing is created."""
        project = generics.get_object_or_404(Project, pk=project_id)
        asked = self.parsed(sessions.LaunchDraftSerializer)
        option_names = {field.name for field in dataclasses.fields(LaunchOptions)} & asked.keys()
        options = LaunchOptions(**{name: asked.pop(name) for name in option_names})
        return Response(
            sessions.LaunchPreviewSerializer(
                plan.preview(services.draft(project=project, owner=self.user, **asked), options)
            ).data
        )
