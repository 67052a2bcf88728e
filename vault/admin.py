"""Admin pages for vault entries and integrations."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from unfold import widgets
from unfold.decorators import display

from common.errors import Refusal
from core.admin.base import ServiceAdmin, problems_of
from core.api.errors import in_words
from vault import entries
from vault.integrations import health, providers, services
from vault.models import Integration, VaultEntry


def secret_input(placeholder: str = "") -> forms.Widget:
    attributes = {"autocomplete": "new-password", "placeholder": placeholder}
    # It is never given a stored secret. A typed one must outlast a refused save, or the next would omit it.
    widget: forms.Widget = widgets.UnfoldAdminPasswordWidget(attrs=attributes, render_value=True)
    return widget


class SecretAdmin(ServiceAdmin):
    """An admin page with buttons that POST: a reveal is audited, and a link can be followed by accident."""

    change_form_outer_before_template = "admin/vault/buttons.html"

    def buttons(self, row: Any) -> dict[str, str]:
        """The label of each button, by its value."""
        raise NotImplementedError

    def press(self, request: HttpRequest, row: Any, button: str) -> dict[str, str]:
        """Carries out a button's action, and returns the secrets to show, if any."""
        raise NotImplementedError

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        button, row = request.POST.get("_button"), self.get_object(request, object_id)
        if row is None or not button or not self.has_change_permission(request, row):
            return super().change_view(
                request, object_id, extra_context={"buttons": row and self.buttons(row)}
            )
        try:
            if secrets := self.press(request, row, str(button)):
                return self.page(request, "revealed.html", title=str(row), secrets=secrets)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return HttpResponseRedirect(request.get_full_path())

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts}
        return TemplateResponse(request, f"admin/vault/{template}", context)


