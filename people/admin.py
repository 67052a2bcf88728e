"""The admin page that lists who signs in through a provider."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest

from core.admin.base import ServiceAdmin
from core.models import SignOn
from people.sign_on import services


@admin.register(SignOn)
class SignOnAdmin(ServiceAdmin):
    icon = "badge"
    sidebar_group = "Access"
    list_display = fields = readonly_fields = ["user", "issuer", "subject", "confirmed_at"]
    list_select_related = ["user"]
    search_fields = ["user__username", "subject"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return super().has_module_permission(request) and bool(settings.OIDC or SignOn.objects.exists())

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def delete_model(self, request: HttpRequest, obj: SignOn) -> None:
        services.unlink(actor=request.user, sign_on=obj)
