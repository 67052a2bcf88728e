from django.urls import include, path

from core.api import conventions
from landing.api.views import checks, pull_requests, queue, work, worktrees

router = conventions.router()
router.register("worktrees", worktrees.WorktreeViewSet)
router.register("landings", queue.LandingViewSet)

of_worktree = [
    path("rebase", work.RebaseView.as_view()),
    path("check", checks.CheckView.as_view()),
    path("check/send", checks.SendFailureView.as_view()),
    path("land", queue.LandView.as_view()),
    path("pull-request", pull_requests.PullRequestView.as_view()),
    path("pull-request/draft", pull_requests.PullRequestDraftView.as_view()),
    path("pull-request/push", pull_requests.PullRequestPushView.as_view()),
    path("pull-request/refresh", pull_requests.PullRequestRefreshView.as_view()),
    path("pull-request/send", pull_requests.PullRequestSendView.as_view()),
]

urlpatterns = [
    path("worktrees/compare", work.CompareView.as_view()),
    path("worktrees/clean-up", work.CleanUpView.as_view()),
    path("worktrees/<int:worktree_id>/", include(of_worktree)),
    *router.urls,
]
