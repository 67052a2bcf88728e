"""The browser's way to the provider and back."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from common.errors import Forbidden, NotFound
from people.backends import WITHOUT_PASSWORD
from people.sign_on import services
from people.sign_on.config import Provider
from people.sign_on.rechecking import connect

CALLBACK_PATH = "/login/sso/callback"


def _provider() -> Provider:
    provider: Provider | None = settings.OIDC
    if provider is None:
        raise NotFound("This Commander has no single sign-on.")
    return provider


def begin(request: HttpRequest, next_url: str, *, linking: User | None = None) -> str:
    """The provider's page at which this browser signs in."""
    own = settings.PUBLIC_URL or request.build_absolute_uri(reverse("console")).rstrip("/")
    if not url_has_allowed_host_and_scheme(next_url, allowed_hosts=None):
        next_url = reverse("console")
    return connect(_provider()).begin(request, own + CALLBACK_PATH, next_url, linking.pk if linking else None)


def finish(request: HttpRequest) -> str:
    """Logs the person in, or links them. Returns the page that they wanted."""
    provider = _provider()
    from people.sign_on.protocol import take_attempt

    attempt = take_attempt(request)
    if request.GET.get("iss", provider.issuer).rstrip("/") != provider.issuer:
        raise Forbidden("This answer is from another provider. Start again.")
    if not request.GET.get("code"):
        raise Forbidden(f"The provider did not sign you in ({request.GET.get('error', 'no code')[:60]}).")
    client = connect(provider)
    tokens = client.redeem(request.GET["code"], attempt)
    claims, refresh_token = client.claims_of(tokens, nonce=attempt.nonce), tokens.get("refresh_token", "")
    if attempt.linking_user_id is None:
        login(request, services.sign_in(provider, claims, refresh_token), backend=WITHOUT_PASSWORD)
    elif isinstance(request.user, User) and request.user.pk == attempt.linking_user_id:
        services.link(provider, claims, refresh_token, user=request.user)
    else:
        raise Forbidden("The user who began this link is no longer logged in. Log in, and link again.")
    return attempt.next_url
