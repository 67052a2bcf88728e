"""One-time links for new users, so that no admin has to choose or pass on a password."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from common.errors import Forbidden
from core import audit, passwords, roles
from operations.models import Invite
from operations.options import INVITE_DAYS

SPENT = "This invite has been used, has expired or was withdrawn. Ask an admin for a new link."


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def create(*, actor: audit.Actor, invite: Invite) -> str:
    """Saves an invite, and returns its token, which cannot be read again."""
    passwords.require_on()
    token = secrets.token_urlsafe(32)
    invite.digest, invite.created_by = _digest(token), str(actor)
    invite.expires_at = timezone.now() + timedelta(days=INVITE_DAYS.get())
    invite.full_clean()
    invite.save()
    audit.record(actor, "invite.create", invite, role=invite.role)
    return token


def link(request: HttpRequest, token: str) -> str:
    path = f"{reverse('invite')}?token={token}"
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL.removesuffix(settings.BASE_PATH) + path)
    return request.build_absolute_uri(path)


@transaction.atomic
def withdraw(*, actor: audit.Actor, invite: Invite) -> None:
    audit.record(actor, "invite.withdraw", invite)
    invite.delete()


def usable() -> QuerySet[Invite]:
    """The invites that can still be used.

    An admin who has lost the role cannot come back through a link made earlier.
    """
    admins = User.objects.filter(is_active=True, is_superuser=True).values("username")
    return Invite.objects.filter(used_by="", expires_at__gt=timezone.now(), created_by__in=admins)


def find(token: str) -> Invite:
    passwords.require_on()
    if invite := usable().filter(digest=_digest(token)).first():
        return invite
    raise Forbidden(SPENT)


@transaction.atomic
def accept(*, token: str, user: User) -> User:
    invite = find(token)
    if not Invite.objects.filter(pk=invite.pk, used_by="").update(used_by=user.username):
        raise Forbidden(SPENT)
    user.save()
    audit.record(user, "invite.accept", invite, invited_by=invite.created_by)
    roles.set_role(actor=invite.created_by, user=user, role=invite.role)
    return user
