"""An OAuth 2 client: discovery (RFC 8414), client credentials (RFC 6749) and revocation (RFC 7009)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_plus, urlsplit

from vault.integrations.calls import CallFailed, Health, ServiceCaller, ServiceResponse

# Of a client that the server knows, asking for what it may not have.
RIGHTS_ERRORS = ("invalid_scope", "invalid_target", "unauthorized_client")


@dataclass(frozen=True)
class AccessToken:
    value: str = field(repr=False)
    expires_in: float | None


class OAuthClient:
    """The OAuth 2 client of one integration.

    `values` are those of a `datashield_auth` integration. Every method may raise CallFailed.
    """

    def __init__(self, values: Mapping[str, str], caller: ServiceCaller | None = None) -> None:
        self._values = values
        self._caller = caller or ServiceCaller()
        self._server = self._discover(values["base_url"].rstrip("/"))

    @property
    def can_revoke(self) -> bool:
        return isinstance(self._server.get("revocation_endpoint"), str)

    def mint(self, *, scope: str = "", resource: str = "") -> AccessToken:
        form = {"grant_type": "client_credentials", "scope": scope, "resource": resource}
        granted = self._post("token_endpoint", {name: value for name, value in form.items() if value}).json()
        if not isinstance(granted, dict) or not isinstance(granted.get("access_token"), str):
            raise CallFailed(Health.ERROR, "The OAuth server's answer has no access_token.")
        lifetime = str(granted.get("expires_in", ""))
        return AccessToken(granted["access_token"], float(lifetime) if lifetime.isdecimal() else None)

    def revoke(self, token: str) -> None:
        self._post("revocation_endpoint", {"token": token, "token_type_hint": "access_token"})

    def _discover(self, issuer: str) -> dict[str, Any]:
        parts = urlsplit(issuer)
        answer = self._caller.get(f"{issuer}/.well-known/openid-configuration")
        if answer.status in (401, 403, 404):
            answer = self._caller.get(
                f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}"
            )
        if answer.status in (401, 403, 404) or not isinstance(server := answer.checked().json(), dict):
            raise CallFailed(
                Health.ERROR, f"{issuer} publishes no OAuth metadata. Give the issuer's address."
            )
        return server

    def _post(self, endpoint: str, form: dict[str, str]) -> ServiceResponse:
        url = self._server.get(endpoint)
        if not isinstance(url, str):
            raise CallFailed(Health.ERROR, f"The OAuth server has no {endpoint}.")
        if self._values["base_url"].startswith("https:") and not url.startswith("https:"):
            raise CallFailed(Health.ERROR, f"The OAuth server's {endpoint} is not HTTPS.")
        name, secret = self._values["client_id"], self._values["client_secret"]
        methods = self._server.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if "client_secret_basic" in methods:
            answer = self._caller.request("POST", url, data=form, auth=(quote_plus(name), quote_plus(secret)))
        else:
            answer = self._caller.request(
                "POST", url, data={**form, "client_id": name, "client_secret": secret}
            )
        if answer.status == 400 and isinstance(refusal := answer.json(), dict):
            if refusal.get("error") == "invalid_client":
                raise CallFailed(Health.AUTH_ERROR, "The OAuth server refused the client's id or secret.")
            if refusal.get("error") in RIGHTS_ERRORS:
                raise CallFailed(
                    Health.AUTH_OK, f"The OAuth server knows the client, but said {refusal['error']}."
                )
        return answer.checked()
