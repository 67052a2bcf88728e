"""Bearer tokens for scripts."""

from django.contrib.auth.models import User
from django.db import transaction
from knox.models import AuthToken

from core import audit, changes
from core.models import ApiToken


@transaction.atomic
def issue(*, actor: audit.Actor, user: User, name: str, scope: str = "") -> tuple[ApiToken, str]:
    """Makes a token. Returns its row, and the token itself, which cannot be read again.

    With a `scope`, it opens only the views that have that `token_scope`, whatever its user's role.
    """
    secret, text = AuthToken.objects.create(user=user)
    token = ApiToken.objects.create(secret=secret, user=user, name=name, scope=scope)
    audit.record(actor, "token.create", token)
    return token, text


@transaction.atomic
def revoke(*, actor: audit.Actor, token: ApiToken) -> None:
    audit.record(actor, "token.revoke", token)
    token.secret.delete()
    changes.announce(changes.ACCESS)
