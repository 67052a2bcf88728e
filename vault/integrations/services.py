"""Writing and reading integrations. A secret goes in once, and comes out only through `reveal`."""

import copy
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction

from common.errors import NotFound
from core import audit, changes, deletion, sealing
from vault.integrations import providers
from vault.integrations.providers import Provider, ProviderField
from vault.models import Integration

TOPIC = "integrations"
MAX_VALUE = 2000
MASK = "••••"
SHORTEST_HINTED = 12  # four characters of a shorter secret would be too much of it


def provider_of(integration: Integration) -> Provider:
    return providers.BY_TYPE[integration.provider]


def _plain(integration: Integration, field: ProviderField) -> str:
    return str(
        getattr(integration, field.name)
        if field.store == "column"
        else integration.metadata.get(field.name, "")
    )


def _secrets(integration: Integration) -> dict[str, str]:
    stored: dict[str, str] = (
        json.loads(sealing.unseal(integration, "secrets_enc")) if integration.secrets_enc else {}
    )
    return stored


def masked(integration: Integration) -> dict[str, Any]:
    hints = integration.secret_hints
    return {
        field.name: {"set": field.name in hints, "last4": hints.get(field.name) or None}
        if field.secret
        else _plain(integration, field)
        for field in provider_of(integration).fields
    }


def values(integration: Integration) -> dict[str, str]:
    """Every field, secrets included, for Commander's own calls."""
    return _values(integration, _secrets(integration))


def values_after(integration: Integration, given: Mapping[str, Any]) -> dict[str, str]:
    """What `values` would be once `given` was saved. It refuses what a save would, and changes nothing."""
    edited = copy.copy(integration)
    changed = _apply(edited, given)
    found = _values(edited, _secrets_after(integration, changed))
    _require_complete(provider_of(integration), {name for name in found if found[name]})
    return found


def _secrets_after(integration: Integration, changed: dict[str, str]) -> dict[str, str]:
    # Replacing every secret needs none of them back, which is how a damaged row is fixed.
    kept = {} if integration.secret_hints.keys() <= changed.keys() else _secrets(integration)
    return {name: text for name, text in (kept | changed).items() if text}


def _values(integration: Integration, secrets: dict[str, str]) -> dict[str, str]:
    provider = provider_of(integration)
    found = {
        field.name: secrets.get(field.name, "") or _plain(integration, field) for field in provider.fields
    }
    return found | {"base_url": (found["base_url"] or provider.default_url).rstrip("/")}


def _is_unchanged(value: object) -> bool:
    return isinstance(value, dict) or (
        isinstance(value, str) and (not value.strip() or value.startswith(MASK))
    )


def _cleaned(field: ProviderField, value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise ValidationError({field.name: "Give text."})
    text = (value or "").strip()
    if len(text) > MAX_VALUE or not text.isprintable() or (field.secret and not text.isascii()):
        kind = "ASCII characters" if field.secret else "characters"
        raise ValidationError({field.name: f"Use one line of at most {MAX_VALUE} {kind}."})
    if field.kind == "url" and text and not _is_address(text):
        raise ValidationError({field.name: "Give an http or https address, with no password or query in it."})
    return text


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return bool(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0) and not (
            parts.username or parts.password or parts.query
        )
    except ValueError:
        return False


def _require_complete(provider: Provider, filled: set[str]) -> None:
    needed = {field.name for field in provider.fields if field.required}
    begun = [group for group in provider.groups if filled & set(group)] or provider.groups[:1]
    if missing := needed.union(*begun) - filled:
        raise ValidationError(dict.fromkeys(sorted(missing), "This field is required."))


def _apply(integration: Integration, given: Mapping[str, Any]) -> dict[str, str]:
    """Sets the plain fields, and returns the secrets that change."""
    provider = provider_of(integration)
    if unknown := given.keys() - {field.name for field in provider.fields}:
        names = ", ".join(field.name for field in provider.fields)
        raise ValidationError(
            {"values": f"{provider.label} has no field {min(unknown)[:60]!r}. It has {names}."}
        )
    secrets = {}
    for field in provider.fields:
        if field.name not in given or (field.secret and _is_unchanged(given[field.name])):
            continue
        text = _cleaned(field, given[field.name])
        if field.secret:
            secrets[field.name] = text
        elif field.store == "column":
            setattr(integration, field.name, text)
        else:
            integration.metadata = {**integration.metadata, field.name: text}
    return secrets


@transaction.atomic
def save(
    *, actor: audit.Actor, integration_id: int | None, values: Mapping[str, Any] | None = None, **fields: Any
) -> Integration:
    locked = Integration.objects.select_for_update().filter(pk=integration_id or 0)
    integration = locked.first() if integration_id else Integration(provider=fields["provider"])
    if integration is None:
        raise NotFound("This integration has been deleted.")
    if fields.get("provider", integration.provider) != integration.provider:
        raise ValidationError({"provider": "The provider cannot change. Add another integration."})
    if integration.pk and fields.get("name", integration.name) != integration.name:
        deletion.check(integration)  # others refer to it by name
    before = masked(integration)
    for name, value in fields.items():
        setattr(integration, name, value)
    changed = _apply(integration, values or {})
    if changed:
        secrets = _secrets_after(integration, changed)
        integration.secret_hints = {
            name: text[-4:] * (len(text) >= SHORTEST_HINTED) for name, text in secrets.items()
        }
    after = masked(integration)
    _require_complete(provider_of(integration), {name for name in after if _is_filled(after[name])})
    if changed or after != before:
        integration.health_status, integration.health_message = Integration.Health.UNKNOWN, ""
        integration.health_count = integration.health_checked_at = None
    integration.full_clean()
    integration.save()
    if changed:
        sealing.seal(integration, "secrets_enc", json.dumps(secrets))
        integration.save(update_fields=["secrets_enc"])
    action = "integration.change" if integration_id else "integration.create"
    audit.record(actor, action, integration, secrets=sorted(changed))
    changes.announce(TOPIC)
    return integration


def _is_filled(shown: Any) -> bool:
    return bool(shown["set"] if isinstance(shown, dict) else shown)


def reveal(*, actor: audit.Actor, integration: Integration) -> dict[str, str]:
    secrets = _secrets(integration)
    audit.record(actor, "integration.reveal", integration, fields=sorted(secrets))
    return secrets


@transaction.atomic
def delete(*, actor: audit.Actor, integration: Integration) -> None:
    deletion.check(integration)
    audit.record(actor, "integration.delete", integration)
    integration.delete()
    changes.announce(TOPIC)
