"""What the admin's own pages share."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import quote
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from personas.models import Persona


def page(
    request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any
) -> HttpResponse:
    context = {**admin.site.each_context(request), "opts": Persona._meta, "title": title, **context}
    return render(request, f"admin/personas/{template}.html", context, status=status)


def to_editor(persona: Persona) -> HttpResponse:
    return redirect(reverse("admin:personas_persona_change", args=[quote(persona.pk)]))
