from django.urls import path

from usage.api import views

urlpatterns = [
    path("models", views.ModelsView.as_view()),
    path("usage/stats", views.StatsView.as_view()),
    path("usage/stats/progress", views.ProgressView.as_view()),
    path("usage/export", views.CsvExportView.as_view()),
    path("usage/window", views.WindowView.as_view()),
]
