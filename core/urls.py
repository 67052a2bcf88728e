from django.urls import path

from core.api import conventions
from core.api.views import access, accounts, deletions, projects, settings

router = conventions.router()
router.register("projects", projects.ProjectViewSet)
router.register("accounts", accounts.AccountViewSet)
router.register("tokens", access.TokenViewSet)
router.register("settings", settings.SettingViewSet, basename="setting")

urlpatterns = [
    path("audit", access.AuditView.as_view()),
    path("deletions/<str:kind>/<str:id>", deletions.DeletionView.as_view()),
    path("folders", projects.FolderCompletionView.as_view()),
    path("cc/status", accounts.CliStatusView.as_view()),
    *router.urls,
]
