from django.urls import path

from personas.governance.api import views

urlpatterns = [
    path("manifest", views.ManifestView.as_view(), name="manifest"),
    path("manifest/sync", views.SyncView.as_view()),
]
