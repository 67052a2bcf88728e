"""The form for one layer of Claude Code settings, made from the descriptor."""

from typing import Any

from django import forms
from unfold import widgets

from claude_code.launching.capability import Tunable
from personas import descriptor

INHERIT = ("", "Not set here")
NOTHING = "none"  # an empty list, which hides the list of a lower layer


class LinesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = widgets.UnfoldAdminTextareaWidget(
            attrs={"rows": 3, "spellcheck": "false", "class": "is-code"}
        )
        super().__init__(widget=widget, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) or NOTHING if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = [line.strip() for line in (value or "").splitlines() if line.strip()]
        return [] if lines == [NOTHING] else lines or None


def _field(tunable: Tunable) -> forms.Field:
    options: dict[str, Any] = {"label": tunable.label, "help_text": tunable.help, "required": False}
    if tunable.type == "list":
        safe = [command.name for command in descriptor.get().commands.values() if command.startup_safe]
        choice = f", from {', '.join(safe)}" if tunable.items == "command" else ""
        return LinesField(**options | {"help_text": f"{tunable.help} One a line{choice}."})
    choices = (
        [("True", "Yes"), ("False", "No")]
        if tunable.type == "bool"
        else [(value, value) for value in tunable.values]
    )
    return forms.TypedChoiceField(
        choices=[INHERIT, *choices],
        coerce=(lambda value: value == "True") if tunable.type == "bool" else str,
        empty_value=None,
        widget=widgets.UnfoldAdminSelectWidget,
        **options,
    )


def config_of(form: forms.BaseForm) -> dict[str, Any]:
    values = {key: form.cleaned_data.get(key) for key in descriptor.get().tunables}
    return {key: value for key, value in values.items() if value is not None}


def form_for(layer: str) -> Any:
    def clean(form: forms.BaseForm) -> None:
        for item in descriptor.screened(layer, config_of(form))[1]:
            form.add_error(item.key, f"{item.reason[0].upper()}{item.reason[1:]}. {item.detail}")

    tunables = [tunable for tunable in descriptor.get().tunables.values() if layer in tunable.scopes]
    return type(
        "LayerForm", (forms.Form,), {tunable.key: _field(tunable) for tunable in tunables} | {"clean": clean}
    )
