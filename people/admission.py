"""The command line's way in for an admin, which needs neither a password nor the provider."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from common.errors import Conflict, Forbidden, Refusal
from core import audit, roles

ADMIN_FOR = timedelta(hours=8)  # for someone whose role follows their groups


class LinkSigner(PasswordResetTokenGenerator):
    """Its tokens last for PASSWORD_RESET_TIMEOUT, or until the user's next login."""

    key_salt = "people.admission"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Django's own drops the fraction, so a second link could be used twice within a second.
        return f"{user.pk} {user.password} {user.last_login} {timestamp}"


@transaction.atomic
def admit(*, actor: audit.Actor, username: str) -> str:
    """Makes an enabled admin, who is created if need be. Returns the token of a link that logs them in."""
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user = User.objects.filter(username=username).first()
    if user is None and (twin := User.objects.filter(username__iexact=username).first()):
        raise Conflict(f"{username} differs only in case from the user {twin}. Give that name.")
    user = user or User.objects.create_user(username)
    User.objects.filter(pk=user.pk).update(is_active=True)
    user.sign_ons.update(admitted_until=timezone.now() + ADMIN_FOR)
    audit.record(actor, "user.admit", user)
    roles.set_role(actor=actor, user=user, role="admin")
    return f"{user.pk}.{LinkSigner().make_token(user)}"


def holder_of(token: str) -> User:
    user_id, _, signature = token.partition(".")
    is_id = user_id.isdecimal() and len(user_id) < 10
    user = User.objects.filter(pk=int(user_id), is_active=True).first() if is_id else None
    if user is None or not LinkSigner().check_token(user, signature):
        raise Forbidden("This link has been used or has expired. Run `commander admit` again.")
    return user
