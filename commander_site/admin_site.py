"""The admin's sidebar. It lists whatever is registered, so a new app needs no entry here.

A ModelAdmin may name its `icon` (a Material Symbol) and its `sidebar_group` (else its app's name).
One that `is_folded_until_used` stays under More while it has no rows.
"""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

FIRST_GROUPS = ["Personas", "Workspace"]
FOLDED_GROUP = "More"
LAST_GROUPS = ["Access", "System"]
FIRST_ITEMS = [
    "Persona",
    "Workflow",
    "Case",
    "Evaluation",
    "SkillPack",
    "CatalogueAgent",
    "McpServer",
    "Project",
    "Account",
    "User",
    "Setting",
]
PLACES = {
    "Project": ("Workspace", "folder"),
    "Account": ("Workspace", "account_circle"),
    "Session": ("Workspace", "terminal"),
    "User": ("Access", "group"),
    "ApiToken": ("Access", "key"),
    "Setting": ("System", "settings"),
    "AuditEvent": ("System", "receipt_long"),
}


def _rank(name: str, first: list[str]) -> tuple[int, str]:
    return (first.index(name) if name in first else len(first), name)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    entries = [(app, model) for app in admin.site.get_app_list(request) for model in app["models"]]
    for app, model in sorted(entries, key=lambda entry: _rank(entry[1]["object_name"], FIRST_ITEMS)):
        if model["admin_url"]:
            group, icon = PLACES.get(model["object_name"], (str(app["name"]), "table_rows"))
            model_admin = admin.site.get_model_admin(model["model"])
            item = {
                "title": str(model["name"]),
                "link": model["admin_url"],
                "icon": getattr(model_admin, "icon", icon),
                "active": request.path.startswith(model["admin_url"]),
            }
            group = getattr(model_admin, "sidebar_group", group)
            if getattr(model_admin, "is_folded_until_used", False) and not model["model"].objects.exists():
                group = FOLDED_GROUP
            groups.setdefault(group, []).append(item)
    titles = sorted(
        groups, key=lambda title: (title == FOLDED_GROUP, title in LAST_GROUPS, _rank(title, FIRST_GROUPS))
    )
    way_back = {
        "title": "Back to the console",
        "link": reverse("console"),
        "icon": "arrow_back",
        "active": False,
    }
    named = [
        {"title": title, "items": groups[title], "collapsible": title == FOLDED_GROUP} for title in titles
    ]
    return [{"items": [way_back]}, *named]
