from django.urls import include, path

from review.api import views

of_session = [
    path("diff", views.DiffView.as_view()),
    path("diff/size", views.DiffSizeView.as_view()),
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
