"""Carries out a request of `commander vault`, wherever it came from."""

import os
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DatabaseError

from common.errors import NotFound, Refusal
from core import audit, instances, key_rotation, keys
from vault import entries
from vault.api.serializers import EntryFieldsSerializer, VaultEntrySerializer
from vault.command_line import FAILED, MISUSED, Request


def answer(request: Request, *, actor: audit.Actor, may_rotate: bool = False) -> dict[str, Any]:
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
        return _perform(request, actor)
    except ValidationError as error:
        return {"refused": _sentences(error), "exit_code": MISUSED}
    except (NotFound, DatabaseError) as error:
        return {"refused": str(error), "exit_code": FAILED}
    except Refusal as refusal:
        return {"refused": str(refusal), "exit_code": MISUSED}


def _sentences(error: ValidationError) -> str:
    if hasattr(error, "error_dict"):
        return " ".join(f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items())
    return " ".join(error.messages)


def _perform(request: Request, actor: audit.Actor) -> dict[str, Any]:
    verb = request["verb"]
    if verb == "list":
        return {"entries": list(VaultEntrySerializer(entries.matching(""), many=True).data)}
    if verb == "set":
        return _set(request, actor)
    if verb == "exec":
        found = [entries.named(name) for name in request["names"]]  # all or nothing
        purpose = f"exec {entries.printable(request['program'])[:200]}"
        return {"secrets": [entries.reveal(actor=actor, entry=entry, purpose=purpose) for entry in found]}
    entry = entries.named(request["name"])
    if verb == "delete":
        entries.delete(actor=actor, entry=entry)
        return {"name": entry.name}
    if verb == "restore":
        return {"name": entries.restore(actor=actor, entry_id=entry.pk).name}
    if request["reveal"]:
        return {"secret": entries.reveal(actor=actor, entry=entry)}
    return dict(VaultEntrySerializer(entry).data)


def _set(request: Request, actor: audit.Actor) -> dict[str, Any]:
    form = EntryFieldsSerializer(data={"name": request["name"], **request["fields"]})
    if not form.is_valid():
        raise ValidationError({name: [str(problem)] for name, (problem, *_) in form.errors.items()})
    secret = entries.generated(request["length"]) if request["generate"] else request["secret"]
    entry, created = entries.upsert(actor=actor, secret=secret, by=request["by"], **form.validated_data)
    shown = secret if request["generate"] and not request["quiet"] else None
    return {"name": entry.name, "created": created, "generated": shown}


def _rotate(request: Request, actor: audit.Actor) -> dict[str, Any]:
    variable = request["new_key_env"]
    remedy = "Make one with `openssl rand -hex 32`."
    new_key = keys.parse(os.environ.get(variable, ""), variable, remedy=remedy) if variable else None
    count = key_rotation.rotate(actor=actor, new_key=new_key)
    next_step = f"Set {keys.VARIABLE} to the new key." if new_key else "Back the new key file up."
    return {"message": f"Encrypted {count} secrets with a new key. {next_step}"}