class EntryForm(forms.ModelForm[VaultEntry]):
    secret = forms.CharField(
        required=False,
        strip=False,
        widget=widgets.UnfoldAdminTextareaWidget(
            attrs={"rows": 2, "spellcheck": "false", "autocomplete": "off", "data-secret": ""}
        ),
        help_text="Left empty, the stored one stays.",
    )
    generate = forms.BooleanField(
        required=False, label="Generate one", widget=widgets.UnfoldBooleanSwitchWidget
    )
    tags = forms.CharField(
        required=False, widget=widgets.UnfoldAdminTextInputWidget, help_text="Separated by commas."
    )

    class Meta:
        model = VaultEntry
        fields = ["name", "secret", "generate", "category", "username", "url", "tags", "notes"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["tags"] = ", ".join(self.instance.tags)

    def clean_secret(self) -> str:
        return str(self.cleaned_data["secret"]).replace("\r\n", "\n")  # a browser sends every newline so

    def clean_tags(self) -> list[str]:
        return str(self.cleaned_data["tags"]).split(",")


@admin.register(VaultEntry)
class VaultEntryAdmin(SecretAdmin):
    icon = "lock"
    form = EntryForm
    list_display = ["name", "category", "username", "created_by", "reveal_count", "last_revealed_at"]
    list_filter = ["category", "created_by"]
    search_fields = ["name", "username", "url", "notes"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["created_by", "rotated_at", "last_revealed_at", "reveal_count"] if obj else []

    def buttons(self, row: VaultEntry) -> dict[str, str]:
        earlier = {
            str(secret.pk): f"Bring back the secret replaced on {secret.replaced_at:%d %b at %H:%M:%S} UTC"
            for secret in row.replaced_secrets.all()
        }
        return {"reveal": "Reveal the secret", **earlier}

    def press(self, request: HttpRequest, row: VaultEntry, button: str) -> dict[str, str]:
        if button == "reveal":
            return {"Secret": entries.reveal(actor=request.user, entry=row)}
        if button not in self.buttons(row):
            raise Refusal("That secret has been brought back already, or is no longer kept.")
        entries.restore(actor=request.user, entry_id=row.pk, replaced_id=int(button))
        self.message_user(request, f"{row} has its earlier secret again.", messages.SUCCESS)
        return {}

    def save_model(self, request: HttpRequest, obj: VaultEntry, form: Any, change: bool) -> None:
        fields = self.edited(request, form)
        secret = entries.typed_secret(fields.pop("secret", ""), generate=fields.pop("generate", False))
        obj.pk = entries.save(actor=request.user, entry_id=obj.pk, secret=secret, **fields).pk

    def delete_model(self, request: HttpRequest, obj: VaultEntry) -> None:
        entries.delete(actor=request.user, entry=obj)


def integration_form(
    provider: providers.Provider, stored: dict[str, Any]
) -> type[forms.ModelForm[Integration]]:
    declared: dict[str, Any] = {}
    for field in provider.fields:
        shown = stored.get(field.name)
        widget: forms.Widget = widgets.UnfoldAdminTextInputWidget()
        if field.secret:
            widget = secret_input(
                f"{services.MASK}{shown['last4'] or ''} (stored)" if shown and shown["set"] else ""
            )
        declared[f"value_{field.name}"] = forms.CharField(
            label=field.label,
            help_text=field.help,
            required=field.required and not stored,
            initial=None if field.secret else shown,
            widget=widget,
        )
    return type("IntegrationForm", (forms.ModelForm,), declared)


@admin.register(Integration)
class IntegrationAdmin(SecretAdmin):
    icon = "cable"
    list_display = ["name", "kind", "enabled", "state", "health_message", "health_checked_at"]
    list_filter = ["provider", "health_status"]
    search_fields = ["name"]

    def provider_for(self, request: HttpRequest, obj: Integration | None) -> providers.Provider | None:
        return providers.BY_TYPE.get(obj.provider if obj else request.GET.get("provider", ""))

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if self.provider_for(request, None) is None:
            return self.page(
                request, "choose_provider.html", title="Add an integration", providers=providers.ALL
            )
        return super().add_view(request, *args, **kwargs)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        provider = self.provider_for(request, obj)
        own = [f"value_{field.name}" for field in provider.fields] if provider else []
        return ["name", *own, "enabled", *self.get_readonly_fields(request, obj)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["kind", "health_status", "health_message", "health_checked_at"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        if provider := self.provider_for(request, obj):
            kwargs["form"] = integration_form(provider, services.masked(obj) if obj else {})
        return super().get_form(request, obj, **kwargs)

    @admin.display(description="Provider")
    def kind(self, integration: Integration) -> str:
        return services.provider_of(integration).label

    state = display(
        description="Health",
        label={
            "ok": "success",
            "auth_ok": "warning",
            "auth_error": "danger",
            "unreachable": "danger",
            "error": "danger",
        },
    )(lambda self, integration: (integration.health_status, integration.get_health_status_display()))

    def buttons(self, row: Integration) -> dict[str, str]:
        return {"reveal": "Reveal the secrets"}

    def press(self, request: HttpRequest, row: Integration, button: str) -> dict[str, str]:
        return services.reveal(actor=request.user, integration=row) if button == "reveal" else {}

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> Any:
        if "_test" in request.POST:
            return self.page(request, "tested.html", **self._test(request, object_id))
        return super().changeform_view(
            request, object_id, form_url, {**(extra_context or {}), "can_test": True}
        )

    def _test(self, request: HttpRequest, object_id: str | None) -> dict[str, Any]:
        """Probes the service with what is typed, and saves none of it."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        stored = self.get_object(request, object_id) if object_id else None
        provider = self.provider_for(request, stored)
        if provider is None:
            return {"problems": ["This integration has been deleted."]}
        form = self.typed_form(request, stored)
        if form.errors:
            return {"problems": problems_of(form)}
        integration = stored or Integration(name=form.cleaned_data["name"], provider=provider.type)
        typed = self._typed_values(request, form)
        is_saved = stored is not None and not typed
        try:
            values = services.values_after(integration, typed)
            health.check(actor=request.user, integration=integration, unsaved=None if is_saved else values)
        except (Refusal, ValidationError) as refusal:
            return {"problems": [str(in_words(refusal))]}
        return {"integration": integration, "is_saved": is_saved}

    def _typed_values(self, request: HttpRequest, form: Any) -> dict[str, str]:
        typed = self.edited(request, form)
        return {
            name.removeprefix("value_"): text for name, text in typed.items() if name.startswith("value_")
        }

    def save_model(self, request: HttpRequest, obj: Integration, form: Any, change: bool) -> None:
        provider = self.provider_for(request, obj if change else None)
        assert provider is not None
        obj.pk = services.save(
            actor=request.user,
            integration_id=obj.pk,
            provider=provider.type,
            name=obj.name,
            enabled=obj.enabled,
            values=self._typed_values(request, form),
        ).pk

    def delete_model(self, request: HttpRequest, obj: Integration) -> None:
        services.delete(actor=request.user, integration=obj)
