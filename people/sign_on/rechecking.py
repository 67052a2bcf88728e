"""Asks the provider about everyone now and then, so that a lost group needs no sign-in to be noticed."""

import contextlib
import logging
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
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

    def check() -> float:
        expire_stranded(provider)
        return recheck(provider) if provider and provider.groups else Provider.recheck.total_seconds()

    if not (provider or SignOn.objects.exists()):
        return contextlib.nullcontext()
    return Loop("check of groups", check).running()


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
    _expire(everyone, provider.max_age)
    return provider.recheck.total_seconds()


def expire_stranded(provider: Provider | None) -> None:
    """Ends the roles of those whose only way in was a provider that has gone. Their tokens would live on."""
    stranded = SignOn.objects.all()
    if provider:
        stranded = stranded.exclude(user__sign_ons__issuer=provider.issuer)
    if settings.HAS_PASSWORDS:
        stranded = stranded.filter(user__password__startswith=UNUSABLE_PASSWORD_PREFIX)
    _expire(stranded, provider.max_age if provider else Provider.max_age)


def _expire(sign_ons: QuerySet[SignOn], max_age: timedelta) -> None:
    """A person keeps their role while any one of their sign-ons is recent."""
    since = timezone.now() - max_age
    for sign_on in sign_ons.exclude(user__in=sign_ons.filter(confirmed_at__gte=since).values("user")):
        with transaction.atomic():
            if _unchanged(sign_on).exists():
                services.give_role(sign_on, None, is_lapse=True)


def _ask_about(client: "OpenIdClient", provider: Provider, sign_on: SignOn) -> None:
    try:
        tokens = client.renew(sealing.unseal(sign_on, "refresh_token_enc"))
        with transaction.atomic():  # at once, since the old one may be spent
            if _unchanged(sign_on).exists():
                services.keep_token(sign_on, tokens.get("refresh_token"))
        claims = client.claims_of(tokens)
        if claims.subject != sign_on.subject:
            raise ProviderFailed("The provider answered about somebody else.")
    except GrantEnded:  # a provider says the same when its own session has merely grown old
        with transaction.atomic():
            if _unchanged(sign_on).update(refresh_token_enc=""):
                services.give_role(sign_on, None, is_lapse=True)
    except Refusal as refusal:
        logger.warning("The groups of %r were not checked. %s", str(sign_on.user), refusal)
    else:
        with transaction.atomic():
            if _unchanged(sign_on).exists():
                services.confirm(provider, sign_on, claims)


def _unchanged(sign_on: SignOn) -> QuerySet[SignOn]:
    """The row, unless the person has signed in since it was read, which is newer than what we have heard."""
    return SignOn.objects.filter(pk=sign_on.pk, confirmed_at=sign_on.confirmed_at).select_for_update()
