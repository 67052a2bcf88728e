"""Reading one conversation."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import msgspec
from asgiref.sync import sync_to_async
from django.http import HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from claude_code.transcript.masking import mask_all
from core import roles
from core.api.conventions import AnyAcceptHeader, Guarded, whole_list
from transcripts import conversations, history
from transcripts.api import serializers
from transcripts.reading import dialogue, entries, export

CHARS_AT_ONCE = 1 << 18


class ReadingView(Guarded):
    reads = roles.REJOIN


class EntriesView(ReadingView):
    @extend_schema(
        operation_id="claude_sessions_messages_list",
        parameters=[serializers.EntriesQuery],
        responses=serializers.EntryPageSerializer,
    )
    def get(self, request: Request, sid: str) -> Response:
        """Its messages in order, with each tool call as one line.

        To follow a conversation, pass the last `cursor` as `after`. `is_rewound` marks an undone message,
        and `rewound` gives the undone parts of earlier pages too.
        """
        query = self.parsed(serializers.EntriesQuery)
        page = entries.page(conversations.transcript(sid, query["agent"]), query["after"])
        link = replace_query_param(request.build_absolute_uri(), "after", page.cursor)
        return Response(
            {
                "results": msgspec.to_builtins(page.results),  # a serializer takes ten times as long
                "next": link if page.has_more else None,
                "cursor": page.cursor,
                "unreadable_lines": page.unreadable_lines,
                "is_torn": page.is_torn,
                "rewound": page.rewound,
            }
        )


class EntryView(ReadingView):
    @extend_schema(parameters=[serializers.DetailQuery], responses=serializers.EntryDetailSerializer)
    def get(self, request: Request, sid: str, message_id: str) -> Response:
        """All of one message. For a tool call: its input, its result's output, and a diff of an edit."""
        query = self.parsed(serializers.DetailQuery)
        transcript = conversations.transcript(sid, query["agent"])
        result = transcript.message(query["result"]) if "result" in query else None
        detail = entries.detail(transcript, transcript.message(message_id), result)
        return Response(serializers.EntryDetailSerializer(detail).data)


class ImageView(ReadingView):
    content_negotiation_class = AnyAcceptHeader

    @extend_schema(parameters=[serializers.AgentQuery], responses={(200, "image/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, sid: str, message_id: str, number: str) -> HttpResponse:
        """One image of a message. The first is number 0."""
        transcript = conversations.transcript(sid, self.parsed(serializers.AgentQuery)["agent"])
        media_type, content = entries.image(transcript.message(message_id), int(number))
        return HttpResponse(
            content, content_type=media_type, headers={"Cache-Control": "private, max-age=60"}
        )


class ConversationAgentsView(ReadingView, GenericAPIView[Any]):
    @extend_schema(responses=serializers.TranscriptAgentSerializer(many=True))
    def get(self, request: Request, sid: str) -> Response:
        """The sub-agents that the conversation started."""
        return whole_list(
            serializers.TranscriptAgentSerializer, conversations.sub_agents(conversations.get(sid).pk)
        )


class DialogueView(ReadingView):
    @extend_schema(responses=serializers.DialogueSerializer)
    def get(self, request: Request, sid: str) -> Response:
        """The latest 500 prompts and replies, without tool calls."""
        return Response(serializers.DialogueSerializer(dialogue.dialogue(conversations.transcript(sid))).data)


class MarkdownExportView(ReadingView):
    content_negotiation_class = AnyAcceptHeader

    @extend_schema(responses={(200, "text/markdown"): OpenApiTypes.STR})
    def get(self, request: Request, sid: str) -> StreamingHttpResponse:
        """The conversation and its sub-agents as Markdown."""
        transcript = conversations.transcript(sid)
        with transcript.opened(0):  # a refusal cannot be sent once the file has begun
            title = mask_all(history.summary(conversations.get(sid)).title) or sid
        agents = [(agent.name, agent.transcript) for agent in conversations.sub_agents(sid)]
        return StreamingHttpResponse(
            _off_the_loop(export.markdown(title, transcript, agents)),
            content_type="text/markdown; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{sid}.md"'},
        )


async def _off_the_loop(pieces: Iterator[str]) -> AsyncIterator[bytes]:
    """Django would read all of a plain iterator into memory first."""
    while text := await sync_to_async(_some)(pieces):
        yield text.encode()


def _some(pieces: Iterator[str]) -> str:
    text = ""
    while len(text) < CHARS_AT_ONCE and (piece := next(pieces, None)) is not None:
        text += piece
    return text
