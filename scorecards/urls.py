from django.contrib import admin
from django.urls import path

from scorecards import pages
from scorecards.api import views

urlpatterns = [
    path("personas/<slug:persona_id>/scorecard", views.ScorecardView.as_view()),
    path("blame", views.BlameView.as_view()),
    path("blame/commits", views.CommitBlameView.as_view()),
    path("sessions/<int:session_id>/blame", views.DiffBlameView.as_view()),
]

# Under a persona's page in admin.
admin_pages = [
    path("", admin.site.admin_view(pages.scorecard), name="scorecard"),
    path("sessions/", admin.site.admin_view(pages.sessions), name="scorecard-sessions"),
]
