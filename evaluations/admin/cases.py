"""The list of cases and their editor, which "Save as a case" opens filled in."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from unfold import widgets

from common.errors import Refusal
from core.admin.base import ServiceAdmin
from core.json_limits import LimitedJSONField
from evaluations import cases, landed_work
from evaluations.models import Case
from worktrees.models import Worktree

MAX_OFFERED = 50


def _code(rows: int) -> forms.Widget:
    widget: forms.Widget = widgets.UnfoldAdminTextareaWidget({"rows": rows, "class": "is-code"})
    return widget


class PathsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = value if isinstance(value, list) else (value or "").splitlines()
        return list(dict.fromkeys(filter(None, map(str.strip, lines))))


class CaseForm(forms.ModelForm[Case]):
    hidden_paths = PathsField(
        label="Paths",
        required=False,
        widget=_code(4),
        help_text="One a line, from the top of the repository.",
    )
    hidden_files = LimitedJSONField(
        label="Files that no commit has",
        initial=dict,
        required=False,
        widget=_code(2),
        help_text='JSON, such as {"check.sh": "test -e NOTES.md"}.',
    )

    class Meta:
        widgets = {"task": widgets.UnfoldAdminTextareaWidget({"rows": 5}), "check_command": _code(2)}

    def clean_hidden_files(self) -> Any:
        files = self.cleaned_data["hidden_files"] or {}
        if not isinstance(files, dict):
            raise forms.ValidationError("Give a JSON object, with the text of each path.")
        return files


@admin.register(Case)
class CaseAdmin(ServiceAdmin):
    form = CaseForm
    change_form_outer_before_template = "admin/evaluations/landed_work.html"
    icon = "checklist"
    sidebar_group = "Personas"
    list_display = ["name", "persona", "project_or_name", "commit", "hidden"]
    list_filter = ["persona"]
    list_select_related = ["persona", "project"]
    search_fields = ["name", "task"]
    fieldsets = [
        (None, {"fields": ["persona", "name", "project", "base", "task", "check_command"]}),
        (
            "Hidden files",
            {
                "fields": ["hidden_commit", "hidden_paths", "hidden_files"],
                "description": "The agent never sees these. They replace its own just before the check.",
            },
        ),
    ]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        for name in {"persona", "project"} & form.base_fields.keys():
            widget = form.base_fields[name].widget
            widget.can_add_related = widget.can_change_related = False
            widget.can_delete_related = widget.can_view_related = False
        return form

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        """Offers landed work too, since the console lists none that has been cleaned up."""
        landed = Worktree.objects.exclude(landed_at=None).select_related("project").order_by("-landed_at")
        offered = [] if "worktree" in request.GET else landed[:MAX_OFFERED]
        return super().add_view(request, form_url, {"landed": offered})

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        asked = request.GET.get("worktree", "")
        if not (asked.isascii() and asked.isdigit() and len(asked) < 19):
            return {"persona": request.GET.get("persona") or request.GET.get("persona__id__exact")}
        try:
            if worktree := Worktree.objects.filter(pk=asked).first():
                draft = landed_work.draft(worktree)
                messages.info(request, _advice(draft))
                return draft
            messages.error(request, "That work is gone, with its project.")
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return {}

    @admin.display(description="Project", ordering="project_name")
    def project_or_name(self, case: Case) -> str:
        return case.project.name if case.project else f"{case.project_name} (missing)"

    @admin.display(ordering="base")
    def commit(self, case: Case) -> str:
        return case.base[:8]

    @admin.display(description="Hidden files")
    def hidden(self, case: Case) -> int | None:
        return len({*case.hidden_paths, *case.hidden_files}) or None

    def save_model(self, request: HttpRequest, obj: Case, form: Any, change: bool) -> None:
        cases.save(actor=request.user, case=obj)

    def delete_model(self, request: HttpRequest, obj: Case) -> None:
        cases.delete(actor=request.user, case=obj)


def _advice(draft: dict[str, Any]) -> str:
    if draft["hidden_paths"]:
        return "This work's tests are offered as the hidden files. The task must say all that they need."
    return "This work brought no tests. Give it a check that fails until the task is done."
