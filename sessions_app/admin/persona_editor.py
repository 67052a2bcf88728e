"""Adds to the persona editor what it cannot know itself: what would launch, and the models in use."""

from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from common.errors import Refusal
from core import cli_program
from core.admin.base import problems_of
from personas import registry
from personas.admin.editor import PersonaAdmin
from personas.models import Persona
from sessions_app.launch import previews
from usage import model_suggestions

PREVIEW = "_preview"
PREVIEW_TEMPLATE = "admin/personas/preview.html"


@admin.register(Persona)
class PreviewingPersonaAdmin(PersonaAdmin):
    def may_save(self, request: HttpRequest) -> bool:
        return PREVIEW in request.POST or super().may_save(request)  # a preview's save is rolled back

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if PREVIEW not in request.POST:
            return super().changeform_view(request, *args, **kwargs)
        cli_program.status()  # a first detection is slow, and must not hold the database
        # The preview of an unsaved form is that very save, rolled back.
        with transaction.atomic():
            response = super().changeform_view(request, *args, **kwargs)
            transaction.set_rollback(True)
        return response

    def response_add(self, request: HttpRequest, obj: Persona, post_url_continue: Any = None) -> Any:
        return _preview(request, obj) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Persona) -> Any:
        return _preview(request, obj) or super().response_change(request, obj)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> Any:
        if PREVIEW in request.POST:
            rows = [row for tab in context["inline_admin_formsets"] for row in tab.formset.forms]
            problems = problems_of(context["adminform"].form, *rows) or ["A row is listed twice."]
            return render(request, PREVIEW_TEMPLATE, {"problems": problems})
        context["model_names"] = model_suggestions.suggested()
        return super().render_change_form(request, context, *args, **options)


def _preview(request: HttpRequest, persona: Persona) -> HttpResponse | None:
    """The preview of the persona as it has just been saved, if that is what was asked for."""
    if PREVIEW not in request.POST:
        return None
    try:
        plan = previews.of_persona(registry.get(persona.pk))
    except Refusal as refusal:
        return render(request, PREVIEW_TEMPLATE, {"problems": [str(refusal)]})
    return render(request, PREVIEW_TEMPLATE, {"preview": plan})
