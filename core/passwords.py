"""What follows a change of password, wherever it was made."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from common.errors import Forbidden
from core import audit, changes, tokens

OFF = "Passwords are switched off. Use single sign-on, or `commander admit USER` on the server."


def require_on() -> None:
    if not settings.HAS_PASSWORDS:
        raise Forbidden(OFF)


@transaction.atomic
def record_change(*, actor: audit.Actor, user: User, end_tokens: bool = False) -> None:
    """Audits a new password. Django ends the user's other logins, but their API tokens outlive it."""
    held = list(user.api_tokens.select_related("secret"))
    ended = held if end_tokens else []
    action = "user.password_change" if actor == user else "user.password_reset"
    audit.record(actor, action, user, tokens_ended=len(ended), tokens_kept=len(held) - len(ended))
    for token in ended:
        tokens.revoke(actor=actor, token=token)
    changes.announce(changes.ACCESS)
