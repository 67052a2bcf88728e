"""The admin page on which an admin changes their own password. It adds the audit entry to Django's."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.views import PasswordChangeView
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from unfold.forms import AdminOwnPasswordChangeForm

from core import passwords


class OwnPasswordView(PasswordChangeView):
    form_class = AdminOwnPasswordChangeForm
    success_url = reverse_lazy("admin:password_change_done")

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        passwords.record_change(actor=form.user, user=form.user)
        return response


def page(request: HttpRequest) -> Any:
    if not settings.HAS_PASSWORDS:
        raise PermissionDenied
    request.current_app = admin.site.name
    return OwnPasswordView.as_view(extra_context=admin.site.each_context(request))(request)
