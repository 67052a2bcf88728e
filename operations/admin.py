"""The admin pages for invites."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from core.admin.base import ServiceAdmin
from operations import invites
from operations.models import Invite

NEW_LINK = "_new_link"


@admin.register(Invite)
class InviteAdmin(ServiceAdmin):
    icon = "person_add"
    sidebar_group = "Access"
    list_display = ["note", "role", "state", "created_by", "expires_at"]

    @admin.display
    def state(self, invite: Invite) -> str:
        if invite.used_by:
            return f"Used by {invite.used_by}"
        if invite.expires_at <= timezone.now():
            return "Expired"
        is_usable = invites.usable().filter(pk=invite.pk).exists()
        return "Open" if is_usable else f"Void: {invite.created_by} is no longer an admin"

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        """Shows the form for a new invite. Saving leads only to the link, since that is shown once."""
        one_button = {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().add_view(request, form_url, one_button)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(settings.HAS_PASSWORDS and super().has_add_permission(request))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Invite, form: Any, change: bool) -> None:
        setattr(obj, NEW_LINK, invites.link(request, invites.create(actor=request.user, invite=obj)))

    def response_add(self, request: HttpRequest, obj: Invite, *args: Any, **kwargs: Any) -> HttpResponse:
        shown = {"title": f"Invite for {obj}", "invite": obj, "link": getattr(obj, NEW_LINK)}
        return TemplateResponse(
            request, "admin/operations/invite.html", self.admin_site.each_context(request) | shown
        )

    def delete_model(self, request: HttpRequest, obj: Invite) -> None:
        invites.withdraw(actor=request.user, invite=obj)
