"""The stored layers of Claude Code settings. `claude_code.launching.tunables` merges them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction

from claude_code.launching import tunables
from claude_code.launching.tunables import Dropped, Resolution
from common.errors import Conflict
from core import audit, changes, cli_program
from core.models import Account
from personas import descriptor, registry
from personas.models import TOPIC, AccountConfig, ConfigLayer, Persona, PersonaConfig
from personas.options import CONFIG_ENABLED, INSTANCE_CONFIG
from personas.sections import Section

STALE = "These settings changed since you loaded them — reload and reapply."


class Unchecked:
    """Stands for a write that names no version. None names the version before the first write."""


Expected = datetime | type[Unchecked] | None


@dataclass(frozen=True)
class StoredLayer:
    config: dict[str, Any] = field(default_factory=dict)
    updated_at: datetime | None = None
    dropped: list[Dropped] = field(default_factory=list)


def stored(owner: Persona | Account) -> StoredLayer:
    row: ConfigLayer | None
    if isinstance(owner, Persona):
        row = PersonaConfig.objects.filter(persona=owner).first()
    else:
        row = AccountConfig.objects.filter(account=owner).first()
    return StoredLayer(row.config, row.updated_at) if row else StoredLayer()


def of_persona(persona: Persona) -> dict[str, Any]:
    config = stored(persona).config
    return {key: config[key] for key in descriptor.get().tunables if key in config}


def below_session(account: Account, persona: Persona | None) -> dict[str, dict[str, Any]]:
    return {
        "instance": INSTANCE_CONFIG.get(),
        "account": stored(account).config,
        "persona": stored(persona).config if persona else {},
    }


def resolve(layers: tunables.Layers, host_id: int | None = None) -> Resolution:
    if not CONFIG_ENABLED.get():
        return Resolution(enabled=False)
    return tunables.resolve(descriptor.get(), layers, cli_program.status(host_id).version)


def _require_fresh(owner: Persona | Account, expected: Expected) -> None:
    if expected is not Unchecked and (current := stored(owner).updated_at) != expected:
        raise Conflict(STALE, code="STALE", updated_at=current)


@transaction.atomic
def save(
    *, actor: audit.Actor, owner: Persona | Account, config: Mapping[str, Any], expected: Expected = Unchecked
) -> StoredLayer:
    """Replaces a layer with the values that count, and returns the others as `dropped`."""
    type(owner)._default_manager.select_for_update(no_key=True).get(pk=owner.pk)
    _require_fresh(owner, expected)
    if isinstance(owner, Persona):
        kept, dropped = descriptor.screened("persona", config)
        registry.change(actor=actor, persona_id=owner.pk, values={SECTION.key: kept})
    else:
        kept, dropped = descriptor.screened("account", config)
        AccountConfig.objects.update_or_create(account=owner, defaults=_row(actor, kept))
        audit.record(actor, "account.config", owner, config=kept)
        changes.announce(TOPIC)
    return StoredLayer(kept, stored(owner).updated_at, dropped)


def _row(actor: audit.Actor, config: dict[str, Any]) -> dict[str, Any]:
    return {"config": config, "updated_by": audit.name_of(actor)}


def _write_section(actor: audit.Actor, persona: Persona, config: Any) -> None:
    kept = descriptor.require_valid("persona", config or {})
    if kept != of_persona(persona):
        PersonaConfig.objects.update_or_create(persona=persona, defaults=_row(actor, kept))


SECTION = Section("cc_config", of_persona, _write_section)
