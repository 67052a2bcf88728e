from django.urls import path

from core.api import conventions
from sessions_app.api import prompts, receipts, sessions, usage

router = conventions.router()
router.register("sessions", sessions.SessionViewSet)
router.register(r"sessions/(?P<session_id>\d+)/prompts", prompts.PromptViewSet)

urlpatterns = [
    path("projects/<int:project_id>/sessions", sessions.ProjectSessionsView.as_view()),
    path("projects/<int:project_id>/launch-preview", sessions.LaunchPreviewView.as_view()),
    path("cc/sessions/<int:id>/launch-config", receipts.LaunchConfigView.as_view()),
    path("sessions/<int:session_id>/usage", usage.SessionUsageView.as_view()),
    *router.urls,
]
