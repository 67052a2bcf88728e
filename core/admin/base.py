"""Admin classes whose writes go through the same service functions as the API's."""

import copy
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.core.exceptions import ValidationError
from django.db.models import JSONField, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from unfold.admin import ModelAdmin

from common.errors import Refusal
from core import deletion, transactions
from core.admin import stale_forms
from core.admin.form_values import FormValues
from core.json_limits import LimitedJSONField

REFUSED = "_commander_refusal"
SUBMISSION = "_commander_submission"
REDRAWN = "_commander_redrawn"


def add_refusal(form: forms.BaseForm, refusal: Refusal | ValidationError) -> None:
    """Shows a service's refusal on the form, beside the fields that it names."""
    if hasattr(refusal, "error_dict"):
        for name, errors in refusal.error_dict.items():
            form.add_error(name if name in form.fields else None, errors)
    else:
        form.add_error(None, refusal if isinstance(refusal, ValidationError) else str(refusal))


def problems_of(*parts: forms.BaseForm) -> list[str]:
    """The forms' errors as sentences that name their fields, to show away from them."""
    problems = [str(error) for form in parts for error in form.non_field_errors()]
    return problems + [
        f"{field.label}: {error}" for form in parts for field in form for error in field.errors
    ]


class ServiceAdmin(ModelAdmin):
    """Saves only what the person changed (see `stale_forms`), through a service.

    Subclasses call their service in `save_model`, `save_related` and `delete_model`. A refusal undoes the
    save and shows on the form, with the typed text kept.
    """

    change_form_before_template = "admin/core/form_state.html"
    delete_confirmation_template: Any = "admin/core/delete.html"
    delete_selected_confirmation_template: Any = "admin/core/delete_selected.html"

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        if request.method != "POST":
            return super().changeform_view(request, object_id, *args, **kwargs)
        response = self._save_posted(request, request.POST, object_id, *args, **kwargs)
        if not hasattr(request, REDRAWN):
            stale_forms.report_saved(request, response)
        return response

    @transactions.atomic
    def _save_posted(
        self, request: HttpRequest, posted: Any, object_id: str | None, *args: Any, **kwargs: Any
    ) -> Any:
        request.POST = posted  # this runs again after each question to a host
        for mark in (REFUSED, SUBMISSION, REDRAWN):
            vars(request).pop(mark, None)
        row = self.get_object(request, unquote(object_id)) if object_id else None
        if row is not None:  # read again under a lock, so that no save comes between the merge and ours
            list(self.model._default_manager.select_for_update(no_key=True).filter(pk=row.pk))
            row = self.get_object(request, unquote(str(object_id)))
        self._merge_post(request, row)
        try:
            return super().changeform_view(request, object_id, *args, **kwargs)
        except (Refusal, ValidationError) as refusal:
            setattr(request, REFUSED, refusal)
            return super().changeform_view(request, object_id, *args, **kwargs)

    def submission(self, request: HttpRequest) -> stale_forms.Submission:
        return getattr(request, SUBMISSION, None) or stale_forms.Submission(request.POST)

    def may_save(self, request: HttpRequest) -> bool:
        return self.submission(request).may_be_saved

    def edited(self, request: HttpRequest, form: forms.BaseForm) -> dict[str, Any]:
        """The cleaned values of the fields that the person changed. For a new row, that is all of them."""
        return self.submission(request).edited(form.cleaned_data)

    def typed_form(self, request: HttpRequest, row: Any) -> Any:
        """The form that Save would validate, for a button that tries it without saving."""
        self._merge_post(request, row)
        return self._form_class(request, row)(request.POST, instance=copy.deepcopy(row))

    def _form_class(self, request: HttpRequest, row: Any) -> Any:
        fields = flatten_fieldsets(self.get_fieldsets(request, row))
        return self.get_form(request, row, change=row is not None, fields=fields)

    def _merge_post(self, request: HttpRequest, row: Any) -> None:
        if row is None or not self.has_change_permission(request, row):
            return
        formsets = [
            formset(instance=row, queryset=inline.get_queryset(request))
            for formset, inline in self.get_formsets_with_inlines(request, row)
        ]
        page = FormValues(self._form_class(request, row)(instance=row), formsets)
        submission = stale_forms.merge(request.POST, page)
        setattr(request, SUBMISSION, submission)
        request.POST = submission.data  # type: ignore[assignment]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form_class: Any = super().get_form(request, *args, **kwargs)
        refusal, may_save = getattr(request, REFUSED, None), self.may_save(request)

        def clean(form: Any) -> Any:
            cleaned = form_class.clean(form)
            if refusal is not None:
                add_refusal(form, refusal)
            return cleaned

        def is_valid(form: Any) -> bool:
            return bool(form_class.is_valid(form)) and may_save

        return type(form_class.__name__, (form_class,), {"clean": clean, "is_valid": is_valid})

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> Any:
        form, submission = context["adminform"].form, self.submission(request)
        context |= {"loaded": submission.loaded, "clashes": submission.clashes}
        if context["original"] is not None and not form.is_bound:
            formsets = [inline.formset for inline in context["inline_admin_formsets"]]
            context["loaded"] = stale_forms.stamp(FormValues(form, formsets))
        setattr(request, REDRAWN, True)
        response = super().render_change_form(request, context, *args, **options)
        if submission.clashes:
            response.status_code = 409
        return response

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if isinstance(db_field, JSONField):
            options.setdefault("form_class", LimitedJSONField)
        return super().formfield_for_dbfield(db_field, request, **options)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Replaces Django's list with `core.deletion`'s, which also has what refers to a row by name."""
        refused = {str(row) for row in objs if not self.has_delete_permission(request, row)}
        return [deletion.preview(row) for row in objs], {}, refused, []

    @transactions.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset.all():
            self.delete_model(request, row)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        view = transactions.atomic(super().delete_view) if request.method == "POST" else super().delete_view
        return self._showing_refusal(view, request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return self._showing_refusal(super().changelist_view, request, *args, **kwargs)

    def _showing_refusal(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except Refusal as refusal:
            if request.method != "POST":
                raise
            messages.error(request, str(refusal))
            return HttpResponseRedirect(request.get_full_path())


class ReadOnlyAdmin(ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
