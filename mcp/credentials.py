"""Turns a server's definition into a connection, with the secrets that it names."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from claude_code.launching import mcp as cli
from common.errors import Conflict
from core import audit, people
from core.models import Pool
from mcp import arguments, tokens
from mcp.connections import renewal, sdk, store
from mcp.inline_secrets import REFERENCE, unmarked
from mcp.models import AUTHORIZATION, McpServer
from vault import entries, grants
from vault.models import Integration, VaultEntry

VAULT, OAUTH = "vault:", "oauth:"


class NotConnected(Conflict):
    """One person has no connection that works. It says nothing of the server, or of others."""

    code = "NOT_CONNECTED"


@dataclass(frozen=True)
class ServerConnection:
    """A server's entry in the CLI's config, with its secrets filled in."""

    entry: cli.Entry = field(repr=False)
    secrets: list[str] = field(repr=False)
    token: tokens.HeldToken | None
    warnings: list[str]
    signed_in: sdk.Tokens | None = None  # of the connection that it uses


def oauth_integrations() -> QuerySet[Integration]:
    return Integration.objects.filter(provider="datashield_auth")


def find(auth_ref: str) -> VaultEntry | Integration | None:
    """The row that a reference names.

    A bare name is an OAuth integration's if one has it, and otherwise a vault entry's.
    """
    if auth_ref.startswith(VAULT):
        return entries.find(auth_ref.removeprefix(VAULT))
    integration = oauth_integrations().filter(name=auth_ref.removeprefix(OAUTH)).first()
    return integration or (None if auth_ref.startswith(OAUTH) else entries.find(auth_ref))


def _sent(server: McpServer) -> list[str]:
    """The references whose secrets reach the agent's machine. A client secret never does."""
    texts = [server.endpoint, *server.env.values(), *server.headers.values()]
    return [server.auth_ref, *(VAULT + name for text in texts for name in REFERENCE.findall(unmarked(text)))]


def needed(server: McpServer) -> dict[str, VaultEntry | Integration | None]:
    references = [*_sent(server), server.client_secret_entry and VAULT + server.client_secret_entry]
    return {reference: find(reference) for reference in references if reference}


def problem(server: McpServer, host_id: int | None = None, pool: Pool | None = None) -> str | None:
    """Why a server cannot be reached, as far as that shows without opening a secret or minting a token."""
    if server.signs_in and (reason := store.obstacle(server) or grants.lack(server, host_id, pool)):
        return reason
    sent = _sent(server)
    for reference, row in needed(server).items():
        if row is None:
            return f"its credential {reference} is not in the vault or the integrations"
        if isinstance(row, Integration) and not (row.enabled and row.metadata.get("client_id")):
            return f"the integration {row} is disabled, or has no OAuth client"
        if reference in sent and (reason := grants.lack(row, host_id, pool)):
            return reason
    return arguments.problem(server, host_id)


def entry(server: McpServer, fill: Callable[[str], str] = str) -> cli.Entry:
    """A server's entry in the CLI's config.

    `fill` is given each text but the arguments. Without it, the entry holds no secret.
    """
    if server.is_stdio:
        env = {name: fill(unmarked(value)) for name, value in server.env.items()}
        return cli.stdio(arguments.for_cli(server), env)
    headers = {name: fill(unmarked(value)) for name, value in server.headers.items()}
    return cli.remote(server.transport, fill(unmarked(server.endpoint)), headers)


def endpoint(actor: audit.Actor, server: McpServer, variables: Mapping[str, str]) -> str:
    """A server's address as the CLI will have it, with its secrets and its variables filled in."""

    def revealed(use: re.Match[str]) -> str:
        purpose = f"the address of the MCP server {server}"
        return cli.literal(entries.reveal(actor=actor, entry=entries.named(use[1]), purpose=purpose))

    return cli.expanded(REFERENCE.sub(revealed, unmarked(server.endpoint)), variables)


def _signed_in(server: McpServer, person: people.Someone) -> sdk.Tokens:
    if connection := store.used_by(server, person):
        with contextlib.suppress(sdk.SignInNeeded):
            return renewal.current(connection, is_probed=True)
    raise NotConnected(store.lack(server, person) or "its connection has just been changed")


def connect(
    *,
    actor: audit.Actor,
    server: McpServer,
    launch_id: UUID,
    host_id: int | None = None,
    person: people.Someone = None,
) -> ServerConnection:
    """Reveals a server's secrets and mints its token, or refuses. The caller owes `tokens.release`.

    A server that signs in gets the access token of `person`'s connection, or else of the shared one.
    """
    if missing := problem(server, host_id):
        raise Conflict(missing)
    secrets, warnings = [], []

    def revealed(row: VaultEntry) -> str:
        grants.require(row, host_id)
        secrets.append(entries.reveal(actor=actor, entry=row, purpose=f"MCP server {server}"))
        return cli.literal(secrets[-1])

    filled = entry(server, lambda text: REFERENCE.sub(lambda use: revealed(entries.named(use[1])), text))
    source = find(server.auth_ref) if server.auth_ref else None
    given = filled["env" if server.is_stdio else "headers"]
    token = signed_in = None
    if server.signs_in:
        signed_in = _signed_in(server, person)
        secrets.append(signed_in.access_token)
        for name in [name for name in given if name.lower() == AUTHORIZATION.lower()]:
            del given[name]
        given[AUTHORIZATION] = f"Bearer {cli.literal(signed_in.access_token)}"
    elif isinstance(source, VaultEntry):
        given |= tokens.presented(server.credential_target, revealed(source))
    elif source:
        token = tokens.mint(actor=actor, launch_id=launch_id, server=server, integration=source)
        secrets.append(token.minted.token)
        given |= {name: cli.literal(value) for name, value in token.presented.items()}
        if not token.minted.is_revocable:
            warnings.append(f"{source} cannot revoke tokens, so that of {server} lasts until it expires.")
    if not server.is_stdio and not all(value.isascii() and value.isprintable() for value in given.values()):
        raise Conflict("a header's value is not one line of ASCII text")
    return ServerConnection(filled, secrets, token, warnings, signed_in)
