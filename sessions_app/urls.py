from django.urls import path, re_path

from core.api import conventions
from sessions_app.api.views import choices, launch_config, prompts, resume, sessions, turns, usage, worktrees
from transcripts.urls import CONVERSATION

router = conventions.router()
router.register("sessions", sessions.SessionViewSet)
router.register(r"sessions/(?P<session_id>\d+)/prompts", prompts.PromptViewSet)

urlpatterns = [
    path("projects/<int:project_id>/sessions", sessions.ProjectSessionsView.as_view()),
    path("projects/<int:project_id>/launch-preview", sessions.LaunchPreviewView.as_view()),
    path("projects/<int:project_id>/launch-choices", choices.ProjectChoicesView.as_view()),
    path("projects/<int:project_id>/branches", worktrees.BranchesView.as_view()),
    path("projects/<int:project_id>/pull-requests/<int:number>", worktrees.FoundPullRequestView.as_view()),
    path("worktrees/<int:worktree_id>/shell", worktrees.ShellView.as_view()),
    path("launch-choices", choices.LaunchChoicesView.as_view()),
    path("sessions/<int:session_id>/commands", prompts.SlashCommandsView.as_view()),
    path("cc/sessions/<int:id>/launch-config", launch_config.LaunchConfigView.as_view()),
    path("mcp/sessions/<int:id>/launch-config", launch_config.McpLaunchConfigView.as_view()),
    path("sessions/<int:session_id>/usage", usage.SessionUsageView.as_view()),
    path("sessions/<int:session_id>/turns", turns.TurnsView.as_view()),
    path("sessions/restore", resume.RestoreSessionsView.as_view()),
    path("sessions/close-policy", resume.ClosePolicyView.as_view()),
    path("outside-agents", resume.OutsideAgentsView.as_view()),
    re_path(f"{CONVERSATION}/resume$", resume.ResumeView.as_view()),
    re_path(f"{CONVERSATION}/brief$", resume.BriefView.as_view()),
    re_path(f"{CONVERSATION}/boot-prompts$", prompts.BootPromptsView.as_view()),
    *router.urls,
]
