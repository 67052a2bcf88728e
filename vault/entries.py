"""Writing, finding and revealing vault entries."""

import unicodedata
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from common.errors import Conflict, NotFound
from core import audit, changes, deletion, sealing
from core.fulltext.parts import has_part
from vault import command_line
from vault.models import ReplacedSecret, VaultEntry
from vault.options import PASSWORD_LENGTH

TOPIC = "vault"
MAX_TAGS, MAX_TAG_LENGTH = 16, 40
REPLACED_SECRETS_KEPT = 5


def generated(length: int | None = None) -> str:
    return command_line.generate(length or PASSWORD_LENGTH.get())


def typed_secret(text: str, *, generate: bool, length: int | None = None) -> str | None:
    """What a form's Secret box asks for. None keeps the stored secret, as white space alone does."""
    if text.strip():
        return text
    return generated(length) if generate else None


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", printable(name.strip())).lower()


def find(name: str) -> VaultEntry | None:
    return VaultEntry.objects.filter(name_key=key_of(name)).first()


def named(name: str) -> VaultEntry:
    if entry := find(name):
        return entry
    raise NotFound(f"no entry named '{printable(name)}'")


def matching(text: str) -> QuerySet[VaultEntry]:
    anywhere = Q(name_key__contains=key_of(text))
    for column in ("username", "url", "notes"):
        anywhere |= has_part(column, text)
    tagged = VaultEntry.objects.values_list("pk", "tags")  # SQLite stores what is not ASCII as JSON's escapes
    anywhere |= Q(pk__in=[pk for pk, tags in tagged if any(key_of(text) in key_of(tag) for tag in tags)])
    return VaultEntry.objects.filter(anywhere)


def _check(entry: VaultEntry, secret: str | None) -> None:
    problems = {}
    for column in ("name", "username", "url"):
        if any(unicodedata.category(character) == "Cc" for character in getattr(entry, column)):
            problems[column] = "Use one line, without control characters."
    if len(entry.tags) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in entry.tags):
        problems["tags"] = f"Use at most {MAX_TAGS} tags, of {MAX_TAG_LENGTH} characters each."
    if secret is None and entry.pk is None:
        problems["secret"] = "A new entry needs a secret. Give one, or have one generated."
    elif secret is not None and (not secret.strip() or "\0" in secret):
        problems["secret"] = "The secret is empty, is white space alone, or holds a NUL character."
    elif secret and len(secret.encode()) > command_line.MAX_SECRET_BYTES:
        problems["secret"] = f"A secret may have {command_line.MAX_SECRET_BYTES} bytes."
    if problems:
        raise ValidationError(problems)
    entry.full_clean(exclude=["name_key"])


@transaction.atomic
def save(*, actor: audit.Actor, entry_id: int | None, secret: str | None = None, **fields: Any) -> VaultEntry:
    """Writes the given fields alone. With no `entry_id`, it creates."""
    entry = VaultEntry.objects.select_for_update().filter(pk=entry_id).first() if entry_id else VaultEntry()
    if entry is None:
        raise NotFound("This entry has been deleted.")
    if entry.pk and key_of(fields.get("name", entry.name)) != entry.name_key:
        deletion.check(entry)  # others refer to it by name
    for name, value in fields.items():
        setattr(entry, name, value)
    entry.name_key = key_of(entry.name)
    entry.tags = list(dict.fromkeys(filter(None, map(str.strip, entry.tags))))
    _check(entry, secret)
    if twin := VaultEntry.objects.filter(name_key=entry.name_key).exclude(pk=entry.pk).first():
        raise Conflict(f"An entry named '{twin}' exists. Edit it, or choose another name.", code="NAME_TAKEN")
    entry.save()
    is_new_secret = secret is not None and _store_secret(actor, entry, secret)
    action = "vault.change" if entry_id else "vault.create"
    audit.record(actor, action, entry, fields=sorted(fields), new_secret=is_new_secret)
    changes.announce(TOPIC)
    return entry


def _store_secret(actor: audit.Actor, entry: VaultEntry, secret: str) -> bool:
    """Sets the entry's secret and keeps the one that it replaces. Returns whether it changed."""
    try:
        held = sealing.unseal(entry, "secret_enc") if entry.secret_enc else None
    except sealing.DamagedSecret:
        held = None
    if held == secret:
        return False
    if held is not None:
        replaced = entry.replaced_secrets.create(replaced_by=audit.name_of(actor))
        sealing.seal(replaced, "secret_enc", held)
        replaced.save(update_fields=["secret_enc"])
        for oldest in entry.replaced_secrets.all()[REPLACED_SECRETS_KEPT:]:
            oldest.delete()
    entry.rotated_at = timezone.now() if entry.secret_enc else None
    sealing.seal(entry, "secret_enc", secret)
    entry.save(update_fields=["secret_enc", "rotated_at", "updated_at"])
    return True


@transaction.atomic
def restore(*, actor: audit.Actor, entry_id: int, replaced_id: int | None = None) -> VaultEntry:
    """Brings back a replaced secret, by default the latest. The present one is kept in its turn."""
    entry = VaultEntry.objects.select_for_update().filter(pk=entry_id).first()
    if entry is None:
        raise NotFound("This entry has been deleted.")
    kept = ReplacedSecret.objects.filter(entry=entry)
    replaced = (kept if replaced_id is None else kept.filter(pk=replaced_id)).first()
    if replaced is None:
        raise NotFound(f"'{entry}' has no such earlier secret. It keeps the last {REPLACED_SECRETS_KEPT}.")
    secret = sealing.unseal(replaced, "secret_enc")
    replaced.delete()
    _store_secret(actor, entry, secret)
    audit.record(actor, "vault.restore", entry, replaced_at=replaced.replaced_at.isoformat())
    changes.announce(TOPIC)
    return entry


def upsert(
    *, actor: audit.Actor, name: str, secret: str | None, by: str, **fields: Any
) -> tuple[VaultEntry, bool]:
    """Creates or changes the entry of that name. Returns it, and whether it is new."""
    if find(name) is None:
        try:
            return save(actor=actor, entry_id=None, secret=secret, name=name, created_by=by, **fields), True
        except (Conflict, IntegrityError):
            pass  # another writer was first
    return save(actor=actor, entry_id=named(name).pk, secret=secret, **fields), False


@transaction.atomic
def reveal(*, actor: audit.Actor, entry: VaultEntry, purpose: str = "read") -> str:
    secret = sealing.unseal(entry, "secret_enc")
    stamp = {"last_revealed_at": timezone.now(), "reveal_count": F("reveal_count") + 1}
    VaultEntry.objects.filter(pk=entry.pk).update(**stamp)
    audit.record(actor, "vault.reveal", entry, purpose=purpose)
    changes.announce(TOPIC)
    return secret


@transaction.atomic
def delete(*, actor: audit.Actor, entry: VaultEntry) -> None:
    deletion.check(entry)
    audit.record(actor, "vault.delete", entry)
    entry.delete()
    changes.announce(TOPIC)
