"""What the admin's pages for hosts and for pools share."""

import shlex
from typing import Any

from django import forms
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminTextInputWidget

from core.admin.base import ServiceAdmin
from hosts import commands
from hosts.api.serializers import GRANTS
from mcp.models import McpServer
from vault import grants
from vault.models import Integration, VaultEntry


class WordsField(forms.CharField):
    """A command on one line. Quotes keep a word together, and no shell runs it."""

    widget = UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return shlex.join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return commands.words_of(value or "")


def integrations_field(*more_providers: str, more_help: str = "") -> forms.Field:
    usual = "Anthropic keys that sessions there may bill, and OAuth clients for their MCP servers."
    return forms.ModelMultipleChoiceField(
        Integration.objects.filter(provider__in=[*grants.SENT_PROVIDERS, *more_providers]),
        required=False,
        show_hidden_initial=True,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=f"{usual} {more_help}".strip(),
    )


class GranteeForm(forms.ModelForm[Any]):
    vault_entries = forms.ModelMultipleChoiceField(
        VaultEntry.objects.all(),
        required=False,
        show_hidden_initial=True,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Agents there can read and change these, and see no others.",
    )
    integrations = integrations_field()
    mcp_servers = forms.ModelMultipleChoiceField(
        McpServer.objects.filter(signs_in=True),
        label="MCP connections",
        required=False,
        show_hidden_initial=True,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Sessions there get the access token of their owner's connection, or of the shared one.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in GRANTS if self.instance.pk else ():
            self.initial[name] = list(getattr(self.instance, name).values_list("pk", flat=True))

    def granted(self, name: str) -> set[Any]:
        """What is granted now, with the boxes that this person changed. So a stale page undoes nothing."""
        data: Any = self.data
        loaded, ticked = data.getlist(self[name].html_initial_name), set(self.cleaned_data[name])
        kept = {
            row for row in getattr(self.instance, name).all() if row in ticked or str(row.pk) not in loaded
        }
        return kept | {row for row in ticked if str(row.pk) not in loaded}


class GranteeAdmin(ServiceAdmin):
    def grants_fieldsets(self) -> list[Any]:
        """It leaves out a list that would be empty."""
        fields: Any = self.form.base_fields
        offered = [name for name in GRANTS if fields[name].queryset.exists()]
        return [("Secrets that it is granted", {"fields": offered})] if offered else []

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        granted = {name: form.granted(name) for name in GRANTS}
        grants.replace(actor=request.user, grantee=form.instance, **granted)
