from django.contrib import admin

from core.admin.base import ReadOnlyAdmin
from sessions_app.models import Session


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    """For looking things up. Sessions are run from the console."""

    list_display = ["title", "project", "persona", "owner", "status", "activity", "launched_at"]
    list_filter = ["status", "project", "persona"]
    list_select_related = ["project", "persona", "owner"]
    search_fields = ["title", "claude_session_id"]
    exclude = ["next_launch_id", "undo"]
