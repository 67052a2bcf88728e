"""The log of who did what."""

import logging
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models, transaction

from core.models import AuditEvent

logger = logging.getLogger("audit")

# A user, or words for whatever else acted.
Actor = AbstractBaseUser | AnonymousUser | str

COMMAND_LINE = "(command line)"
SYSTEM = "(commander)"


def name_of(actor: Actor) -> str:
    """The actor's name for the log, cut to the length of a username."""
    return str(actor)[:150]


def record(actor: Actor, action: str, target: models.Model | str = "", **details: Any) -> None:
    """Adds an entry to the audit log. `details` are shown to admins, so they hold no secret."""
    if isinstance(target, models.Model):
        target = f"{target._meta.model_name} {target.pk}: {target}"
    event = AuditEvent.objects.create(
        actor=name_of(actor), action=action, target=target[:300], details=details
    )
    # Quoted, so that no name or title can pass for another line.
    transaction.on_commit(lambda: logger.info("%r %s %r", event.actor, action, event.target))


def record_login(user: AbstractBaseUser, **signal: Any) -> None:
    record(user, "user.login")


def record_logout(user: AbstractBaseUser | None, **signal: Any) -> None:
    if user is not None:
        record(user, "user.logout")


def record_failed_login(credentials: dict[str, Any], **signal: Any) -> None:
    record(str(credentials.get("username", "")), "user.login_failed")
