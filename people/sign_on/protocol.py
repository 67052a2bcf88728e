"""Talks to the provider, through django-allauth. Import it only where there is one: see `allauth_app`."""

import contextlib
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import requests
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.internal import jwtkit, statekit
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.utils import generate_code_challenge
from django.http import HttpRequest

from common.errors import Forbidden
from people.sign_on import claims
from people.sign_on.claims import Claims, GrantEnded, ProviderFailed
from people.sign_on.config import PREFIX, Provider, is_protected

BASIC_SCOPES = ("openid", "profile", "email")
SCOPES_IF_OFFERED = ("groups", "offline_access")
ENDPOINTS = ("authorization_endpoint", "token_endpoint")
STATE_NAME = "oidc"


@dataclass(frozen=True)
class Attempt:
    """A sign-in that this browser has begun."""

    next_url: str
    linking_user_id: int | None
    callback_url: str
    nonce: str
    verifier: str = field(repr=False)


def take_attempt(request: HttpRequest) -> Attempt:
    """The attempt that the provider's answer belongs to. Each is good once, and for ten minutes."""
    state = statekit.unstash_state(request, state_id=request.GET.get("state", ""), provider_id=STATE_NAME)
    if state is None:
        raise Forbidden("This sign-in was begun in another browser, or too long ago. Start it again.")
    return Attempt(**state)


class OpenIdClient:
    """The provider, at the addresses that it publishes. Each method may raise `ProviderFailed`."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        with self._asking("its description"):
            self.description = found = self._get(f"{provider.issuer}/.well-known/openid-configuration")
            if found["issuer"].rstrip("/") != provider.issuer:
                raise ProviderFailed(
                    f"The provider calls itself {found['issuer'][:300]!r}. Set {PREFIX}ISSUER to that."
                )
            addresses = [found[name] for name in ENDPOINTS] + [found.get("userinfo_endpoint")]
            if not all(map(is_protected, filter(None, addresses))):
                raise ProviderFailed("The provider names an address that is not https. Correct its own URL.")

    def begin(
        self, request: HttpRequest, callback_url: str, next_url: str, linking_user_id: int | None
    ) -> str:
        """Notes an attempt in the browser's session, and returns the provider's page for it."""
        challenge = generate_code_challenge()
        nonce = secrets.token_urlsafe(24)
        attempt = Attempt(next_url, linking_user_id, callback_url, nonce, challenge.pop("code_verifier"))
        client = self._client(callback_url)
        client.state = statekit.stash_state(request, provider_id=STATE_NAME, state=vars(attempt))
        offered = self.description.get("scopes_supported") or []
        scopes = self._provider.scopes or [
            *BASIC_SCOPES,
            *(one for one in SCOPES_IF_OFFERED if one in offered),
        ]
        page, _, own_query = self.description["authorization_endpoint"].partition("?")
        url: str = client.get_redirect_url(page, ["openid", *scopes], {**challenge, "nonce": nonce})
        return f"{url}&{own_query}" if own_query else url

    def redeem(self, code: str, attempt: Attempt) -> dict[str, Any]:
        with self._asking("a token"):
            tokens: dict[str, Any] = self._client(attempt.callback_url).get_access_token(
                code, attempt.verifier
            )
        return tokens

    def renew(self, refresh_token: str) -> dict[str, Any]:
        asked = {"grant_type": "refresh_token", "refresh_token": refresh_token}
        with self._asking("a new token"):
            tokens: dict[str, Any] = self._client("").get_access_token("", extra_data=asked)
        return tokens

    def require_known_client(self) -> None:
        """Offers a made-up code. A provider that does not know the client says so before it looks at that."""
        with self._asking("a token"):
            try:
                self._client(self._provider.issuer).get_access_token("none")
            except OAuth2Error as error:
                if re.search(r"invalid_client|invalid client|client credentials", str(error), re.IGNORECASE):
                    raise

    def claims_of(self, tokens: dict[str, Any], *, nonce: str | None = None) -> Claims:
        """Who the tokens are for. A sign-in, which has a `nonce`, needs an ID token; a renewal may not."""
        with self._asking("who signed in"):
            said = self._decoded(tokens["id_token"]) if nonce or tokens.get("id_token") else {}
            if nonce and said.get("nonce") != nonce:
                raise ProviderFailed("The provider's answer is for another sign-in. Start again.")
            if address := self.description.get("userinfo_endpoint"):
                more = self._get(address, Authorization=f"Bearer {tokens['access_token']}")
                if said and more["sub"] != said["sub"]:
                    raise ProviderFailed("The provider's two answers are about different people.")
                said |= more
        return claims.read(self._provider, said)

    def _decoded(self, id_token: str) -> dict[str, Any]:
        """Checks issuer, audience and expiry. TLS to the token endpoint stands in for the signature."""
        said: dict[str, Any] = jwtkit.verify_and_decode(
            credential=id_token,
            keys_url=None,
            issuer=self.description["issuer"],
            audience=self._provider.client_id,
            lookup_kid=None,
            verify_signature=False,
        )
        return said

    def _client(self, callback_url: str) -> Any:
        provider, address = self._provider, self.description["token_endpoint"]
        methods = self.description.get("token_endpoint_auth_methods_supported") or []
        is_basic = "client_secret_basic" in methods and "client_secret_post" not in methods
        credentials = (provider.client_id, provider.client_secret)
        return OAuth2Client(None, *credentials, "POST", address, callback_url, basic_auth=is_basic)

    def _get(self, url: str, **headers: str) -> dict[str, Any]:
        with get_adapter().get_requests_session() as session:
            response = session.get(url, headers=headers)
        response.raise_for_status()
        return dict(response.json())

    @contextlib.contextmanager
    def _asking(self, what: str) -> Iterator[None]:
        """Puts a failure in our own words, since the provider's may hold a token."""
        failed = f"{self._provider.issuer} was asked for {what}"
        try:
            yield
        except OAuth2Error as error:
            if "invalid_grant" in str(error):
                raise GrantEnded(f"{failed}, and said that the sign-in has ended. Start again.") from None
            advice = f"Check {PREFIX}CLIENT_ID, {PREFIX}CLIENT_SECRET and both machines' clocks."
            raise ProviderFailed(f"{failed}, and refused or gave a bad one. {advice}") from None
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", "?")
            raise ProviderFailed(f"{failed}, and answered HTTP {status}. Check {PREFIX}ISSUER.") from None
        except (LookupError, TypeError, ValueError, AttributeError):
            raise ProviderFailed(f"{failed}, and its answer is not OpenID. Check {PREFIX}ISSUER.") from None
        except requests.RequestException as error:
            cause = type(error).__name__
            raise ProviderFailed(f"{failed}, and did not answer ({cause}). Check that it is up.") from None
