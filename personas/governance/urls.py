from django.urls import path

from personas.governance import api

urlpatterns = [
    path("manifest", api.ManifestView.as_view(), name="manifest"),
    path("manifest/sync", api.SyncView.as_view()),
]
