"""A page's form and inline rows as plain values, written the way a browser submits them.

A field's value is text. An inline's value maps each row's key, which is its first field, to the row's values.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.forms.formsets import DELETION_FIELD_NAME, INITIAL_FORM_COUNT, TOTAL_FORM_COUNT
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.text import capfirst, normalize_newlines

from core.edits import Path

Row = dict[str, str]
TICKED = "on"
NOT_ONE_TEXT = (forms.MultiWidget, forms.FileInput)


class FormValues:
    """Translates between values and POST data, for a form and formsets that are not bound."""

    def __init__(self, form: forms.BaseForm, formsets: Sequence[Any] = ()) -> None:
        self.form = form
        self.formsets = {formset.prefix: formset for formset in formsets}

    def shown(self) -> dict[str, Any]:
        """What the page would submit if nobody touched it."""
        inlines = {
            prefix: _by_key(formset, [_shown_row(form) for form in formset.forms])
            for prefix, formset in self.formsets.items()
        }
        return _shown_row(self.form) | inlines

    def submitted(self, data: QueryDict) -> dict[str, Any]:
        """What `data` holds. A field or an inline that it does not mention is left out."""
        values: dict[str, Any] = _submitted_row(self.form, data, "")
        for prefix, formset in self.formsets.items():
            count = data.get(f"{prefix}-{TOTAL_FORM_COUNT}", "")
            if count.isdecimal() and len(count) < 10:
                starts = [f"{prefix}-{index}-" for index in range(min(int(count), formset.absolute_max))]
                kept = [start for start in starts if not data.get(start + DELETION_FIELD_NAME)]
                rows = [_submitted_row(formset.empty_form, data, start) for start in kept]
                values[prefix] = _by_key(formset, rows)
        return values

    def as_data(self, values: Mapping[str, Any], data: QueryDict) -> QueryDict:
        """A copy of `data` that submits `values`."""
        result = data.copy()
        for field in _fields(self.form):
            result[field.name] = values.get(field.name, "")
        for prefix, formset in self.formsets.items():
            for name in [name for name in result if name.removeprefix("initial-").startswith(f"{prefix}-")]:
                del result[name]
            result.update(_inline_data(formset, values.get(prefix, {})))
        return result

    def describe(self, path: Path, value: Any) -> tuple[str, str]:
        """The label of the field or row at `path`, and `value` in the page's words."""
        if path[0] not in self.formsets:
            return str(self.form[path[0]].label), _in_words(self.form[path[0]], value)
        formset = self.formsets[path[0]]
        blank = formset.empty_form
        place = " ".join([str(capfirst(formset.model._meta.verbose_name)), *path[1:2]]).strip()
        if len(path) == 3:
            return f"{place}: {blank[path[2]].label}", _in_words(blank[path[2]], value)
        if value is None:
            return place, "(removed)"
        lines = [f"{field.label}: {_in_words(field, value.get(field.name))}" for field in _fields(blank)]
        return place, "\n".join(lines)


def _fields(form: forms.BaseForm) -> list[forms.BoundField]:
    def holds_one_text(widget: forms.Widget) -> bool:
        return not (isinstance(widget, NOT_ONE_TEXT) or getattr(widget, "allow_multiple_selected", False))

    return [
        field
        for field in form.visible_fields()
        if holds_one_text(field.field.widget)
        and not field.field.disabled
        and field.name != DELETION_FIELD_NAME
    ]


def _normalized(field: forms.BoundField, text: str) -> str:
    text = normalize_newlines(text)
    return text.strip() if getattr(field.field, "strip", True) else text


def _shown_row(form: forms.BaseForm) -> Row:
    row = {}
    for field in _fields(form):
        widget = field.field.widget
        if isinstance(widget, forms.CheckboxInput):
            row[field.name] = TICKED if widget.check_test(field.value()) else ""
        else:
            formatted = widget.format_value(field.value()) or ""  # a select gives a list of one
            row[field.name] = _normalized(field, "".join(formatted))
    return row


def _submitted_row(form: forms.BaseForm, data: QueryDict, start: str) -> Row:
    row = {}
    for field in _fields(form):
        widget, name = field.field.widget, start + field.name
        if isinstance(widget, forms.CheckboxInput):
            row[field.name] = TICKED if widget.value_from_datadict(data, MultiValueDict(), name) else ""
        elif name in data:
            row[field.name] = _normalized(field, str(data[name]))
    return row


def _by_key(formset: Any, rows: list[Row]) -> dict[str, Row]:
    keyed: dict[str, Row] = {}
    for index, row in enumerate(rows):
        key = "" if formset.max_num == 1 else next(iter(row.values()), "")
        keyed[f"{key} ({index + 1})" if key in keyed else key] = row  # the formset refuses such a twin
    return keyed


def _inline_data(formset: Any, rows: Mapping[str, Row]) -> Row:
    """An inline's rows as POST data.

    The stored rows come first, with their ids. One that `rows` lacks is marked for deletion.
    """
    stored = _by_key(formset, [_shown_row(form) for form in formset.initial_forms])
    listed = []
    for form, (key, row) in zip(formset.initial_forms, stored.items(), strict=True):
        ids = {field.name: str(field.value() or "") for field in form.hidden_fields()}
        listed.append(ids | rows.get(key, row | {DELETION_FIELD_NAME: TICKED}))
    listed += [row for key, row in rows.items() if key not in stored]
    data = {f"{index}-{name}": text for index, row in enumerate(listed) for name, text in row.items()}
    data |= {TOTAL_FORM_COUNT: str(len(listed)), INITIAL_FORM_COUNT: str(len(stored))}
    return {f"{formset.prefix}-{name}": text for name, text in data.items()}


def _in_words(field: forms.BoundField, text: str | None) -> str:
    widget = field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        return "On" if text else "Off"
    for value, label in getattr(widget, "choices", ()):
        if str(value) == text and not isinstance(label, list | tuple):
            return str(label)
    return text or "(empty)"
