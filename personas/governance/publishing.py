"""Builds and signs this Commander's manifest."""

import base64
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.contrib.auth.models import Permission, User
from django.db import transaction
from django.utils import timezone

from common.errors import Conflict
from core import audit, sealing, tokens
from personas import registry
from personas.governance import envelope, library, sections
from personas.governance.models import TOKEN_SCOPE, Publisher
from personas.models import Persona
from personas.sections import outside_recipe

MAX_PAYLOAD_BYTES = 24 << 20
READER = "manifest-reader"


@transaction.atomic
def publisher() -> Publisher:
    row, _ = Publisher.objects.select_for_update().get_or_create(pk=1)
    if not row.private_key_enc:
        key = Ed25519PrivateKey.generate()
        row.public_key = envelope.encoded(key.public_key().public_bytes_raw())
        sealing.seal(row, "private_key_enc", envelope.encoded(key.private_bytes_raw()))
        row.save()
        audit.record(audit.SYSTEM, "manifest.key", row)
    return row


def published() -> list[Persona]:
    return list(Persona.objects.filter(publish_to_registry=True))


def manifest() -> dict[str, Any]:
    now = timezone.now()
    with transaction.atomic():
        row = publisher()
        # It follows the clock, so that a database restored from a backup does not count backwards.
        row.sequence = max(row.sequence + 1, int(now.timestamp() * 1000))
        row.save(update_fields=["sequence"])
    personas = published()
    content = {
        "sequence": row.sequence,
        "issued_at": now.isoformat(),
        "personas": {persona.pk: _described(persona) for persona in personas},
        **library.packed(personas),
        **{section.key: section.publish(personas) for section in sections.registered},
    }
    key = Ed25519PrivateKey.from_private_bytes(base64.b64decode(sealing.unseal(row, "private_key_enc")))
    signed = envelope.sign(content, key)
    if len(signed["payload"]) > MAX_PAYLOAD_BYTES:
        raise Conflict(
            f"The manifest is larger than the limit of {MAX_PAYLOAD_BYTES >> 20} MB. "
            "Publish fewer personas, or smaller skill packs.",
            code="MANIFEST_TOO_LARGE",
        )
    return signed


def _described(persona: Persona) -> dict[str, Any]:
    values = registry.values_of(persona)
    for name in ("publish_to_registry", *outside_recipe()):
        del values[name]
    for name in ("requires_pool", "commander_tools"):  # an earlier release refuses a persona that has one
        if not values[name]:
            del values[name]
    return values


@transaction.atomic
def issue_token(*, actor: audit.Actor, subscriber: str) -> str:
    """A token that reads the manifest and nothing else, whatever role its user is given."""
    user = User.objects.filter(username=READER).first() or User.objects.create_user(READER)
    user.user_permissions.add(
        Permission.objects.get(content_type__app_label="governance", codename="read_manifest")
    )
    return tokens.issue(actor=actor, user=user, name=subscriber[:100], scope=TOKEN_SCOPE)[1]
