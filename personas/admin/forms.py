"""The persona's own form."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.text import normalize_newlines
from unfold import widgets

from claude_code.launching import tools
from personas import registry
from personas.admin.tunable_form import NOTHING
from personas.models import Persona

TRI_STATES = ("default_sandbox", "default_dangerous", "default_polling")


class PromptWidget(widgets.UnfoldAdminTextareaWidget):
    # Unlike the theme's, this template keeps a line break that opens the text.
    template_name = "django/forms/widgets/textarea.html"


class PromptField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return normalize_newlines(value or "")  # or every line would count one byte too many


class ListField(forms.CharField):
    widget = widgets.UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(dict.fromkeys(item.strip() for item in (value or "").split(",") if item.strip()))


class ToolsField(ListField):
    def to_python(self, value: Any) -> Any:
        try:
            return tools.parse(value or "")
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class AllowlistField(ToolsField):
    def prepare_value(self, value: Any) -> Any:
        return NOTHING if value == [] else super().prepare_value(value)

    def to_python(self, value: Any) -> Any:
        listed = super().to_python(value)
        return [] if listed == [NOTHING] else listed or None


class PersonaForm(forms.ModelForm[Persona]):
    current_prompt = PromptField(label="Boot prompt", required=False, strip=False)
    note = forms.CharField(
        label="Change note",
        required=False,
        max_length=registry.MAX_NOTE,
        widget=widgets.UnfoldAdminTextInputWidget(
            {"placeholder": "Why the prompt changed. The history keeps it."}
        ),
    )
    skill_tags = ListField(label="Tags", required=False, help_text="Labels to filter by, between commas.")
    tools = AllowlistField(
        label="Only these tools",
        required=False,
        help_text=f"Such as Read, Grep. Empty is all; “{NOTHING}” is none.",
    )
    disallowed_tools = ToolsField(
        label="Never these tools", required=False, help_text="Such as WebFetch, Bash(rm:*)."
    )

    class Meta:
        labels = {
            "id": "ID",
            "color": "Colour",
            "bg_color": "Background",
            "shortcut": "Shortcut key",
            "default_sandbox": "Sandbox",
            "default_dangerous": "Skip permission prompts",
            "default_polling": "Poll for tasks",
            "default_budget_usd": "Spend cap in USD",
            "requires_pool": "Only in a pool",
            "commander_tools": "Commander's tools",
            "subagent_eligible": "Can be a sub-agent",
            "can_use_subagents": "Can use sub-agents",
            "publish_to_registry": "Publish to other Commanders",
        }
        help_texts = {
            "id": "Scripts and other personas use it. It cannot change.",
            "description": "Another agent reads this to decide when to delegate to the persona.",
            "model": "Empty is the account's default. A sub-agent must name one.",
            "default_budget_usd": "Each new session pauses there. Empty is no cap.",
            "requires_pool": "Its sessions run in a pool's container, or not at all.",
            "commander_tools": "Its agent can start other sessions, lead them, and give a verdict.",
            "task_owner": "Polling takes the tasks that are addressed to this name.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        attributes = {"rows": 20, "class": "is-code", "data-byte-limit": settings.PERSONA_MAX_PROMPT_BYTES}
        self.fields["current_prompt"].widget = PromptWidget(attributes)
        self.fields["description"].widget.attrs["rows"] = 2
        self.fields["model"].widget.attrs |= {"list": "model-names", "autocomplete": "off"}
        for name in TRI_STATES:
            self.fields[name].widget.choices = [
                ("unknown", "Ask the launcher"),
                ("true", "On"),
                ("false", "Off"),
            ]


class CloneForm(forms.Form):
    new_id = forms.SlugField(label="ID", max_length=64, widget=widgets.UnfoldAdminTextInputWidget)
    name = forms.CharField(max_length=100, widget=widgets.UnfoldAdminTextInputWidget)
