"""The admin page for the settings that `core.options` declares."""

import json
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from unfold import widgets

from core import options
from core.admin.base import ServiceAdmin
from core.json_limits import LimitedJSONField
from core.models import Setting

WIDGETS = {
    forms.BooleanField: widgets.UnfoldBooleanSwitchWidget,
    forms.IntegerField: widgets.UnfoldAdminIntegerFieldWidget,
    forms.FloatField: widgets.UnfoldAdminTextInputWidget,
    forms.CharField: widgets.UnfoldAdminTextInputWidget,
    LimitedJSONField: widgets.UnfoldAdminTextareaWidget,
}


class SettingForm(forms.ModelForm[Setting]):
    class Meta:
        model = Setting
        fields = ["value"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        option = options.declared[self.instance.key]
        field = option.form_field()
        if isinstance(field, forms.ChoiceField):
            field.widget = widgets.UnfoldAdminSelectWidget(choices=field.choices)
        else:
            field.widget = WIDGETS[type(field)]()
        self.fields["value"] = field
        self.initial["value"] = option.get()


@admin.register(Setting)
class SettingAdmin(ServiceAdmin):
    form = SettingForm
    list_display = ["key", "current", "meaning"]
    fields = ["meaning", "value", "default"]
    readonly_fields = ["meaning", "default"]
    search_fields = ["key"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).filter(key__in=options.declared)

    def current(self, setting: Setting) -> str:
        return self.default(setting) if setting.value is None else json.dumps(setting.value)

    def default(self, setting: Setting) -> str:
        return json.dumps(options.declared[setting.key].default)

    def meaning(self, setting: Setting) -> str:
        return options.declared[setting.key].help

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Setting, form: Any, change: bool) -> None:
        if self.edited(request, form):  # or today's default would be pinned
            options.change(actor=request.user, key=obj.key, value=form.cleaned_data["value"])
