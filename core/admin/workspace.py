"""Admin pages for projects and accounts."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables
from unfold.widgets import UnfoldAdminTextareaWidget

from core import accounts, nodes, placement, projects
from core.admin.base import ServiceAdmin
from core.models import Account, Project
from core.models.projects import RUNNING_TASKS


class PlacedAdmin(ServiceAdmin):
    """Shows a row's host once there are hosts. It is chosen when the row is added."""

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        first, *rest = (name for name in super().get_fields(request, obj) if name != "host")
        has_host = obj.host_id if obj else placement.choices().exists()
        return [first, "host", *rest] if has_host else [first, *rest]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), *(["host"] if obj else [])]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        first, *rest = super().get_list_display(request)
        return [first, "host", *rest] if placement.choices().exists() else [first, *rest]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name != "host":
            return super().formfield_for_foreignkey(db_field, request, **options)
        field = super().formfield_for_foreignkey(db_field, request, queryset=placement.choices(), **options)
        field.empty_label = "The server's own machine"
        return field


@admin.register(Project)
class ProjectAdmin(PlacedAdmin):
    list_display = ["name", "path", "created_at"]
    search_fields = ["name", "path"]

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        obj.check_rounds = obj.check_rounds or 0  # an empty box gives None
        if not isinstance(obj.max_running_tasks, int):
            obj.max_running_tasks = RUNNING_TASKS
        projects.save(actor=request.user, project=obj)

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        projects.delete(actor=request.user, project=obj)


class AccountForm(forms.ModelForm[Account]):
    env = forms.CharField(
        label="Set variables",
        required=False,
        widget=UnfoldAdminTextareaWidget(attrs={"rows": 4, "spellcheck": "false", "data-secret": ""}),
        help_text="One NAME=value a line. NAME= removes one. Values are encrypted and never shown again.",
    )

    class Meta:
        model = Account
        fields = ["name", "config_dir", "is_default", "owner"]

    @sensitive_variables()
    def clean_env(self) -> dict[str, str | None]:
        env: dict[str, str | None] = {}
        for number, line in enumerate(self.cleaned_data["env"].splitlines(), start=1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            name, equals, value = line.strip().removeprefix("export ").partition("=")
            if not equals:
                raise forms.ValidationError(f"Line {number} is not NAME=value.")
            value = value.strip()
            if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
                value = value[1:-1]
            env[name.strip()] = value or None
        return env


@admin.register(Account)
class AccountAdmin(PlacedAdmin):
    form = AccountForm
    list_display = ["name", "config_dir", "is_default", "owner", "variables"]
    list_select_related = ["host", "owner"]
    readonly_fields = ["variables", "login"]
    actions = ["copy_shell_variables"]

    def variables(self, account: Account) -> str:
        return ", ".join(account.env_names) or "None"

    def login(self, account: Account) -> str:
        if account.pk is None:
            return "Checked once the account is saved."
        status = accounts.status(account)
        if status.logged_in is None and not nodes.is_online(account.host_id):
            return f"Not known. {status.detail}"
        return f"Logged in ({status.method})." if status.logged_in else f"Not logged in. {status.detail}"

    @admin.action(description="Copy the shell's routing variables to the selected accounts")
    def copy_shell_variables(self, request: HttpRequest, queryset: QuerySet[Account]) -> None:
        for account in queryset:
            names = ", ".join(accounts.stray_variables(account)) or "nothing"
            accounts.copy_shell_variables(actor=request.user, account=account)
            self.message_user(request, f"Copied {names} to {account}.")

    def save_model(self, request: HttpRequest, obj: Account, form: Any, change: bool) -> None:
        accounts.save(actor=request.user, account=obj, env=form.cleaned_data["env"])

    def delete_model(self, request: HttpRequest, obj: Account) -> None:
        accounts.delete(actor=request.user, account=obj)
