from django.urls import path

from usage import api

urlpatterns = [
    path("usage/stats", api.StatsView.as_view()),
    path("usage/stats/progress", api.ProgressView.as_view()),
    path("usage/export", api.ExportView.as_view()),
    path("usage/window", api.WindowView.as_view()),
]
