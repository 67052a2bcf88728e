"""Admin pages for users, their tokens and the audit log."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest
from knox.models import AuthToken
from unfold.forms import UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget

from common.errors import Conflict
from core import audit, changes, deletion, passwords, roles, tokens
from core.admin.base import ReadOnlyAdmin, ServiceAdmin
from core.admin.passwords import END_TOKENS, PasswordResetForm
from core.models import ApiToken, AuditEvent

admin.site.unregister([User, Group, AuthToken])


def role_field(*, is_optional: bool = False) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[("", "No role"), *roles.CHOICES] if is_optional else roles.CHOICES,
        required=not is_optional,
        initial="operator",
        widget=UnfoldAdminSelectWidget,
        help_text=roles.HELP,
    )


class NewUserForm(UserCreationForm):
    role = role_field()


class UserForm(UserChangeForm):
    role = role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = roles.granted_role(self.instance) or ""
        if not self.initial["role"]:  # such as the holder of the subscribers' tokens
            self.fields["role"] = role_field(is_optional=True)
        if roles.follows_groups(self.instance):
            self.fields["role"].disabled = True
            self.fields["role"].help_text = "It follows their groups at the provider of single sign-on."


@admin.register(User)
class UserAdmin(ServiceAdmin, DjangoUserAdmin[User]):
    form = UserForm
    add_form = NewUserForm
    change_password_form = PasswordResetForm
    change_user_password_template = "admin/core/reset_password.html"
    list_display = ["username", "granted", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active", "email"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(settings.HAS_PASSWORDS and super().has_add_permission(request))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if settings.HAS_PASSWORDS:
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["username", "role", "is_active", "email"]})]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    @admin.display(description="Role")
    def granted(self, user: User) -> str | None:
        return roles.granted_role(user)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        role = form.cleaned_data["role"]
        if obj == request.user and (role != "admin" or not obj.is_active):
            raise Conflict("You cannot take away your own access. Ask another admin.")
        with roles.changing(actor=request.user, user=obj):
            obj.save()
        audit.record(request.user, "user.change" if change else "user.create", obj, is_active=obj.is_active)
        if role and not roles.follows_groups(obj):
            roles.set_role(actor=request.user, user=obj, role=role)
        changes.announce(changes.ACCESS)

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        if not settings.HAS_PASSWORDS:
            raise PermissionDenied
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        user = self.get_object(request, id)
        if before and user and user.password != before.password:
            passwords.record_change(actor=request.user, user=user, end_tokens=END_TOKENS in request.POST)
        return response

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        if obj == request.user:
            raise Conflict("You cannot delete yourself. Ask another admin.")
        deletion.check(obj)
        audit.record(request.user, "user.delete", obj)
        roles.announce_loss(actor=request.user, user=obj)
        obj.delete()
        changes.announce(changes.ACCESS)


@admin.register(ApiToken)
class ApiTokenAdmin(ServiceAdmin):
    list_display = ["name", "user", "scope", "created_at"]
    fields = readonly_fields = ["name", "user", "scope", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def delete_model(self, request: HttpRequest, obj: ApiToken) -> None:
        tokens.revoke(actor=request.user, token=obj)


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnlyAdmin):
    list_display = ["at", "actor", "action", "target"]
    fields = readonly_fields = ["at", "actor", "action", "target", "details"]
    list_filter = ["action"]
    search_fields = ["actor", "action", "target", "details"]
