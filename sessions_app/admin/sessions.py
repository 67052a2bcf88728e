from django.contrib import admin
from unfold.admin import StackedInline

from core.admin.base import ReadOnlyAdmin
from sessions_app.models import Launch, Session


class LaunchInline(StackedInline):
    model = Launch
    exclude = ["hook_token_hash", "undo"]
    ordering = ["-created_at"]


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    """For looking things up. Sessions are run from the console."""

    list_display = ["title", "project", "persona", "owner", "status", "activity", "activity_since"]
    list_filter = ["status", "project", "persona"]
    list_select_related = ["project", "persona", "owner"]
    search_fields = ["title", "claude_session_id"]
    exclude = ["next_launch_id"]
    inlines = [LaunchInline]
