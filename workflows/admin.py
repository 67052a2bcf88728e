"""The admin's editor for workflows."""

import json
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from unfold.decorators import action

from core.admin.base import ServiceAdmin
from core.json_limits import LimitedJSONField
from personas.admin import exchange as persona_exchange
from personas.models import Persona
from workflows import exchange, services
from workflows.models import Workflow
from workflows.steps import MAX_STEPS, Kind

ADMINS = ["change"]
COPIED = "copy"


class StepsWidget(forms.Textarea):
    """A hidden text that steps.js draws as a list, so that drafts and stale pages work as usual."""

    class Media:
        css = {"all": ["workflows/steps.css"]}
        js = ["workflows/steps.js"]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        context = {
            "carrier": super().render(name, value, {**(attrs or {}), "hidden": True, "required": False}),
            "personas": Persona.objects.all(),
            "kinds": Kind.choices,
            "max_steps": MAX_STEPS,
        }
        return render_to_string("admin/workflows/steps.html", context)


class StepsField(LimitedJSONField):
    widget = StepsWidget
    default_error_messages = {"required": "Add at least one step."}

    def prepare_value(self, value: Any) -> Any:
        """One step a line, so that a clash shows which of them differs."""
        if not isinstance(value, list):
            return super().prepare_value(value)
        lines = [
            json.dumps(step, ensure_ascii=False, separators=(",", ":"), sort_keys=True) for step in value
        ]
        return "[\n" + ",\n".join(lines) + "\n]"


class WorkflowForm(forms.ModelForm[Workflow]):
    steps = StepsField(help_text="They run in this order, in one worktree.")


@admin.register(Workflow)
class WorkflowAdmin(ServiceAdmin):
    form = WorkflowForm
    icon = "account_tree"
    sidebar_group = "Personas"
    list_display = ["name", "outline", "max_rounds", "budget_usd", "enabled"]
    search_fields = ["id", "name"]
    actions = ["export_selected"]
    actions_list = ["import_files"]
    actions_detail = ["clone", "export_one"]

    def get_fieldsets(self, request: HttpRequest, obj: Workflow | None = None) -> Any:
        return [
            (None, {"fields": ["name", "id", "description", "steps"]}),
            ("Runs", {"fields": ["max_rounds", "budget_usd", "sandbox", "needs_pull_request", "enabled"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Workflow | None = None) -> list[str]:
        return ["id"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Workflow | None = None) -> Any:
        return {} if obj else {"id": ["name"]}

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        original = self.get_object(request, request.GET.get(COPIED, "").replace("\0", ""))
        if original is None:
            return {"steps": [{"persona_id": "developer", "task": ""}, {"check": True}]}
        return {name: getattr(original, name) for name in services.EDITABLE} | {"name": f"{original} (copy)"}

    def has_delete_permission(self, request: HttpRequest, obj: Workflow | None = None) -> bool:
        return bool(super().has_delete_permission(request, obj)) and not (obj and obj.is_builtin)

    @admin.display(description="Steps")
    def outline(self, workflow: Workflow) -> str:
        return " → ".join(
            step.persona_id or step.kind.replace("_", " ") for step in workflow.definition.steps
        )

    def save_model(self, request: HttpRequest, obj: Workflow, form: Any, change: bool) -> None:
        services.save(actor=request.user, workflow=obj)

    def delete_model(self, request: HttpRequest, obj: Workflow) -> None:
        services.delete(actor=request.user, workflow=obj)

    @action(description="Import", icon="upload", url_path="import", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def import_files(self, request: HttpRequest) -> HttpResponse:
        return persona_exchange.import_view(
            request, title="Import workflows, with their personas", model=Workflow
        )

    @action(description="Clone", icon="content_copy", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def clone(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return redirect(
            f"{reverse('admin:workflows_workflow_add')}?{urlencode({COPIED: unquote(object_id)})}"
        )

    @action(description="Export", icon="download", url_path="export", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def export_one(self, request: HttpRequest, object_id: str) -> HttpResponse:
        workflow = self.get_object(request, unquote(object_id))
        if workflow is None:
            raise Http404
        return _as_zip([workflow], f"{workflow.pk}.zip")

    @admin.action(description="Export the selected workflows, with their personas")
    def export_selected(self, request: HttpRequest, queryset: QuerySet[Workflow]) -> HttpResponse:
        return _as_zip(list(queryset), "workflows.zip")


def _as_zip(workflows: list[Workflow], name: str) -> HttpResponse:
    return persona_exchange.as_zip(exchange.personas_of(workflows), exchange.files_of(workflows), name=name)
