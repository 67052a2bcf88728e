"""The editor's tabs. Each edits one section, and `registry.change` saves them all at once."""

from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.text import Truncator
from rest_framework import serializers
from unfold import widgets
from unfold.admin import StackedInline, TabularInline

from core.api.errors import as_refusal
from core.json_limits import LimitedJSONField
from personas import bindings, catalogues, fleet, layers
from personas.admin import tunable_form
from personas.models import FleetBinding, PersonaConfig, SkillBinding


class SectionInline(TabularInline):
    """A tab of the editor. Its rows become a section's value: a list with one dict of `fields` a row."""

    section: str
    tab = hide_title = True
    extra = 0

    def section_value(self, formset: Any) -> Any:
        rows = [form.cleaned_data for form in formset.forms]
        return [{name: row[name] for name in self.fields} for row in rows if row and not row.get("DELETE")]


class SlugChoiceForm(forms.ModelForm[Any]):
    """Keeps a bound target selectable after it has left the catalogue."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        name, field = next(iter(self.fields.items()))
        assert isinstance(field, forms.ChoiceField)
        offered: Any = field.choices
        if (bound := self.initial.get(name)) and bound not in dict(offered):
            field.choices = [*offered, (bound, f"{bound} (not available)")]


def _slug_field(label: str, described: dict[str, str]) -> forms.ChoiceField:
    choices = [(slug, Truncator(f"{slug} · {text}").chars(60)) for slug, text in described.items()]
    return forms.ChoiceField(
        label=label, choices=[("", "Choose…"), *choices], widget=widgets.UnfoldAdminSelectWidget
    )


class SkillsInline(SectionInline):
    model = SkillBinding
    form = SlugChoiceForm
    section = bindings.SKILLS.key
    fields = ["skill_pack_slug", "load_mode", "importance", "sort_order"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name != "skill_pack_slug":
            return super().formfield_for_dbfield(db_field, request, **options)
        packs = [pack for pack in catalogues.skill_packs().values() if not catalogues.unusable(pack)]
        return _slug_field("Skill pack", {pack.slug: pack.description for pack in packs})


class OverridesField(LimitedJSONField):
    def prepare_value(self, value: Any) -> Any:
        return super().prepare_value(value) if value else ""

    def clean(self, value: Any) -> Any:
        try:
            return dict(bindings.OverridesSerializer().run_validation(super().clean(value) or {}))
        except serializers.ValidationError as error:
            raise forms.ValidationError(str(as_refusal(error))) from None


class FleetInline(SectionInline):
    model = FleetBinding
    form = SlugChoiceForm
    section = bindings.FLEET.key
    fields = ["agent_slug", "enabled", "importance", "sort_order", "overrides"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "agent_slug":
            return _slug_field("Agent", {entry.slug: entry.description for entry in fleet.catalogue()[0]})
        if db_field.name == "overrides":
            widget = widgets.UnfoldAdminTextInputWidget(
                {"placeholder": '{"model": "haiku"}', "class": "is-code"}
            )
            return OverridesField(required=False, widget=widget)
        return super().formfield_for_dbfield(db_field, request, **options)


LayerForm: Any = tunable_form.form_for("persona")


class ConfigForm(LayerForm, forms.ModelForm[PersonaConfig]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial |= self.instance.config


class ConfigInline(StackedInline):
    model = PersonaConfig
    form = ConfigForm
    section = layers.SECTION.key
    fields = list(LayerForm.base_fields)
    tab = hide_title = True
    can_delete = False
    min_num = max_num = 1

    def section_value(self, formset: Any) -> Any:
        return tunable_form.config_of(formset.forms[0])


tabs: list[type[Any]] = []  # set in commander_site.wiring; each is a SectionInline
