from django.urls import path

from mcp.api import views
from mcp.connections import api as connections
from personas.governance.api.views import SyncView

urlpatterns = [
    path("mcp/servers", views.CatalogueView.as_view()),
    path("mcp/servers/<str:slug>/test", views.TestView.as_view()),
    path("mcp/sync", SyncView.as_view()),
    path("mcp/local", views.RegisterView.as_view()),
    path("mcp/local/<str:slug>", views.LocalServerView.as_view()),
    path("mcp/import", views.ImportView.as_view()),
    path("mcp/export", views.ExportView.as_view()),
    path("mcp/sign-ins", connections.SignInsView.as_view()),
    path("mcp/connections", connections.ConnectionsView.as_view()),
    path("mcp/connections/<int:id>", connections.ConnectionView.as_view()),
    path("mcp/bindings/<str:id>", views.BindingsView.as_view()),
    path("personas/<str:id>/mcp-bindings", views.BindingsView.as_view()),
]
