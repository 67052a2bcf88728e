from typing import Any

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
        return "Open" if invite.expires_at > timezone.now() else "Expired"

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
