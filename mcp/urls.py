from django.urls import path

from mcp import api
from personas.governance.api import SyncView

urlpatterns = [
    path("mcp/servers", api.CatalogueView.as_view()),
    path("mcp/servers/<str:slug>/test", api.TestView.as_view()),
    path("mcp/sync", SyncView.as_view()),
    path("mcp/local", api.RegisterView.as_view()),
    path("mcp/local/<str:slug>", api.LocalServerView.as_view()),
    path("mcp/import", api.ImportView.as_view()),
    path("mcp/bindings/<str:id>", api.BindingsView.as_view()),
    path("personas/<str:id>/mcp-bindings", api.BindingsView.as_view()),
]
