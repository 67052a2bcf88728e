"""The skill packs and agent files that were found on disk."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from core.admin.base import ServiceAdmin
from personas import catalogues
from personas.models import CatalogueAgent, Discovered, SkillPack


class CatalogueAdmin(ServiceAdmin):
    variable: str
    holds: str
    refresh: Callable[[], object]

    list_before_template = "admin/personas/catalogue_hint.html"
    list_display = ["slug", "name", "summary", "source_type", "state"]
    search_fields = ["slug", "name", "description"]
    readonly_fields = ["name", "description", "source_path", "state"]
    fields = [*readonly_fields, "enabled"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        self.refresh()
        hint = {"variable": self.variable, "folders": catalogues.folders(self.variable), "holds": self.holds}
        return super().changelist_view(request, hint)

    def summary(self, row: Discovered) -> str:
        return Truncator(row.description).chars(120)

    def state(self, row: Discovered) -> str:
        return catalogues.unusable(row) or "Ready"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Discovered | None = None) -> bool:
        """Allows deleting only an entry whose file is gone. Any other would come back."""
        return obj is not None and obj.is_missing and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Discovered, form: Any, change: bool) -> None:
        catalogues.set_enabled(actor=request.user, row=obj, enabled=obj.enabled)

    def delete_model(self, request: HttpRequest, obj: Discovered) -> None:
        catalogues.forget(actor=request.user, row=obj)


@admin.register(SkillPack)
class SkillPackAdmin(CatalogueAdmin):
    icon = "auto_stories"
    variable = "SKILLS_DIR"
    holds = "a folder with a SKILL.md, a zip of one, or a Markdown file"
    refresh = staticmethod(catalogues.skill_packs)


@admin.register(CatalogueAgent)
class CatalogueAgentAdmin(CatalogueAdmin):
    icon = "account_tree"
    variable = "CC_AGENTS_DIR"
    holds = "a Claude Code agent's Markdown file"
    refresh = staticmethod(catalogues.agent_files)
