"""The admin's page for pools."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from core.models import Host, Pool
from hosts.forms import GranteeAdmin, GranteeForm, WordsField
from hosts.pools import services
from sessions_app.launch import pool_hosts
from worktrees.pooled.engines.engine import name_of

ON_THE_WAY = {Host.Phase.MAKING.value: "being made", Host.Phase.LEAVING.value: "being destroyed"}


class PlacesField(WordsField):
    """Addresses on one line, with commas or spaces between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return (value or "").replace(",", " ").split()


class PoolForm(GranteeForm):
    reachable = PlacesField(required=False, help_text=Pool._meta.get_field("reachable").help_text)
    command = WordsField(
        required=False,
        help_text="The engine's client with its options, if any. For example: kubectl --context build",
    )


@admin.register(Pool)
class PoolAdmin(GranteeAdmin):
    form = PoolForm
    icon = "deployed_code"
    sidebar_group = "Workspace"
    is_folded_until_used = True
    list_display = ["name", "engine", "image", "filled", "problem"]
    readonly_fields = ["problem", "present_hosts"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pool]:
        return services.with_sizes()

    def get_fieldsets(self, request: HttpRequest, obj: Pool | None = None) -> Any:
        state = ["problem", "present_hosts"] if obj and obj.problem else ["present_hosts"]
        return [
            (
                None,
                {"fields": ["name", "engine", "image", "cpus", "memory_mb", "max_size", "wait_s", "command"]},
            ),
            ("Podman and Docker", {"fields": ["network", "reachable", "open_network"]}),
            ("Kubernetes", {"fields": ["namespace", "storage_class", "volume_gb"]}),
            *self.grants_fieldsets(),
            *([("Now", {"fields": state})] if obj else []),
        ]

    @admin.display(description="Hosts")
    def filled(self, pool: Any) -> str:
        return f"{pool.size} of {pool.max_size}"

    @admin.display(description="Hosts")
    def present_hosts(self, pool: Pool) -> str:
        rows = [
            (name_of(host), ON_THE_WAY.get(host.phase, host.state), host.engine_says)
            for host in pool_hosts.present_hosts(pool)
        ]
        return format_html_join("", "<div><code>{}</code> is {}. {}</div>", rows) or "None."

    def save_model(self, request: HttpRequest, obj: Pool, form: Any, change: bool) -> None:
        services.save(actor=request.user, pool=obj)

    def delete_model(self, request: HttpRequest, obj: Pool) -> None:
        services.delete(actor=request.user, pool=obj)
