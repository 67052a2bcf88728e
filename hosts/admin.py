"""The admin's form for a host. The console's Hosts page shows its state and its checks as they change."""

import shlex
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.html import format_html

from core import placement
from core.models import Host
from forges import personal
from hosts import services
from hosts.forms import GranteeAdmin, GranteeForm, WordsField, integrations_field


class HostForm(GranteeForm):
    command = WordsField(
        help_text="For example: ssh build commander node. It runs on the server, with no shell and no "
        "terminal, so SSH must not need a password. Commander installs its own code on the host."
    )
    integrations = integrations_field(
        *personal.PROVIDERS,
        more_help="With a forge's, the host is sent each person's own token for that forge while it pushes "
        "for them, and its agents could read that. Without, it pushes with its own git login.",
    )


@admin.register(Host)
class HostAdmin(GranteeAdmin):
    form = HostForm
    icon = "dns"
    sidebar_group = "Workspace"
    is_folded_until_used = True
    list_display = ["name", "command_line", "state", "problem"]
    readonly_fields = ["present_state"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Host]:
        return placement.choices()

    def get_fieldsets(self, request: HttpRequest, obj: Host | None = None) -> Any:
        return [
            (None, {"fields": ["name", "command", *(["present_state"] if obj else [])]}),
            *self.grants_fieldsets(),
        ]

    @admin.display(description="Command")
    def command_line(self, host: Host) -> str:
        return shlex.join(host.command)

    @admin.display(description="State")
    def present_state(self, host: Host) -> str:
        link = format_html('<a class="text-link" href="{}">Check it</a>', _console_page(host))
        return format_html("{}. {} {}", host.get_state_display(), host.problem, link)

    def save_model(self, request: HttpRequest, obj: Host, form: Any, change: bool) -> None:
        services.save(actor=request.user, host=obj)

    def response_add(self, request: HttpRequest, obj: Host, *args: Any, **kwargs: Any) -> HttpResponse:
        if "_save" in request.POST and "_popup" not in request.POST:
            return HttpResponseRedirect(_console_page(obj))
        response: HttpResponse = super().response_add(request, obj, *args, **kwargs)
        return response

    def delete_model(self, request: HttpRequest, obj: Host) -> None:
        services.delete(actor=request.user, host=obj)


def _console_page(host: Host) -> str:
    return f"{reverse('console')}hosts?check={host.pk}"
