from django.urls import path, re_path

from transcripts.api.serializers import OFFSET_PAIR
from transcripts.api.views import history, reading, scanning

CONVERSATION = r"^claude-sessions/(?P<sid>[0-9a-fA-F-]{36})"
MESSAGE = f"{CONVERSATION}/messages/(?P<message_id>{OFFSET_PAIR})"

urlpatterns = [
    path("search", history.SearchView.as_view()),
    path("transcripts/stats", scanning.TranscriptStatsView.as_view()),
    path("transcripts/archive", history.DiskUseView.as_view()),
    path("transcripts/folders", history.ConversationFoldersView.as_view()),
    path("claude-sessions", history.ConversationsView.as_view()),
    re_path(f"{CONVERSATION}/trash$", history.TrashView.as_view()),
    re_path(f"{CONVERSATION}/restore$", history.RestoreView.as_view()),
    re_path(f"{CONVERSATION}/prompts$", reading.DialogueView.as_view()),
    re_path(f"{CONVERSATION}/agents$", reading.ConversationAgentsView.as_view()),
    re_path(f"{CONVERSATION}/export$", reading.MarkdownExportView.as_view()),
    re_path(f"{CONVERSATION}/messages$", reading.EntriesView.as_view()),
    re_path(f"{MESSAGE}$", reading.EntryView.as_view()),
    re_path(f"{MESSAGE}/images/(?P<number>[0-9]{{1,4}})$", reading.ImageView.as_view()),
]
