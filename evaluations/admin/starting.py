"""The page that sets an evaluation up. Start works only for the plan whose estimate was shown."""

import hashlib
import uuid
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.text import normalize_newlines
from unfold import widgets

from common.errors import Refusal
from core import accounts
from core.api.errors import in_words
from core.models import Pool
from evaluations import estimates, plans, services
from evaluations.admin.pages import page, to_report
from evaluations.plans import MAX_VARIANTS, Plan, Wanted
from personas import validators
from personas.admin.forms import PromptField, PromptWidget
from personas.models import Persona
from usage import model_suggestions

TEXT = "text"
FROM_EDITOR, START = "_from_editor", "_start"
Select, TextInput = widgets.UnfoldAdminSelectWidget, widgets.UnfoldAdminTextInputWidget


class PlanForm(forms.Form):
    text = PromptField(
        label="New text", required=False, widget=PromptWidget({"rows": 10, "class": "is-code"})
    )
    repeats = forms.IntegerField(
        min_value=1,
        max_value=plans.MAX_REPEATS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="How often each variant runs each case.",
    )
    budget_usd = forms.FloatField(
        label="Budget in USD",
        required=False,
        validators=[validators.budget],
        widget=widgets.UnfoldAdminDecimalFieldWidget({"step": "any"}),
        help_text="It ends once this is spent, and judges the runs that it has.",
    )
    key = forms.UUIDField(widget=forms.HiddenInput)

    def __init__(self, data: Any, persona: Persona, user: Any) -> None:
        super().__init__(data)
        versions = persona.history.values_list("version", "note")
        prompts = [(str(number), _version_label(persona, number, note)) for number, note in versions]
        for place in range(MAX_VARIANTS):
            self.fields[f"prompt{place}"] = forms.ChoiceField(
                choices=[("", "None"), (TEXT, "New text"), *prompts],
                required=False,
                widget=Select({"aria-label": f"Prompt of variant {place + 1}"}),
            )
            hints = {"placeholder": persona.model or "Default", "list": "model-names"}
            self.fields[f"model{place}"] = forms.CharField(
                required=False, widget=TextInput({**hints, "aria-label": f"Model of variant {place + 1}"})
            )
        self.fields["cases"] = forms.ModelMultipleChoiceField(
            persona.cases.select_related("project__host"),
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one case."},
        )
        if (usable := accounts.usable_by(user)).count() > 1:
            self.fields["account"] = forms.ModelChoiceField(
                usable, required=False, empty_label="Your default", widget=Select
            )
        if Pool.objects.exists():
            self.fields["pool"] = forms.ModelChoiceField(
                Pool.objects.all(), required=False, empty_label="None: use the sandbox", widget=Select
            )

    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"prompt{place}"], self[f"model{place}"]) for place in range(MAX_VARIANTS)]

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in ("repeats", "account", "pool") if name in self.fields]

    def wanted(self) -> list[Wanted]:
        found, typed = [], self.cleaned_data
        for place in range(MAX_VARIANTS):
            prompt, model = typed[f"prompt{place}"], typed[f"model{place}"] or None
            if prompt == TEXT:
                found.append(Wanted(prompt=typed["text"], model=model))
            elif prompt:
                found.append(Wanted(version=int(prompt), model=model))
        return found


def _version_label(persona: Persona, number: int, note: str) -> str:
    return f"v{number}{' (live)' if number == persona.prompt_version else ''} · {note[:50] or 'No note'}"


def view(request: HttpRequest, persona: Persona) -> HttpResponse:
    is_first = request.method != "POST" or FROM_EDITOR in request.POST
    data: Any = _opening(request, persona) if is_first else request.POST.copy()
    form, estimate, mark = PlanForm(data, persona, request.user), None, ""
    has_cases = persona.cases.exists()
    try:
        if has_cases and form.is_valid():
            plan = _plan(request, persona, form)
            estimate, mark = estimates.of(plan), _mark(plan)
            if START in request.POST:
                return _start(plan, form, is_as_shown=request.POST.get("estimated") == mark)
            if not data.get("budget_usd") or data["budget_usd"] == data.get("suggested"):
                data["budget_usd"] = estimate.suggested_budget_usd
    except (Refusal, ValidationError) as error:
        form.add_error(None, str(in_words(error)))
    return page(
        request,
        "start",
        f"Evaluate {persona}",
        persona=persona,
        form=form,
        has_cases=has_cases,
        estimate=estimate,
        estimated=mark,
        model_names=model_suggestions.suggested(),
    )


def _opening(request: HttpRequest, persona: Persona) -> dict[str, Any]:
    """The editor's unsaved text against the live one. With no edit, the last two versions."""
    text = normalize_newlines(request.POST.get("text", persona.current_prompt))
    model, live = request.POST.get("model", persona.model), persona.prompt_version
    data = {
        "text": text,
        "repeats": plans.USUAL_REPEATS,
        "key": uuid.uuid4(),
        "cases": list(persona.cases.values_list("pk", flat=True)),
        "pool": Pool.objects.values_list("pk", flat=True).first() if persona.requires_pool else None,
    }
    if (text, model) == (persona.current_prompt, persona.model) and live > 1:
        return data | {"prompt0": str(live - 1), "prompt1": str(live)}
    return data | {"prompt0": str(live), "prompt1": TEXT, "model1": model if model != persona.model else ""}


def _plan(request: HttpRequest, persona: Persona, form: PlanForm) -> Plan:
    typed = form.cleaned_data
    return plans.make(
        actor=request.user,
        persona=persona,
        wanted=form.wanted(),
        repeats=typed["repeats"],
        cases=list(typed["cases"]),
        account=typed.get("account"),
        pool=typed.get("pool"),
    )


def _mark(plan: Plan) -> str:
    """All that the estimate depends on, which a prompt's wording is not."""
    shape = ([variant.model for variant in plan.variants], [case.name for case in plan.cases], plan.repeats)
    return hashlib.sha256(repr(shape).encode()).hexdigest()


def _start(plan: Plan, form: PlanForm, *, is_as_shown: bool) -> HttpResponse:
    if not is_as_shown:
        raise Refusal("The plan has changed, so nothing was started. Read its new estimate, then start it.")
    typed = form.cleaned_data
    return to_report(services.start(plan=plan, budget_usd=typed["budget_usd"] or 0, key=typed["key"]))
