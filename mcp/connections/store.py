"""Which connection a person uses, what it holds, and giving one up."""

import dataclasses
import json
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from common.errors import Forbidden
from core import audit, changes, people, roles, sealing
from mcp.connections.sdk import Setup, Tokens
from mcp.inline_secrets import unmarked
from mcp.models import TOPIC, Connection, McpServer

FORMAT = 1
GIVEN_UP = Q(server=None) | Q(user=None, is_shared=False)  # such a row only waits to be revoked


@dataclass(frozen=True)
class Contents:
    """What a connection seals. With its set-up, it can be revoked after its server has gone."""

    setup: Setup
    tokens: Tokens


def opened(connection: Connection) -> Contents:
    stored = json.loads(sealing.unseal(connection, "tokens_enc"))
    return Contents(Setup(**stored["setup"]), Tokens(**stored["tokens"]))


def keep(connection: Connection, contents: Contents) -> None:
    sealing.seal(connection, "tokens_enc", json.dumps({"format": FORMAT, **dataclasses.asdict(contents)}))
    Connection.objects.filter(pk=connection.pk).update(tokens_enc=connection.tokens_enc)


def live() -> QuerySet[Connection]:
    return Connection.objects.exclude(GIVEN_UP)


def held_by(user: User | None) -> Q:
    """Matches a person's own connections, or with no person the shared ones."""
    return Q(user=user.pk) if user else Q(is_shared=True)


def used_by(server: McpServer, person: people.Someone) -> Connection | None:
    """The person's own connection, or else the shared one.

    An expired one of their own is not passed over, or their agent would go on as somebody else.
    """
    rows = live().filter(server=server.pk or 0, audience=server.audience).select_related("server", "user")
    user = people.current(person)
    own = rows.filter(held_by(user)).first() if user and user.has_perm(roles.OPERATE) else None
    return own or rows.filter(held_by(None)).first()


def obstacle(server: McpServer) -> str | None:
    """Why nobody can connect to a server."""
    if server.is_stdio:
        return "only a server at an address can sign in through the browser"
    if server.auth_ref:
        return "it has a credential already"
    if "${" in unmarked(server.endpoint):
        return "its address has a variable in it, and a token is for one address. An admin can write it out"
    return None


def lack(server: McpServer, person: people.Someone) -> str | None:
    """Why a person's agents cannot use a server that signs in, with the way to fix that."""
    connection = used_by(server, person)
    if connection and not connection.expired_because:
        return None
    if connection is None and (user := people.current(person)):
        return f"{user} has not connected it. Press Connect on the Connections page"
    if connection is None:
        return "it has no shared connection. An admin can make one on the Connections page"
    who = connection.user or "An admin"
    return f"{connection.whose} connection has expired. {who} can connect again on the Connections page"


@transaction.atomic
def disconnect(*, actor: audit.Actor, connection: Connection) -> None:
    if connection.is_shared:
        roles.require(actor, roles.ADMINISTER, "remove a shared connection")
    elif isinstance(actor, User) and actor.pk != connection.user_id and not actor.has_perm(roles.ADMINISTER):
        raise Forbidden("This is another person's connection.")
    if live().filter(pk=connection.pk).update(server=None):
        audit.record(actor, "mcp.disconnect", connection)
        changes.announce(TOPIC)


def drop_outdated(*, actor: audit.Actor, server: McpServer) -> None:
    """Gives up the connections that were made to what the server was before a change."""
    rows = live().filter(server=server)
    for connection in rows.exclude(audience=server.audience) if server.signs_in else rows:
        disconnect(actor=actor, connection=connection)
