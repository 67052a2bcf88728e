"""Connect: sends a person's browser to a server's sign-in, and takes the code that it comes back with."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from common.errors import Conflict, NotFound, Refusal
from core import audit, changes, roles, sealing
from mcp import listing, servers
from mcp.connections import sdk, store
from mcp.models import TOPIC, Connection, McpServer, PendingSignIn
from vault.entries import printable

CALLBACK_PATH = "/connections/callback"  # a page of the console
LASTS = timedelta(minutes=30)
CHANGED = "The server was changed or deleted during the sign-in. Press Connect again."


@dataclass(frozen=True)
class Departure:
    """Where a person's browser goes to sign in."""

    url: str
    needs_paste: bool  # the browser ends at an address that is not Commander's


def may_switch_on(user: User, server: McpServer) -> bool:
    """Whether a first connection by this person makes it a server that signs in."""
    is_possible = server.subscription_id is None and store.obstacle(server) is None
    return is_possible and user.has_perm(roles.ADMINISTER)


def site_of(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}")


def redirect_uri(server: McpServer, site: str) -> str:
    """Each authorization server gets a path of its own, so that none can pass off another's code."""
    if not server.client_id:
        return f"{site}{CALLBACK_PATH}/{{issuer_hash}}"  # the SDK fills it in
    if server.callback_port:  # a client that was registered for Claude Code
        return f"http://localhost:{server.callback_port}/callback"
    return f"{site}{CALLBACK_PATH}/client/{server.slug}"


def begin(*, actor: User, server: McpServer, is_shared: bool, site: str) -> Departure:
    """`site` is Commander's address, as the person's browser knows it."""
    _require_allowed(actor, server, is_shared)
    back_to = redirect_uri(server, site)
    begun = sdk.run("begin", sdk.Setup.of(server), redirect_uri=back_to)
    with transaction.atomic():
        current = _unchanged(server.pk, server.audience)
        if current.client_id:
            _require_same_issuer(current, begun["issuer"])
        PendingSignIn.objects.filter(created_at__lt=timezone.now() - LASTS).delete()
        PendingSignIn.objects.filter(user=actor, server=server, is_shared=is_shared).delete()
        pending = PendingSignIn.objects.create(
            state_digest=_digest(begun["state"]),
            user=actor,
            server=server,
            is_shared=is_shared,
            audience=server.audience,
        )
        sealing.seal(pending, "request_enc", json.dumps({"format": store.FORMAT, "record": begun["record"]}))
        pending.save(update_fields=["request_enc"])
    return Departure(begun["url"], needs_paste=not back_to.startswith(site + CALLBACK_PATH))


def finish(*, actor: User, address: str) -> Connection:
    """`address` is where the browser was sent back to. It works once, for the person who began."""
    pending = _taken(actor, address)
    server = pending.server
    if server.audience != pending.audience:
        raise Conflict(CHANGED)
    _require_allowed(actor, server, pending.is_shared)
    setup, record = sdk.Setup.of(server), json.loads(sealing.unseal(pending, "request_enc"))["record"]
    tokens = sdk.Tokens(**sdk.run("finish", setup, record=record, address=address))
    connection = _save(actor, pending, store.Contents(setup, tokens))
    server = McpServer.objects.filter(pk=server.pk).first() or server
    if server.listed_tools is None or server.problem:
        listing.check(actor=actor, server=server)
    return connection


def _require_allowed(actor: User, server: McpServer, is_shared: bool) -> None:
    if is_shared:
        roles.require(actor, roles.ADMINISTER, "connect for everyone")
    if reason := store.obstacle(server) or (None if server.enabled else "it is disabled"):
        raise Conflict(f"{server} cannot be connected: {reason}.")
    if not (server.signs_in or may_switch_on(actor, server)):
        raise Conflict(f"{server} is not set to sign in through the browser. An admin can connect it first.")


def _require_same_issuer(server: McpServer, issuer: str) -> None:
    """A given client's secret goes only to the authorization server that it was first used with."""
    if server.client_issuer not in ("", issuer):
        raise Conflict(
            f"{server} now names another authorization server than {server.client_issuer}, which its client "
            "is for. If that is right, an admin can enter the new one on the server's page."
        )
    McpServer.objects.filter(pk=server.pk).update(client_issuer=issuer)


def _unchanged(server_id: int, audience: str) -> McpServer:
    server = McpServer.objects.select_for_update().filter(pk=server_id).first()
    if server is None or server.audience != audience:
        raise Conflict(CHANGED)
    return server


def _digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()


def _taken(actor: User, address: str) -> PendingSignIn:
    try:
        state = parse_qs(urlsplit(address).query)["state"][0]
    except (KeyError, ValueError):
        raise Refusal("This is not the address that a sign-in ended at. Copy all of it.") from None
    rows = PendingSignIn.objects.filter(
        state_digest=_digest(state), user=actor, created_at__gte=timezone.now() - LASTS
    )
    pending = rows.select_related("server").first()
    if pending is None or not rows.delete()[0]:
        raise NotFound("This sign-in is used, too old, or another person's. Press Connect again.")
    return pending


@transaction.atomic
def _save(actor: User, pending: PendingSignIn, contents: store.Contents) -> Connection:
    server = _unchanged(pending.server_id, pending.audience)
    if not server.signs_in:
        _require_allowed(actor, server, pending.is_shared)
        servers.save(actor=actor, server_id=server.pk, signs_in=True)
    holder = None if pending.is_shared else actor
    replaced = Connection.objects.filter(store.held_by(holder), server=server)
    if server.client_id:  # revoking the old tokens of one client and person can end the new ones too
        replaced.delete()
    else:
        replaced.update(server=None)
    connection = Connection.objects.create(
        server=server,
        server_slug=server.slug,
        user=holder,
        is_shared=pending.is_shared,
        audience=pending.audience,
        connected_by=actor.get_username(),
        scope=printable(contents.tokens.scope)[:1000],
    )
    store.keep(connection, contents)
    audit.record(actor, "mcp.connect", connection, issuer=contents.tokens.issuer, scope=connection.scope)
    changes.announce(TOPIC)
    return connection
