"""Listing, searching, trash and restore."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core import roles
from core.api.conventions import Guarded, whole_list
from transcripts import conversations, history
from transcripts.api import serializers
from transcripts.search import hits
from transcripts.storage import disk_use, trash


class HistoryView(Guarded):
    reads = writes = roles.REJOIN

    def summary(self, sid: str) -> Response:
        return Response(serializers.ConversationSerializer(history.summary(conversations.get(sid))).data)

    def flags(self, shape: type[serializers.ForceSerializer]) -> dict[str, bool]:
        """Each may be set in the query or in the body."""
        in_query = shape(data=self.request.query_params.dict())
        in_query.is_valid(raise_exception=True)
        return {name: is_set or in_query.validated_data[name] for name, is_set in self.parsed(shape).items()}


class ConversationsView(HistoryView, GenericAPIView[Any]):
    @extend_schema(
        operation_id="claude_sessions_list",
        parameters=[serializers.HistoryQuery],
        responses=serializers.ConversationSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        """Every account's conversations, newest first.

        `until` is not included.
        """
        query = self.parsed(serializers.HistoryQuery)
        trashed = query.pop("trashed")
        page = self.paginate_queryset(history.listing(history.Filters(**query), trashed=trashed)) or []
        workers = history.daemon_workers(page)
        summaries = [history.summary(conversation, workers) for conversation in page]
        return self.get_paginated_response(serializers.ConversationSerializer(summaries, many=True).data)


class ConversationFoldersView(HistoryView, GenericAPIView[Any]):
    @extend_schema(responses=serializers.HistoryFolderSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The folders that conversations were held in, whether or not they are projects."""
        return whole_list(serializers.HistoryFolderSerializer, history.folders())


class ConversationView(HistoryView):
    # `operations` adds the purge, which reaches into every app, and so has the route.
    @extend_schema(responses=serializers.ConversationSerializer)
    def get(self, request: Request, sid: str) -> Response:
        """Its summary. One that has been purged is not found."""
        conversations.require_kept(sid)
        return self.summary(sid)


class TrashView(HistoryView):
    @extend_schema(request=serializers.ForceSerializer, responses=serializers.ConversationSerializer)
    def post(self, request: Request, sid: str) -> Response:
        """Moves its files to the trash. Answers 409 `ACTIVE` if an agent may still be using it."""
        trash.trash(actor=self.user, conversation_id=sid, **self.flags(serializers.ForceSerializer))
        return self.summary(sid)


class RestoreView(HistoryView):
    @extend_schema(request=None, responses=serializers.ConversationSerializer)
    def post(self, request: Request, sid: str) -> Response:
        """Puts its files back where the CLI finds them, from the trash or the archive."""
        trash.restore(actor=self.user, conversation_id=sid)
        return self.summary(sid)


class SearchView(HistoryView):
    @extend_schema(parameters=[serializers.SearchQuery], responses=serializers.HitPageSerializer)
    def get(self, request: Request) -> Response:
        """Titles, and then messages, tool calls and tool output, that have every word of `q`."""
        query = self.parsed(serializers.SearchQuery)
        typed, limit, below = query.pop("q"), query.pop("limit"), query.pop("cursor")
        kinds = query.pop("kind", "").replace(",", " ").split()
        found = hits.search(typed, history.Filters(**query), kinds=kinds, limit=limit, below=below)
        link = found.below and replace_query_param(request.build_absolute_uri(), "cursor", found.below)
        return Response({"results": msgspec.to_builtins(found.results), "next": link})


class DiskUseView(HistoryView):
    @extend_schema(responses=serializers.DiskUseSerializer)
    def get(self, request: Request) -> Response:
        """What the archive and the trash hold."""
        return Response(serializers.DiskUseSerializer(disk_use.measure()).data)
