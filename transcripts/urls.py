from django.urls import include, path

from transcripts.api.views.scanning import TranscriptStatsView

urlpatterns = [
    path("transcripts/stats", TranscriptStatsView.as_view()),
    path("", include("transcripts.api.urls")),
]
