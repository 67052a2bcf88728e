"""One page for the two layers below personas: the instance's and each account's."""

import contextlib
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core import options, roles
from core.admin import stale_forms
from core.admin.base import ReadOnlyAdmin
from core.admin.form_values import FormValues
from core.models import Account, Setting
from personas import descriptor, layers
from personas.admin import tunable_form
from personas.admin.pages import page
from personas.models import AccountConfig
from personas.options import CONFIG_ENABLED, INSTANCE_CONFIG


@admin.register(AccountConfig)
class DefaultsAdmin(ReadOnlyAdmin):
    icon = "tune"

    def _save(self, request: HttpRequest, account: Account | None, config: dict[str, Any]) -> None:
        if account:
            layers.save(actor=request.user, owner=account, config=config)
        else:
            options.change(actor=request.user, key=INSTANCE_CONFIG.key, value=config)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not request.user.has_perm(roles.ADMINISTER):
            raise PermissionDenied
        with transaction.atomic() if request.method == "POST" else contextlib.nullcontext():
            return self._page(request)

    def _page(self, request: HttpRequest) -> HttpResponse:
        accounts = {str(account.pk): account for account in Account.objects.all()}
        account = accounts.get(request.GET.get("account", ""))
        layer = "account" if account else "instance"
        if request.method == "POST":  # so that no other save comes between the merge and ours
            owner = (
                Account.objects.filter(pk=account.pk)
                if account
                else Setting.objects.filter(key=INSTANCE_CONFIG.key)
            )
            list(owner.select_for_update(no_key=True))
        config, dropped = descriptor.screened(
            layer, layers.stored(account).config if account else INSTANCE_CONFIG.get()
        )
        form_class = tunable_form.form_for(layer)
        submission = stale_forms.merge(request.POST, FormValues(form_class(initial=config)))
        form = form_class(submission.data or None, initial=config)
        if form.is_valid() and submission.may_be_saved:
            self._save(request, account, tunable_form.config_of(form))
            messages.success(request, "Saved. The next new launch uses it.")
            response = redirect(request.get_full_path())
            stale_forms.report_saved(request, response)
            return response
        return page(
            request,
            "defaults",
            "Claude Code defaults",
            opts=self.opts,
            form=form,
            status=409 if submission.clashes else 200,
            loaded=submission.loaded,
            clashes=submission.clashes,
            dropped=dropped,
            accounts=accounts.values(),
            account=account,
            is_enabled=CONFIG_ENABLED.get(),
        )
