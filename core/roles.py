"""The three roles: groups that grant entitlements."""

import contextlib
from collections.abc import Callable, Iterator

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, Group, Permission, User
from django.db import transaction

from common.errors import Forbidden
from core import audit, changes

WATCH = "core.session-watch"
OPERATE = "core.session-manager"
REJOIN = "core.session-rejoin"
ANALYSE = "core.token-analytics"
ADMINISTER = "core.administer"

ROLES = ("viewer", "operator", "admin")
CHOICES = [(role, role.capitalize()) for role in ROLES]
HELP = "A viewer watches. An operator has a shell as the server's OS user. An admin also curates."
GRANTS = {"viewer": (WATCH,), "operator": (WATCH, OPERATE, REJOIN, ANALYSE)}  # an admin has everything

# Told, in the same transaction, of a user who may no longer operate. Set in commander_site.wiring.
loss_listeners: list[Callable[[audit.Actor, User], None]] = []


def seed() -> None:
    for role in ROLES:
        group, _ = Group.objects.get_or_create(name=role)
        missing = Permission.objects.exclude(group=group)
        if role in GRANTS:
            codenames = [entitlement.removeprefix("core.") for entitlement in GRANTS[role]]
            missing = missing.filter(content_type__app_label="core", codename__in=codenames)
        group.permissions.add(*missing)


def role_of(user: AbstractBaseUser | AnonymousUser) -> str | None:
    if isinstance(user, User):
        for role, entitlement in (("admin", ADMINISTER), ("operator", OPERATE), ("viewer", WATCH)):
            if user.has_perm(entitlement):
                return role
    return None


def entitlements_of(user: User) -> set[str]:
    return {one for one in (WATCH, OPERATE, REJOIN, ANALYSE, ADMINISTER) if user.has_perm(one)}


def least_with(entitlement: str) -> str:
    """The lowest role that has this entitlement."""
    return next((role for role, granted in GRANTS.items() if entitlement in granted), "admin")


def granted_role(user: User) -> str | None:
    """The role that the user has, or will have again once enabled."""
    names = {group.name for group in user.groups.all()} | ({"admin"} if user.is_superuser else set())
    return next((role for role in reversed(ROLES) if role in names), None)


def follows_groups(user: AbstractBaseUser | AnonymousUser) -> bool:
    """Whether the provider of single sign-on sets this user's role."""
    provider = settings.OIDC
    if not (provider and provider.groups and isinstance(user, User)):
        return False
    return user.sign_ons.filter(issuer=provider.issuer).exists()


def require(actor: audit.Actor, entitlement: str, action: str) -> None:
    """Refuses a user who lacks an entitlement that only some uses of a route need."""
    if isinstance(actor, User) and not actor.has_perm(entitlement):
        name = entitlement.removeprefix("core.")
        raise Forbidden(f"You need the entitlement {name} to {action}. An admin can grant it.")


@contextlib.contextmanager
def changing(*, actor: audit.Actor, user: User) -> Iterator[None]:
    """Goes around a change of a user's role or state, and notices if it disables or demotes them."""
    before = User.objects.filter(pk=user.pk, is_active=True).first()
    operated = bool(before and before.has_perm(OPERATE))
    yield
    after = User.objects.get(pk=user.pk)
    if (before and not after.is_active) or (operated and not after.has_perm(OPERATE)):
        announce_loss(actor=actor, user=user)


def announce_loss(*, actor: audit.Actor, user: User) -> None:
    for listener in loss_listeners:
        listener(actor, user)


@transaction.atomic
def set_role(*, actor: audit.Actor, user: User, role: str | None, is_lapse: bool = False) -> None:
    """A role that only lapses, until its user logs in again, is no loss to announce."""
    with contextlib.nullcontext() if is_lapse else changing(actor=actor, user=user):
        user.is_staff = user.is_superuser = role == "admin"
        user.save(update_fields=["is_staff", "is_superuser"])
        user.groups.set([Group.objects.get(name=role)] if role else [])
    audit.record(actor, "user.set_role", user, role=role)
    changes.announce(changes.ACCESS)
