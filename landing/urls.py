from django.urls import include, path

from core.api import conventions
from landing.api.views import work, worktrees

router = conventions.router()
router.register("worktrees", worktrees.WorktreeViewSet)

of_worktree = [
    path("rebase", work.RebaseView.as_view()),
]

urlpatterns = [
    path("worktrees/compare", work.CompareView.as_view()),
    path("worktrees/clean-up", work.CleanUpView.as_view()),
    path("worktrees/<int:worktree_id>/", include(of_worktree)),
    *router.urls,
]
