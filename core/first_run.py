"""The one-time link that creates the first admin."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.crypto import constant_time_compare

from common import home
from common.errors import Forbidden
from core import passwords, roles

TOKEN_FILE = "setup.token"


def is_pending() -> bool:
    """Whether the first admin may choose a password. One made by `commander token` cannot log in."""
    admins = User.objects.filter(is_superuser=True, is_active=True)
    without_way_in = Q(password__startswith=UNUSABLE_PASSWORD_PREFIX, sign_ons=None)
    return settings.HAS_PASSWORDS and admins.count() == admins.filter(without_way_in).count()


def token() -> str:
    return home.stored_secret(settings.HOME / TOKEN_FILE)


def check_token(offered: str) -> None:
    passwords.require_on()
    if not is_pending():
        raise Forbidden("The admin has already been created. Log in instead.")
    if not offered or not constant_time_compare(offered, token()):
        raise Forbidden("Open the whole link that `commander serve` printed when it started.")


def create_admin(*, token: str, user: User) -> User:
    with home.locked(settings.HOME / "prepare.lock"):
        with transaction.atomic():
            check_token(token)
            user.save()
            roles.set_role(actor=user, user=user, role="admin")
        (settings.HOME / TOKEN_FILE).unlink()
    return user
