"""What `commander doctor` says of signing in."""

from collections.abc import Iterator

from django.conf import settings

from core.findings import CheckResult
from core.models import SignOn
from people.sign_on.claims import ProviderFailed
from people.sign_on.config import PREFIX, Provider
from people.sign_on.flow import CALLBACK_PATH
from people.sign_on.rechecking import connect

CHECK = "Single sign-on"


def run() -> Iterator[CheckResult]:
    provider: Provider | None = settings.OIDC
    if provider is None:
        if not settings.HAS_PASSWORDS:
            detail = "Passwords are off and there is no provider, so only `commander admit` lets anyone in"
            yield CheckResult(CHECK, "warning", detail, f"Set {PREFIX}ISSUER, or unset COMMANDER_PASSWORDS.")
        return
    try:
        client = connect(provider)
        client.require_known_client()
    except ProviderFailed as failure:
        yield CheckResult.from_message(CHECK, str(failure))
        return
    callback = f"{settings.PUBLIC_URL or '<the address of this server>'}{CALLBACK_PATH}"
    yield CheckResult(CHECK, "ok", f"{provider.issuer} answers. It must allow the redirect to {callback}")
    if not provider.groups:
        remedy = f"To admit others, set {PREFIX}OPERATOR_GROUPS."
        yield CheckResult(CHECK, "warning", "There is no rule, so only linked users can sign in", remedy)
    elif count := SignOn.objects.filter(
        issuer=provider.issuer, refresh_token_enc="", user__groups__isnull=False
    ).count():
        detail = f"The provider gave no refresh token for {count} of its people, so their roles run out"
        yield CheckResult(CHECK, "warning", detail, "Allow this client refresh tokens, or offline_access.")
    if count := SignOn.objects.exclude(issuer=provider.issuer).count():
        detail = f"Another issuer signed in {count} of the users, whose roles run out unless they can log in"
        yield CheckResult(CHECK, "warning", detail, "Have them link again, and remove their old sign-ons.")
