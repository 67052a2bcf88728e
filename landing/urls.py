from django.urls import URLPattern, include, path

from core.api import conventions
from landing.api.views import worktrees

router = conventions.router()
router.register("worktrees", worktrees.WorktreeViewSet)

of_worktree: list[URLPattern] = []

urlpatterns = [
    path("worktrees/<int:worktree_id>/", include(of_worktree)),
    *router.urls,
]
