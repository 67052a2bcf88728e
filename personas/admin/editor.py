"""The persona list and the editor."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from unfold.decorators import action, display

from common.errors import Refusal
from core.admin.base import ServiceAdmin
from core.api.errors import in_words
from core.models import Pool
from personas import factory, registry, validators
from personas.admin import exchange, forms, governed, history, inlines
from personas.admin.pages import page, to_editor
from personas.exchange import companions
from personas.models import Persona

ADMINS = ["change"]
SOURCE_STYLES = {"Builtin": "", "Builtin, edited": "info", "Local": "primary", "Governed": "warning"}

# Each gives the HTML of a panel above a saved persona's form.
panels: list[Callable[[Persona], str]] = []  # set in commander_site.wiring
closing_panels: list[str] = []  # templates that follow a saved persona's fields; set in commander_site.wiring


def _fieldsets(*identity: str) -> list[Any]:
    return [
        (None, {"fields": [(*identity, "role"), "description"]}),
        ("Prompt", {"fields": ["current_prompt", "note"]}),
        (
            "Runtime",
            {
                "fields": [
                    ("model", "default_budget_usd"),
                    forms.TRI_STATES,
                    ("tools", "disallowed_tools"),
                    "commander_tools",
                ]
            },
        ),
        (
            "Availability",
            {"fields": [registry.NARROWINGS, ("task_owner", "skill_tags"), "publish_to_registry"]},
        ),
        ("In the launcher", {"fields": [("emoji", "color", "bg_color"), ("shortcut", "sort_order")]}),
    ]


class PersonaAdmin(ServiceAdmin):
    """The list and the editor. `sessions_app.admin.persona_editor` adds the preview, and registers it."""

    icon = "theater_comedy"
    form = forms.PersonaForm
    change_form_template = "admin/personas/editor.html"
    fieldsets = _fieldsets("name")
    add_fieldsets = _fieldsets("name", "id")
    compressed_fields = False
    warn_unsaved_form = True
    list_display = ["card", "model", "version", "skills", "sub_agents", "origin", "enabled"]
    list_filter = ["enabled", "source", "subagent_eligible"]
    search_fields = ["id", "name", "role", "model", "skill_tags"]
    ordering = ["sort_order", "id"]
    actions = ["export_selected"]
    actions_list = ["import_files", "export_all"]
    actions_detail = ["clone", "export_one", "reset"]

    def get_queryset(self, request: HttpRequest) -> Any:
        counts = {
            "skill_count": Count("skill_bindings", distinct=True),
            "fleet_count": Count("fleet_bindings", distinct=True),
        }
        return super().get_queryset(request).annotate(**counts)

    @admin.display(description="Persona", ordering="name")
    def card(self, persona: Persona) -> str:
        colours = {name: validators.safe_colour(getattr(persona, name)) for name in ("color", "bg_color")}
        return render_to_string("admin/personas/card.html", {"persona": persona, **colours})

    @admin.display(description="Prompt", ordering="prompt_version")
    def version(self, persona: Persona) -> str:
        return f"v{persona.prompt_version}"

    @admin.display(ordering="skill_count")
    def skills(self, persona: Any) -> int | None:
        return persona.skill_count or None

    @admin.display(description="Sub-agents", ordering="fleet_count")
    def sub_agents(self, persona: Any) -> int | None:
        return persona.fleet_count or None

    @display(description="Source", ordering="source", label=SOURCE_STYLES)  # type: ignore[untyped-decorator]
    def origin(self, persona: Persona) -> str:
        is_edited = persona.source == Persona.Source.BUILTIN and persona.operator_modified
        return "Builtin, edited" if is_edited else persona.get_source_display()

    def get_fieldsets(self, request: HttpRequest, obj: Persona | None = None) -> Any:
        if obj and obj.is_governed:
            return [(None, {"fields": [registry.NARROWINGS]})]
        fieldsets = super().get_fieldsets(request, obj)
        if not (Pool.objects.exists() or (obj and obj.requires_pool)):
            return fieldsets
        return [
            (title, {"fields": [*part["fields"], "requires_pool"]} if title == "Runtime" else part)
            for title, part in fieldsets
        ]

    def get_form(self, request: HttpRequest, obj: Persona | None = None, **options: Any) -> Any:
        if obj and obj.is_governed:
            options |= {"form": ModelForm, "labels": forms.PersonaForm.Meta.labels}
        return super().get_form(request, obj, **options)

    def get_inlines(self, request: HttpRequest, obj: Persona | None) -> list[Any]:
        return [] if obj and obj.is_governed else inlines.tabs

    def save_model(self, request: HttpRequest, obj: Persona, form: Any, change: bool) -> None:
        """Does nothing: `save_related` has the inlines too, and writes everything as one change."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        typed = self.edited(request, form)
        values = {name: typed[name] for name in registry.EDITABLE if name in typed}
        tabs = {inline.model: inline for inline in self.get_inline_instances(request, form.instance)}
        for rows in self.submission(request).edited({rows.prefix: rows for rows in formsets}).values():
            values[tabs[rows.model].section] = tabs[rows.model].section_value(rows)
        write = registry.change if change else registry.create
        write(actor=request.user, persona_id=form.instance.pk, values=values, note=typed.get("note", ""))

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        return form.cleaned_data.get("note", "")

    def has_delete_permission(self, request: HttpRequest, obj: Persona | None = None) -> bool:
        is_deletable = obj is None or obj.source == Persona.Source.LOCAL or obj.is_withdrawn
        return is_deletable and super().has_delete_permission(request, obj)

    def delete_model(self, request: HttpRequest, obj: Persona) -> None:
        registry.delete(actor=request.user, persona_id=obj.pk)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> Any:
        if (persona := context["original"]) and persona.is_governed:
            context["governed_facts"] = governed.facts(persona)
        context["panels"] = (
            [panel(persona) for panel in panels] if persona and request.method == "GET" else []
        )
        context["closing_panels"] = closing_panels if persona else []
        return super().render_change_form(request, context, *args, **options)

    def _persona(self, request: HttpRequest, object_id: str) -> Persona:
        persona: Persona | None = self.get_object(request, unquote(object_id))
        if persona is None or not self.has_change_permission(request, persona):
            raise Http404
        return persona

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return history.view(request, self._persona(request, object_id))

    @action(description="Clone", icon="content_copy", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def clone(self, request: HttpRequest, object_id: str) -> HttpResponse:
        original = self._persona(request, object_id)
        initial = {"new_id": registry.free_id(original.pk), "name": f"{original.name[:95]} copy"}
        form = forms.CloneForm(request.POST or None, initial=initial)
        try:
            if form.is_valid():
                copy = registry.clone(actor=request.user, persona_id=original.pk, **form.cleaned_data)
                messages.success(request, f"{copy} is a copy of {original}.")
                return to_editor(copy)
        except (Refusal, ValidationError) as error:
            form.add_error(None, str(in_words(error)))
        text = "The copy gets the same prompt, skills, sub-agents and settings, and a history of its own."
        return page(
            request, "confirm", f"Clone {original}", original=original, form=form, text=text, verb="Clone"
        )

    def has_reset_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return Persona.objects.filter(pk=unquote(object_id or ""), source=Persona.Source.BUILTIN).exists()

    @action(description="Reset", icon="restart_alt", permissions=["reset", *ADMINS])  # type: ignore[untyped-decorator]
    def reset(self, request: HttpRequest, object_id: str) -> HttpResponse:
        persona = self._persona(request, object_id)
        if request.method == "POST":
            try:
                factory.reset(actor=request.user, persona_id=persona.pk)
                messages.success(request, f"{persona} is as the factory ships it.")
            except (Refusal, ValidationError) as error:
                messages.error(request, str(in_words(error)))
            return to_editor(persona)
        text = (
            "Every field goes back to the factory's, and all bindings and Claude Code settings are removed. "
            "The prompt's history stays, and later releases refresh the persona again."
        )
        return page(
            request, "confirm", f"Reset {persona}", original=persona, text=text, verb="Reset to factory"
        )

    @action(description="Import", icon="upload", url_path="import", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def import_files(self, request: HttpRequest) -> HttpResponse:
        return exchange.import_view(request)

    @action(description="Export all", icon="download", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def export_all(self, request: HttpRequest) -> HttpResponse:
        return exchange.as_zip(Persona.objects.all(), companions.exported())

    @action(description="Export", icon="download", url_path="export", permissions=ADMINS)  # type: ignore[untyped-decorator]
    def export_one(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return exchange.as_markdown(self._persona(request, object_id))

    @admin.action(description="Export the selected personas")
    def export_selected(self, request: HttpRequest, queryset: QuerySet[Persona]) -> HttpResponse:
        return exchange.as_zip(queryset, {})
