"""One page for the two layers below personas: the instance's and each account's."""

import json
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core import options, roles
from core.admin.base import ReadOnlyAdmin
from core.models import Account
from personas import layers
from personas.admin import tunable_form
from personas.admin.pages import page
from personas.models import AccountConfig


@admin.register(AccountConfig)
class DefaultsAdmin(ReadOnlyAdmin):
    icon = "tune"

    def _save(self, request: HttpRequest, account: Account | None, config: dict[str, Any]) -> None:
        if account:
            layers.save(actor=request.user, owner=account, config=config)
        else:
            options.change(actor=request.user, key=layers.INSTANCE.key, value=config)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not request.user.has_perm(roles.ADMINISTER):
            raise PermissionDenied
        accounts = {str(account.pk): account for account in Account.objects.all()}
        account = accounts.get(request.GET.get("account", ""))
        layer = "account" if account else "instance"
        config, dropped = layers.screened(
            layer, layers.stored(account).config if account else layers.INSTANCE.get()
        )
        form = tunable_form.form_for(layer)(request.POST or None, initial=config)
        loaded = json.dumps(config, sort_keys=True)
        if form.is_valid():
            if request.POST.get("loaded") == loaded:
                self._save(request, account, tunable_form.config_of(form))
                messages.success(request, "Saved. The next new launch uses it.")
                return redirect(request.get_full_path())
            form.add_error(None, layers.STALE)
        return page(
            request,
            "defaults",
            "Claude Code defaults",
            opts=self.opts,
            form=form,
            loaded=request.POST.get("loaded", loaded),
            dropped=dropped,
            accounts=accounts.values(),
            account=account,
            is_enabled=layers.ENABLED.get(),
        )
