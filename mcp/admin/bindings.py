"""The persona editor's MCP tab. Its script draws each server's tools with their modes."""

import dataclasses
import json
from typing import Any

from django import forms
from django.http import HttpRequest
from unfold import widgets
from unfold.admin import StackedInline

from core.json_limits import LimitedJSONField
from mcp import bindings, servers
from mcp.models import McpBinding, McpServer
from personas.admin.inlines import SlugChoiceForm

APPROVALS = [
    ("unknown", "If untrusted or destructive"),
    ("true", "Always"),
    ("false", "Never"),
]


class AllowedToolsField(LimitedJSONField):
    """The tools that a binding allows. Null is every tool, so an empty list must not turn into it."""

    empty_values = [None, ""]


class ToolModesField(LimitedJSONField):
    """The tools that have a mode of their own. An empty input names none."""

    def to_python(self, value: Any) -> Any:
        return super().to_python(value) or {}

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(initial or {}, data)


class BindingsInline(StackedInline):
    model = McpBinding
    form = SlugChoiceForm
    section = bindings.KEY
    fields = [("server_slug", "require_approval"), "tool_allow", "tool_modes", ("enabled", "importance")]
    tab = True
    extra = 0

    class Media:
        js = ["mcp/checklist.js"]
        css = {"all": ["mcp/admin.css"]}

    def section_value(self, formset: Any) -> Any:
        rows = [form.cleaned_data for form in formset.forms]
        return [bindings.brief(row) for row in rows if row and not row.get("DELETE")]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "server_slug":
            return _server_field()
        if db_field.name == "tool_allow":
            widget = widgets.UnfoldAdminTextInputWidget({"data-tool-allow": ""})
            return AllowedToolsField(label="Tools", required=False, widget=widget)
        if db_field.name == "tool_modes":
            widget = widgets.UnfoldAdminTextInputWidget({"data-tool-modes": ""})
            return ToolModesField(label="Modes", required=False, widget=widget, initial=dict)
        field = super().formfield_for_dbfield(db_field, request, **options)
        if db_field.name == "require_approval":
            field.label, field.widget.choices = "Ask by default", APPROVALS
        return field


def _server_field() -> forms.ChoiceField:
    catalogue = dict(sorted(servers.available().items()))
    tools = {
        slug: [
            dataclasses.asdict(tool)
            for tool in server.tools
            if server.entitled_tools is None or tool.name in server.entitled_tools
        ]
        for slug, server in catalogue.items()
    }
    choices = [(slug, f"{slug} ({server.trust})") for slug, server in catalogue.items()]
    trusted = [slug for slug, server in catalogue.items() if server.trust == McpServer.Trust.TRUSTED]
    widget = widgets.UnfoldAdminSelectWidget(
        {"data-tools": json.dumps(tools), "data-trusted": json.dumps(trusted)}
    )
    return forms.ChoiceField(label="Server", choices=[("", "Choose…"), *choices], widget=widget)
