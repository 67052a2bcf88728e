from django.urls import include, path

from transcripts.scanning.api import TranscriptStatsView

urlpatterns = [
    path("transcripts/stats", TranscriptStatsView.as_view()),
    path("", include("transcripts.api.urls")),
]
