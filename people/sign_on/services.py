"""Signs people in, links them to their provider, and keeps their role in step with their groups."""

import contextlib
import itertools
import re

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from automation import local_access
from common.errors import Conflict, Forbidden
from core import audit, roles, sealing
from core.models import SignOn
from people import profiles
from people.sign_on.claims import Claims, role_for
from people.sign_on.config import Provider
from personas.governance.publishing import READER

ACTOR = "(single sign-on)"
RESERVED = (local_access.USERNAME, READER)  # Commander finds these users by name
NOT_ADMITTED = "You are in no group that may use this Commander. Ask an admin to add you to one."


def sign_in(provider: Provider, claims: Claims, refresh_token: str = "") -> User:
    """The user of this issuer and subject, who is made if a rule admits them. No name or email is matched."""
    known = SignOn.objects.filter(issuer=provider.issuer, subject=claims.subject)
    if role_for(provider, claims) and not known.exists():
        with contextlib.suppress(IntegrityError):  # another tab was first
            _admit(provider, claims)
    if sign_on := known.first():
        confirm(provider, sign_on, claims, refresh_token)
        user = User.objects.get(pk=sign_on.user_id)
        if roles.role_of(user):
            return user
    audit.record(
        ACTOR,
        "user.login_refused",
        claims.username if claims.username.isprintable() else "",
        subject=claims.subject,
    )
    if sign_on and not user.is_active:
        raise Forbidden("Your user has been disabled here. Ask an admin to enable it.")
    if provider.groups:
        raise Forbidden(NOT_ADMITTED)
    raise Forbidden("Commander does not know you by this sign-in. Log in, and link it on your Profile page.")


@transaction.atomic
def _admit(provider: Provider, claims: Claims) -> None:
    user = User.objects.create_user(_free_name(claims.username))
    SignOn.objects.create(
        user=user, issuer=provider.issuer, subject=claims.subject, confirmed_at=timezone.now()
    )
    audit.record(ACTOR, "user.create", user, issuer=provider.issuer, subject=claims.subject)
    if claims.email:
        with contextlib.suppress(ValidationError):
            profiles.change(
                actor=ACTOR, user=user, git_name=claims.name or user.username, git_email=claims.email
            )


def _free_name(wanted: str) -> str:
    plain = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted)).strip("-.")[:140] or "user"
    names = itertools.chain([plain], (f"{plain}-{number}" for number in itertools.count(2)))
    return next(
        name
        for name in names
        if name.lower() not in RESERVED and not User.objects.filter(username__iexact=name).exists()
    )


@transaction.atomic
def link(provider: Provider, claims: Claims, refresh_token: str = "", *, user: User) -> None:
    """Lets a user sign in through the provider too. From then on the rules set their role."""
    held = roles.role_of(user)
    if held is None:
        raise Forbidden("You have no role here. Ask an admin to give you one.")
    given = role_for(provider, claims)
    if provider.groups and (given is None or roles.ROLES.index(given) < roles.ROLES.index(held)):
        raise Conflict(
            f"Your groups there do not give the role {held}, so linking would take it away. "
            "Join such a group, or have an admin lower your role, and link again."
        )
    at_provider = SignOn.objects.filter(issuer=provider.issuer)
    if at_provider.filter(subject=claims.subject).exclude(user=user).exists():
        raise Conflict("That sign-in belongs to another user here. An admin can remove it under Sign-ons.")
    sign_on, is_new = at_provider.get_or_create(
        issuer=provider.issuer,
        user=user,
        defaults={"subject": claims.subject, "confirmed_at": timezone.now()},
    )
    if sign_on.subject != claims.subject:
        raise Conflict("You are linked to another sign-in already. An admin can remove it under Sign-ons.")
    if is_new:
        audit.record(user, "user.link", user, issuer=provider.issuer, subject=claims.subject)
    confirm(provider, sign_on, claims, refresh_token)


@transaction.atomic
def unlink(*, actor: audit.Actor, sign_on: SignOn) -> None:
    """The user keeps the role that they have, and an admin sets it from now on."""
    audit.record(actor, "user.unlink", sign_on.user, issuer=sign_on.issuer, subject=sign_on.subject)
    sign_on.delete()


@transaction.atomic
def confirm(provider: Provider, sign_on: SignOn, claims: Claims, refresh_token: str = "") -> None:
    """Takes in what the provider has just said."""
    SignOn.objects.filter(pk=sign_on.pk).update(confirmed_at=timezone.now())
    if provider.groups:
        keep_token(sign_on, refresh_token)
        give_role(sign_on, role_for(provider, claims))


def keep_token(sign_on: SignOn, refresh_token: object) -> None:
    if refresh_token and isinstance(refresh_token, str):
        sealing.seal(sign_on, "refresh_token_enc", refresh_token)
        SignOn.objects.filter(pk=sign_on.pk).update(refresh_token_enc=sign_on.refresh_token_enc)


@transaction.atomic
def give_role(sign_on: SignOn, role: str | None, *, is_lapse: bool = False) -> None:
    """Sets or takes away the user's role, unless the command line has just let them in."""
    following = SignOn.objects.filter(pk=sign_on.pk).exclude(admitted_until__gt=timezone.now())
    user = User.objects.filter(pk__in=following.values("user")).select_for_update().first()
    if user and roles.granted_role(user) != role:
        roles.set_role(actor=ACTOR, user=user, role=role, is_lapse=is_lapse)
