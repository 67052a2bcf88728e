from django.contrib import admin

from core.admin.base import ReadOnlyAdmin
from personas.models import Persona


@admin.register(Persona)
class PersonaAdmin(ReadOnlyAdmin):
    list_display = ["name", "role", "model", "enabled"]
