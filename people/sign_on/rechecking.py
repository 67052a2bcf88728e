"""Asks the provider about everyone now and then, so that a lost group needs no sign-in to be noticed."""

import contextlib
import logging
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import Refusal
from core import sealing
from core.background import Loop
from core.models import SignOn
from people.sign_on import services
from people.sign_on.claims import GrantEnded, ProviderFailed
from people.sign_on.config import Provider

if TYPE_CHECKING:
    from people.sign_on.protocol import OpenIdClient

logger = logging.getLogger(__name__)


def running() -> contextlib.AbstractContextManager[object]:
    provider: Provider | None = settings.OIDC
    if not (provider and provider.groups):
        return contextlib.nullcontext()
    return Loop("check of groups", lambda: recheck(provider)).running()


def connect(provider: Provider) -> "OpenIdClient":
    from people.sign_on.protocol import OpenIdClient

    return OpenIdClient(provider)


def recheck(provider: Provider) -> float:
    """Brings every role up to date, and returns how long to wait."""
    everyone = SignOn.objects.filter(issuer=provider.issuer)
    try:
        if askable := list(everyone.filter(user__is_active=True).exclude(refresh_token_enc="")):
            client = connect(provider)
            for sign_on in askable:
                _ask_about(client, provider, sign_on)
    except ProviderFailed as failure:
        logger.warning("Nobody's groups were checked. %s", failure)
    # After the asking, so that a server which was down for long takes no role away.
    for sign_on in everyone.filter(confirmed_at__lt=timezone.now() - provider.max_age):
        with transaction.atomic():
            if _unchanged(sign_on).exists():
                services.give_role(sign_on, None)
    return provider.recheck.total_seconds()


def _ask_about(client: "OpenIdClient", provider: Provider, sign_on: SignOn) -> None:
    try:
        tokens = client.renew(sealing.unseal(sign_on, "refresh_token_enc"))
        with transaction.atomic():  # at once, since the old one may be spent
            if _unchanged(sign_on).exists():
                services.keep_token(sign_on, tokens.get("refresh_token"))
        claims = client.claims_of(tokens)
        if claims.subject != sign_on.subject:
            raise ProviderFailed("The provider answered about somebody else.")
    except GrantEnded:
        with transaction.atomic():
            if _unchanged(sign_on).update(refresh_token_enc=""):
                services.give_role(sign_on, None)
    except Refusal as refusal:
        logger.warning("The groups of %r were not checked. %s", str(sign_on.user), refusal)
    else:
        with transaction.atomic():
            if _unchanged(sign_on).exists():
                services.confirm(provider, sign_on, claims)


def _unchanged(sign_on: SignOn) -> QuerySet[SignOn]:
    """The row, unless the person has signed in since it was read, which is newer than what we have heard."""
    return SignOn.objects.filter(pk=sign_on.pk, confirmed_at=sign_on.confirmed_at).select_for_update()
