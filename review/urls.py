from django.urls import include, path

from review.api import diff_views, views

of_session = [
    path("diff", diff_views.DiffView.as_view()),
    path("diff/size", diff_views.DiffSizeView.as_view()),
    path("diff/viewed", diff_views.ViewedView.as_view()),
    path("diff/looks", diff_views.LooksView.as_view()),
    path("commits", diff_views.CommitsView.as_view()),
    path("comments", views.CommentsView.as_view()),
    path("checkout", views.CheckoutView.as_view()),
    path("commit", views.CommitView.as_view()),
    path("push", views.PushView.as_view()),
    path("worktree", views.SessionWorktreeView.as_view()),
    path("hand-off", views.HandOffView.as_view()),
    path("send-back", views.SendBackView.as_view()),
    path("chain", views.ChainView.as_view()),
]

urlpatterns = [
    path("sessions/<int:session_id>/", include(of_session)),
    path("wall", views.WallView.as_view()),
]
