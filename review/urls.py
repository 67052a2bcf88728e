from django.urls import path

from review.api import views

urlpatterns = [
    path("sessions/<int:session_id>/diff", views.DiffView.as_view()),
    path("sessions/<int:session_id>/worktree", views.SessionWorktreeView.as_view()),
]
