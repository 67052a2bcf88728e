"""The token with which `commander run` and its kin log in on the server's own machine."""

import contextlib
from collections.abc import Iterator

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.exceptions import AuthenticationFailed

from automation.client import LOCAL_TOKEN_FILE
from common import home
from core import audit, roles, tokens
from core.authentication import BearerAuthentication

USERNAME = "command-line"


def is_local(user: User) -> bool:
    return user.username == USERNAME


def actor_for(user: User) -> audit.Actor:
    """The machine's own token is nobody's, so its sessions and their cards reach everyone."""
    return audit.COMMAND_LINE if is_local(user) else user


def provide() -> None:
    """Whoever can read the file can read the database too, so it grants nothing new."""
    path = settings.HOME / LOCAL_TOKEN_FILE
    with contextlib.suppress(FileNotFoundError, AuthenticationFailed):
        BearerAuthentication().authenticate_credentials(path.read_bytes().strip())
        return
    path.unlink(missing_ok=True)
    with transaction.atomic():
        user, is_new = User.objects.get_or_create(
            username=USERNAME, defaults={"password": make_password(None)}
        )
        if is_new:
            roles.set_role(actor=audit.SYSTEM, user=user, role="operator")
        if not user.is_active:  # an admin has switched this off
            return
        _, text = tokens.issue(actor=audit.SYSTEM, user=user, name="this machine")
    home.create_once(path, f"{text}\n")


@contextlib.contextmanager
def running() -> Iterator[None]:
    provide()
    yield
