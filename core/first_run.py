"""The one-time link that creates the first admin."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import constant_time_compare

from common import home
from common.errors import Forbidden
from core import roles

TOKEN_FILE = "setup.token"


def is_pending() -> bool:
    """Whether no admin can log in yet. One made by `commander token` has no password."""
    admins = User.objects.filter(is_superuser=True, is_active=True)
    return not admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def token() -> str:
    return home.stored_secret(settings.HOME / TOKEN_FILE)


def check_token(offered: str) -> None:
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
