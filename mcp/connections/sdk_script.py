"""Takes one step of MCP authorization with the SDK's client.

    python -I sdk_script.py

It reads its request from standard input, and writes its answer, encrypted, to the descriptor that the
request names. It is a process of its own, because only there does the name `mcp` mean the SDK, and so that
a refresh is finished even if Commander dies.
"""

import asyncio
import dataclasses
import ipaddress
import json
import logging
import os
import socket
import sys
from importlib import import_module
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES = 12

oauth = import_module("mcp.client.oauth")
httpx = import_module("httpx2")
steps = oauth.OAuthSteps()


async def networks_of(host: str) -> set[str]:
    """The kinds of network that a name leads to. None if it does not resolve here, as behind a proxy."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:
        return set()
    return {network_of(str(entry[4][0])) for entry in found}


def network_of(text: str) -> str:
    address = ipaddress.ip_address(text)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    return "public" if address.is_global else "private"


def guarded_client(setup: dict[str, Any]) -> Any:
    """A client that metadata cannot lead into another network than those of the addresses an admin gave.

    The SDK checks that of a numeric address, but resolves no name.
    """
    given = [httpx.URL(url).host for url in (setup["address"], setup["issuer"]) if url]

    async def check(request: Any) -> None:
        if request.url.host in given:
            return
        allowed = {"public"}.union(*[await networks_of(host) for host in given])
        if await networks_of(request.url.host) - allowed:
            raise oauth.OAuthError(f"Refusing the private address {request.url.host}", reason="unsafe_url")

    return httpx.AsyncClient(event_hooks={"request": [check]})


def context(setup: dict[str, Any], client_issuer: str = "", **settings: Any) -> Any:
    """`client_issuer` is the one authorization server that may see a given client's secret."""
    if setup["client_id"] and client_issuer:
        settings["client"] = oauth.RegisteredClient(
            issuer=client_issuer, client_id=setup["client_id"], client_secret=setup["client_secret"] or None
        )
    return oauth.StepContext(
        server_url=setup["address"],
        client_name="Claude Commander",
        http_client_factory=lambda: guarded_client(setup),
        settings=oauth.ServerSettings(
            resource=setup["resource"] or None, scopes=setup["scope"].split() or None, **settings
        ),
    )


async def begin(setup: dict[str, Any], redirect_uri: str) -> dict[str, Any]:
    discovery = await steps.discover(context(setup, issuer=setup["issuer"] or None))
    issuer = discovery.authorization_server.issuer
    is_given = bool(setup["client_id"])
    found = context(setup, issuer, redirect_uri=redirect_uri, allow_fixed_redirect_uri=is_given)
    scopes = await steps.select_scopes(found, discovery)
    if scopes and "offline_access" in discovery.authorization_server.scopes_supported:
        scopes = list(dict.fromkeys([*scopes, "offline_access"]))  # the SDK adds it to no chosen scope
    client = await steps.get_client(found, discovery, scopes)
    pending = await steps.start_authorization(found, discovery, client, scopes)
    return {"url": pending.url, "state": pending.state, "issuer": issuer, "record": pending.model_dump_json()}


async def finish(setup: dict[str, Any], record: str, address: str) -> dict[str, Any]:
    pending = oauth.PendingAuthorization.model_validate_json(record)
    return described(
        await steps.finish_authorization(context(setup, pending.client.issuer), pending, address)
    )


async def refresh(setup: dict[str, Any], record: str) -> dict[str, Any]:
    tokens = oauth.Tokens.model_validate_json(record)
    return described(await steps.refresh(context(setup, tokens.authorization_server.issuer), tokens))


async def revoke(setup: dict[str, Any], record: str) -> dict[str, Any]:
    tokens = oauth.Tokens.model_validate_json(record)
    found = context(setup, tokens.authorization_server.issuer)
    is_revoked = await steps.revoke(found, tokens)
    if is_revoked and tokens.refresh_token:  # a server need not end the access token with it
        try:
            await steps.revoke(found, tokens.model_copy(update={"refresh_token": None}))
        except oauth.OAuthError as error:
            if isinstance(error, oauth.OAuthUnavailableError):
                raise
    return {"is_revoked": is_revoked}


def described(tokens: Any) -> dict[str, Any]:
    return {
        "access_token": tokens.access_token,
        "issued_at": tokens.issued_at,
        "expires_at": tokens.expires_at,
        "can_refresh": bool(tokens.refresh_token),
        "scope": " ".join(tokens.scopes),
        "issuer": tokens.authorization_server.issuer,
        "record": tokens.model_dump_json(),
    }


@dataclasses.dataclass
class Failure:
    message: str
    reason: str = "other"
    kind: str = "error"


def explain(error: Exception) -> Failure:
    if isinstance(error, TimeoutError):
        return Failure("The sign-in server did not answer in time", kind="unavailable")
    if isinstance(error, oauth.PreRegistrationRequiredError):
        return Failure(str(error), reason="needs_client")
    if isinstance(error, oauth.AuthorizationRequiredError):
        return Failure(str(error), error.reason, "expired")
    if isinstance(error, oauth.OAuthUnavailableError):
        return Failure(str(error), error.reason, "unavailable")
    if isinstance(error, oauth.OAuthError):
        return Failure(str(error), error.reason)
    return Failure(f"The server's sign-in settings cannot be used ({type(error).__name__})")


def main() -> None:
    logging.disable()
    request = json.load(sys.stdin)
    step: Any = {"begin": begin, "finish": finish, "refresh": refresh, "revoke": revoke}[request["step"]]
    answer: dict[str, Any]
    try:
        answer = {"result": asyncio.run(asyncio.wait_for(step(**request["arguments"]), request["timeout_s"]))}
    except Exception as error:
        answer = {"failure": dataclasses.asdict(explain(error))}
    nonce = os.urandom(NONCE_BYTES)
    sealed = AESGCM(bytes.fromhex(request["key"])).encrypt(nonce, json.dumps(answer).encode(), None)
    os.pwrite(request["descriptor"], nonce + sealed, 0)
    os.fsync(request["descriptor"])


if __name__ == "__main__":
    main()
