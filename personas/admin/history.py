"""The history page: every version, a comparison of any two, and revert."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from common.errors import Conflict, Refusal
from core import diff
from core.api.errors import in_words
from personas import registry
from personas.admin.pages import page
from personas.models import Persona

PAGE_SIZE = 50


class RevertForm(forms.Form):
    version = forms.IntegerField()
    seen_version = forms.IntegerField()


def view(request: HttpRequest, persona: Persona) -> HttpResponse:
    if request.method == "POST":
        _revert(request, persona)
        return redirect(request.path)
    numbers = list(persona.history.values_list("version", flat=True))
    chosen = {str(number): number for number in numbers}
    new = chosen.get(request.GET.get("to", ""), persona.prompt_version)
    old = chosen.get(request.GET.get("from", ""), new - 1)
    prompts = dict(persona.history.filter(version__in=[old, new]).values_list("version", "prompt"))
    return page(
        request,
        "history",
        f"History of {persona}",
        original=persona,
        versions=Paginator(persona.history.defer("prompt"), PAGE_SIZE).get_page(request.GET.get("page")),
        numbers=numbers,
        old=old,
        new=new,
        old_title=f"Version {old}" if old else "Nothing",
        new_title=f"Version {new}",
        comparison=diff.side_by_side(prompts.get(old, ""), prompts.get(new, "")),
    )


def _revert(request: HttpRequest, persona: Persona) -> None:
    form = RevertForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal("Choose a version to go back to.")
        saved = _revert_once(request, persona.pk, **form.cleaned_data)
    except (Refusal, ValidationError) as error:
        messages.error(request, str(in_words(error)))
    else:
        messages.success(
            request, f"Version {saved.prompt_version} is a copy of v{form.cleaned_data['version']}."
        )


@transaction.atomic
def _revert_once(request: HttpRequest, persona_id: str, version: int, seen_version: int) -> Persona:
    """Reverts the prompt, unless it has changed since the page was drawn.

    A revert changes the prompt alone, so only a newer prompt stands in its way.
    """
    persona = registry.get(persona_id, lock=True)
    if persona.prompt_version == seen_version:
        return registry.revert(actor=request.user, persona_id=persona_id, version=version)
    if persona.history.filter(version=version, prompt=persona.current_prompt).exists():
        return persona  # the same request has already arrived
    raise Conflict(
        f"Nothing was reverted, because someone has saved v{persona.prompt_version} meanwhile. "
        "Look at it below, then revert again."
    )
