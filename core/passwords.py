"""What follows a change of password, wherever it was made."""

from django.contrib.auth.models import User
from django.db import transaction

from core import audit, changes, tokens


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
