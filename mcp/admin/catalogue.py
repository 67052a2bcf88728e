"""The list of servers, their editor and the import."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from unfold import widgets
from unfold.decorators import action, display

from common.errors import Refusal
from core.admin.base import ServiceAdmin, add_refusal, problems_of
from mcp import credentials, importing, listing, oauth_block, servers
from mcp.connections import signing_in, store
from mcp.models import McpBinding, McpServer
from personas.governance import subscriptions
from vault.models import VaultEntry

TEST = "_test"
MAY_HOLD_A_SECRET = ("command", "env", "endpoint", "headers")  # until a save refuses it
SIGN_IN_ROWS = (
    "signs_in",
    ("client_id", "client_secret_entry"),
    ("sign_in_scope", "callback_port"),
    "authorization_server",
)
STATES = {
    "Ready": "success",
    "Failed": "danger",
    "No credential": "danger",
    "Not connected": "warning",
    "Not tested": "",
    "Disabled": "",
}


class PairsField(forms.CharField):
    """A text area with a name and a value on each line."""

    def __init__(self, label: str, separator: str, example: str) -> None:
        attributes = {"rows": 3, "class": "is-code", "placeholder": example, "spellcheck": "false"}
        super().__init__(
            label=label,
            required=False,
            widget=widgets.UnfoldAdminTextareaWidget(attributes),
            help_text="One a line. Write a secret as ${vault:NAME}.",
        )
        self.separator = separator

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name}{self.separator}{text}" for name, text in value.items())
        return value

    def clean(self, value: Any) -> dict[str, str]:
        pairs = {}
        for number, line in enumerate(super().clean(value).splitlines(), start=1):
            name, separator, text = (part.strip() for part in line.partition(self.separator.strip()))
            if line.strip() and (not separator or name in pairs):
                raise forms.ValidationError(
                    f"Line {number} must read NAME{self.separator}value, with a new name."
                )
            if line.strip():
                pairs[name] = text
        return pairs


class ServerForm(forms.ModelForm[McpServer]):
    env = PairsField("Variables", "=", "API_KEY=${vault:my-key}")
    headers = PairsField("Headers", ": ", "X-Team: platform")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if field := self.fields.get("auth_ref"):
            field.widget = widgets.UnfoldAdminSelectWidget(choices=self._credentials())
            self.fields["client_secret_entry"].widget = widgets.UnfoldAdminSelectWidget(
                choices=self._entries()
            )
            self.fields["command"].widget.attrs["class"] += " is-code"
            for name in MAY_HOLD_A_SECRET:
                self.fields[name].widget.attrs["data-secret"] = ""

    def _entries(self) -> list[Any]:
        names = {*VaultEntry.objects.values_list("name", flat=True), self.instance.client_secret_entry}
        return [(name, name or "None") for name in sorted({"", *names})]

    def _credentials(self) -> list[Any]:
        clients = credentials.oauth_integrations()
        oauth = [(credentials.OAUTH + row.name, row.name) for row in clients if row.metadata.get("client_id")]
        vault = [
            (credentials.VAULT + name, name) for name in VaultEntry.objects.values_list("name", flat=True)
        ]
        held = self.instance.auth_ref
        others = [(held, held)] if held and held not in dict(oauth + vault) else []
        return [("", "None"), *others, ("OAuth 2: a token for each session", oauth), ("Vault", vault)]


@admin.register(McpServer)
class McpServerAdmin(ServiceAdmin):
    icon = "hub"
    form = ServerForm
    change_form_template = "admin/mcp/server.html"
    list_before_template = "admin/mcp/freshness.html"
    compressed_fields = False
    fieldsets = [
        (None, {"fields": [("slug", "name"), ("trust", "enabled")]}),
        ("Connection", {"fields": ["transport", "command", "env", "endpoint", "headers", *SIGN_IN_ROWS]}),
        ("Credential", {"fields": [("auth_ref", "auth_target"), ("scope", "resource")]}),
    ]
    conditional_fields = {
        **dict.fromkeys(["command", "env"], "transport == 'stdio'"),
        **dict.fromkeys(["endpoint", "headers", "signs_in"], "transport != 'stdio'"),
        **dict.fromkeys(oauth_block.COLUMNS.values(), "transport != 'stdio' && signs_in"),
    }
    list_display = ["slug", "name", "transport", "trust", "tool_count", "origin", "state"]
    search_fields = ["slug", "name", "command", "endpoint"]
    actions_list = ["import_file"]

    def get_queryset(self, request: HttpRequest) -> Any:
        working = store.live().filter(server=OuterRef("pk"), expired_because="")
        return super().get_queryset(request).annotate(is_connected=Exists(working))

    @admin.display(description="Tools")
    def tool_count(self, server: McpServer) -> int | None:
        return None if server.listed_tools is None else len(server.listed_tools)

    @admin.display(description="Source")
    def origin(self, server: McpServer) -> str:
        return str(server.subscription or "Local")

    @display(label=STATES)  # type: ignore[untyped-decorator]
    def state(self, server: McpServer) -> str:
        if not server.enabled:
            return "Disabled"
        if credentials.problem(server):
            return "No credential"
        if server.signs_in and not getattr(server, "is_connected", False):
            return "Not connected"
        return "Failed" if server.problem else "Ready" if server.checked_at else "Not tested"

    @admin.display(description="Definition")
    def definition(self, server: McpServer) -> str:
        block = {"oauth": oauth_block.of(server)} if server.signs_in else {}
        text = json.dumps(credentials.entry(server) | block, indent=2, ensure_ascii=False)
        return format_html('<pre class="definition">{}</pre>', text)

    def get_fieldsets(self, request: HttpRequest, obj: McpServer | None = None) -> Any:
        """Chooses the fieldsets. A read-only page has no `transport` input for other fields to follow."""
        if obj and obj.subscription_id:
            return [self.fieldsets[0], ("Connection", {"fields": ["definition"]}), self.fieldsets[2]]
        return self.fieldsets

    def get_readonly_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        return ["slug", "definition"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: McpServer | None = None) -> bool:
        return not (obj and obj.subscription_id) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: McpServer | None = None) -> bool:
        return not (obj and obj.subscription_id) and super().has_delete_permission(request, obj)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"freshness": subscriptions.freshness()})

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        server = self.get_object(request, object_id) if object_id else None
        if TEST in request.POST:
            return TemplateResponse(request, "admin/mcp/tools.html", self._test(request, server))
        bound = McpBinding.objects.filter(server_slug=server.slug if server else "").select_related("persona")
        problem = server and (credentials.problem(server) or server.problem)
        context = {"server": server, "bindings": bound, "problems": [problem] if problem else []}
        if server:
            context |= self._connections(request, server)
        return super().changeform_view(request, object_id, extra_context=context)

    def _connections(self, request: HttpRequest, server: McpServer) -> dict[str, Any]:
        user: Any = request.user
        return {
            "may_connect": server.enabled and (server.signs_in or signing_in.may_switch_on(user, server)),
            "connections": store.live().filter(server=server).select_related("user"),
            "redirect_uri": server.client_id and signing_in.redirect_uri(server, signing_in.site_of(request)),
        }

    def _test(self, request: HttpRequest, stored: McpServer | None) -> dict[str, Any]:
        """Connects to the server as the form describes it, and saves nothing that was typed."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        server, changed = stored or McpServer(), []
        if not server.subscription_id:
            form = self.typed_form(request, stored)
            try:
                if not form.errors:
                    changed = servers.assign(server, self.edited(request, form))
            except (Refusal, ValidationError) as refusal:
                add_refusal(form, refusal)
            if form.errors:
                return {"is_fresh": True, "problems": problems_of(form)}
        is_saved = stored is not None and not set(changed) & {
            *servers.CONNECTION,
            *servers.SIGN_IN,
            "scope",
            "resource",
        }
        listing.check(actor=request.user, server=server, is_saved=is_saved)
        problems = [server.problem] if server.problem else []
        return {"is_fresh": True, "server": server, "is_saved": is_saved, "problems": problems}

    def save_model(self, request: HttpRequest, obj: McpServer, form: Any, change: bool) -> None:
        obj.pk = servers.save(actor=request.user, server_id=obj.pk, **self.edited(request, form)).pk

    def response_add(self, request: HttpRequest, obj: McpServer, post_url_continue: Any = None) -> Any:
        if "_save" not in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(request, f"{obj} is registered. Test it, then bind it in a persona's editor.")
        return HttpResponseRedirect(reverse("admin:mcp_mcpserver_change", args=[obj.pk]))

    def delete_model(self, request: HttpRequest, obj: McpServer) -> None:
        servers.delete(actor=request.user, server_id=obj.pk)

    @action(description="Import .mcp.json", icon="upload", url_path="import", permissions=["add"])  # type: ignore[untyped-decorator]
    def import_file(self, request: HttpRequest) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "opts": self.opts, "title": "Import MCP servers"}
        if upload := request.FILES.get("file"):
            try:
                document = importing.parse(upload.read(importing.MAX_BYTES + 1))
                context["outcomes"] = importing.run(actor=request.user, document=document)
            except Refusal as refusal:
                context["problem"] = str(refusal)
        return TemplateResponse(request, "admin/mcp/import.html", context)
