"""One page for both sides: what this Commander publishes, and what it follows."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from common.errors import Refusal
from core.admin.base import ServiceAdmin
from personas.governance import publishing, subscriptions
from personas.governance.models import Subscription


@admin.register(Subscription)
class SubscriptionAdmin(ServiceAdmin):
    icon = "verified_user"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return HttpResponseRedirect(reverse("admin:governance_subscription_changelist"))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if not self.has_change_permission(request):
            raise PermissionDenied
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": "Governance"}
        try:
            if "sync" in request.POST:
                subscriptions.sync_all(actor=request.user)
                return HttpResponseRedirect(request.path)
            if subscriber := request.POST.get("subscriber", "").strip():
                context["token"] = publishing.issue_token(actor=request.user, subscriber=subscriber)
            context["public_key"] = publishing.publisher().public_key
        except Refusal as refusal:
            messages.error(request, str(refusal))
        public_address = settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/api/manifest"
        context |= {
            "address": public_address or request.build_absolute_uri(reverse("manifest")),
            "published": publishing.published(),
            "sources": subscriptions.freshness().sources,
        }
        response = TemplateResponse(request, "admin/governance/overview.html", context)
        add_never_cache_headers(response)
        return response

    def delete_model(self, request: HttpRequest, obj: Subscription) -> None:
        subscriptions.end(actor=request.user, subscription=obj)
