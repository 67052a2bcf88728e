"""Carries out a request of `commander vault`, wherever it came from."""

import functools
import os
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DatabaseError, transaction

from common.errors import NotFound, Refusal
from core import audit, instances, key_rotation, keys
from core.models import Host
from vault import entries, grants
from vault.api.serializers import EntryFieldsSerializer, VaultEntrySerializer
from vault.command_line import FAILED, MISUSED, Request
from vault.models import VaultEntry


def answer(
    request: Request, *, actor: audit.Actor, may_rotate: bool = False, host_id: int | None = None
) -> dict[str, Any]:
    """To a host, the vault holds only what it is granted."""
    try:
        if request["instance"] != instances.current():
            raise Refusal(
                f"this is the {instances.current()} instance. Pass --instance {instances.current()}"
            )
        if request["verb"] == "rotate-key":
            if not may_rotate:
                raise Refusal("a session cannot rotate the key. Run this in a terminal outside Commander")
            return _rotate(request, actor)
        keys.current()
        return _perform(request, actor, host_id)
    except ValidationError as error:
        return {"refused": _sentences(error), "exit_code": MISUSED}
    except (NotFound, grants.NotGranted, DatabaseError) as error:
        return {"refused": str(error), "exit_code": FAILED}
    except Refusal as refusal:
        return {"refused": str(refusal), "exit_code": MISUSED}


def _sentences(error: ValidationError) -> str:
    if hasattr(error, "error_dict"):
        return " ".join(f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items())
    return " ".join(error.messages)


def _named(name: str, host_id: int | None) -> VaultEntry:
    """A host is told the same of an entry that it lacks, whether or not there is one."""
    if host_id is None:
        return entries.named(name)
    if entry := grants.among(VaultEntry.objects.filter(name_key=entries.key_of(name)), host_id).first():
        return entry
    raise grants.NotGranted(grants.wording(f"the vault entry '{entries.printable(name)}'", host_id))


def _perform(request: Request, actor: audit.Actor, host_id: int | None) -> dict[str, Any]:
    verb = request["verb"]
    if verb == "list":
        return {
            "entries": list(VaultEntrySerializer(grants.among(entries.matching(""), host_id), many=True).data)
        }
    if verb == "set":
        return _set(request, actor, host_id)
    if verb == "exec":
        found = [_named(name, host_id) for name in request["names"]]  # all or nothing
        purpose = f"exec {entries.printable(request['program'])[:200]}"
        return {"secrets": [entries.reveal(actor=actor, entry=entry, purpose=purpose) for entry in found]}
    entry = _named(request["name"], host_id)
    if verb == "delete":
        entries.delete(actor=actor, entry=entry)
        return {"name": entry.name}
    if verb == "restore":
        return {"name": entries.restore(actor=actor, entry_id=entry.pk).name}
    if request["reveal"]:
        return {"secret": entries.reveal(actor=actor, entry=entry)}
    return dict(VaultEntrySerializer(entry).data)


def _set(request: Request, actor: audit.Actor, host_id: int | None) -> dict[str, Any]:
    form = EntryFieldsSerializer(data={"name": request["name"], **request["fields"]})
    if not form.is_valid():
        raise ValidationError({name: [str(problem)] for name, (problem, *_) in form.errors.items()})
    secret = entries.generated(request["length"]) if request["generate"] else request["secret"]
    store = entries.upsert if host_id is None else functools.partial(_upsert_from_host, host_id)
    entry, created = store(actor=actor, secret=secret, by=request["by"], **form.validated_data)
    shown = secret if request["generate"] and not request["quiet"] else None
    return {"name": entry.name, "created": created, "generated": shown}


@transaction.atomic
def _upsert_from_host(
    host_id: int, *, actor: audit.Actor, name: str, secret: str | None, by: str, **fields: Any
) -> tuple[VaultEntry, bool]:
    """A host may change what it is granted, and is granted what it creates."""
    if entries.find(name):
        return entries.save(actor=actor, entry_id=_named(name, host_id).pk, secret=secret, **fields), False
    entry = entries.save(actor=actor, entry_id=None, secret=secret, name=name, created_by=by, **fields)
    host = Host.objects.select_for_update(no_key=True).get(pk=host_id)
    grants.replace(actor=actor, grantee=host, vault_entries=[*host.vault_entries.all(), entry])
    return entry, True


def _rotate(request: Request, actor: audit.Actor) -> dict[str, Any]:
    variable = request["new_key_env"]
    remedy = "Make one with `openssl rand -hex 32`."
    new_key = keys.parse(os.environ.get(variable, ""), variable, remedy=remedy) if variable else None
    count = key_rotation.rotate(actor=actor, new_key=new_key)
    next_step = f"Set {keys.VARIABLE} to the new key." if new_key else "Back the new key file up."
    return {"message": f"Encrypted {count} secrets with a new key. {next_step}"}
