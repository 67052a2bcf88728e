"""The catalogue: registering servers, and finding the one that a binding means."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction

from claude_code.launching.mcp import VARIABLE
from common.errors import Conflict, Forbidden, NotFound
from core import audit, changes
from mcp import arguments, credentials, inline_secrets, oauth_block
from mcp.connections import store
from mcp.models import TOPIC, McpServer
from personas import validators
from personas.models import Persona
from vault.models import Integration, VaultEntry

CONNECTION = ("transport", "command", "endpoint", "env", "headers", "auth_ref", "auth_target")
EDITABLE = ("slug", "name", "description", "enabled", "trust", *CONNECTION, "scope", "resource")
SIGN_IN = ("signs_in", *oauth_block.COLUMNS.values())  # the API has them as `oauth`
MAX_PAIRS, MAX_VALUE = 100, 8000
VARIABLE_NAME = re.compile(r"[A-Za-z_]\w{0,99}", re.ASCII)
HEADER_NAME = re.compile(r"[\w.-]{1,100}", re.ASCII)


def available(persona: Persona | None = None) -> dict[str, McpServer]:
    """The servers that a persona's bindings can mean, by slug. A governed persona reaches only its own
    source's; for any other, a local one wins.
    """
    rows = McpServer.objects.order_by("-id")
    if persona and persona.is_governed:
        rows = rows.filter(subscription__members__persona=persona)
    return {row.slug: row for row in sorted(rows, key=lambda row: row.subscription_id is None)}


def named(slug: str, *, local: bool = False) -> McpServer:
    server = available().get(slug)
    if server is None or (local and server.subscription_id):
        raise NotFound(f"There is no {'local ' * local}MCP server {slug[:64]!r}.")
    return server


@transaction.atomic
def save(*, actor: audit.Actor, server_id: int | None, **fields: Any) -> McpServer:
    """Saves the given fields of a server. With no `server_id`, it registers a new one."""
    server = _locked(server_id) if server_id else McpServer()
    if server_id and fields.get("slug", server.slug) != server.slug:
        raise ValidationError({"slug": "Bindings name a server by its slug, so that cannot change."})
    changed = assign(server, fields)
    if not server_id and (twin := available().get(server.slug)):
        raise Conflict(f"The slug {twin} is taken ({twin.source}). Choose another.", code="SLUG_TAKEN")
    server.save()
    audit.record(actor, "mcp.change" if server_id else "mcp.register", server, fields=changed)
    store.drop_outdated(actor=actor, server=server)
    changes.announce(TOPIC)
    return server


@transaction.atomic
def delete(*, actor: audit.Actor, server_id: int) -> None:
    """Deletes a server. Its bindings stay, and each launch warns of them."""
    server = _locked(server_id)
    audit.record(actor, "mcp.delete", server)
    server.delete()
    changes.announce(TOPIC)


def _locked(server_id: int) -> McpServer:
    server = McpServer.objects.select_for_update().filter(pk=server_id).first()
    if server is None:
        raise NotFound("This MCP server has been deleted.")
    if server.subscription:
        raise Forbidden(f"{server} comes from {server.subscription}, and only that can change it.")
    return server


def assign(server: McpServer, fields: dict[str, Any]) -> list[str]:
    """Sets and checks a server's fields, without saving. Returns the names of those that changed."""
    before, audience = {name: getattr(server, name) for name in (*EDITABLE, *SIGN_IN)}, server.audience
    values = dict(fields)
    if "oauth" in values:
        values |= oauth_block.columns(values.pop("oauth"))
    if values.get("transport", server.transport) == McpServer.Transport.STDIO or not values.get(
        "signs_in", server.signs_in
    ):
        values |= oauth_block.columns(None)
    for name, value in values.items():
        setattr(server, name, value)
    if server.is_stdio:
        server.endpoint, server.headers = "", {}
    else:
        server.command, server.env = "", {}
    server.clean_fields(exclude={"subscription"})
    server.name = server.name or server.slug
    problems = {}
    for name, check in _checks(server):
        try:
            check(getattr(server, name))
        except ValidationError as error:
            problems[name] = error.messages
    if problems:
        raise ValidationError(problems)
    _clear_arguments(server)
    changed = [name for name, value in before.items() if getattr(server, name) != value]
    if server.audience != audience:
        server.client_issuer = ""
    if set(changed) & set(CONNECTION):  # it may be another server altogether
        server.listed_tools, server.checked_at, server.problem = None, None, ""
    return changed


def _clear_arguments(server: McpServer) -> None:
    arguments.move(server)
    if flaw := arguments.flaw(server):
        raise ValidationError({"command": flaw})
    try:
        _check_pairs(server.env, VARIABLE_NAME)  # what has moved there, too
    except ValidationError as error:
        raise ValidationError({"command": error.messages}) from None


def _checks(server: McpServer) -> Iterator[tuple[str, Any]]:
    names = VARIABLE_NAME if server.is_stdio else HEADER_NAME
    yield ("command", _check_command) if server.is_stdio else ("endpoint", _check_endpoint)
    yield "env", lambda pairs: _check_pairs(pairs, VARIABLE_NAME)
    yield "headers", lambda pairs: _check_pairs(pairs, HEADER_NAME)
    yield "auth_target", lambda name: _check_names(filter(None, [name]), names)
    if server.subscription_id is None:  # an entitlement names a credential that need not be here yet
        yield "auth_ref", _check_reference
    if server.signs_in:
        yield "signs_in", lambda _: _check_one_credential(server)
        yield "authorization_server", _check_authorization_server
        yield "client_secret_entry", lambda name: _check_client_secret(server, name)


def _check_one_credential(server: McpServer) -> None:
    if server.auth_ref:
        raise ValidationError("A server signs in through the browser or has a credential, not both.")


def _check_authorization_server(address: str) -> None:
    if address and not re.fullmatch(r"https?://[^\s@?#$]+", address):
        raise ValidationError("Give its address, such as https://login.example.com.")


def _check_client_secret(server: McpServer, name: str) -> None:
    validators.one_line(name)
    if name and not server.client_id:
        raise ValidationError("A client secret needs its client id.")


def _refuse_secret(label: str, secret: str) -> NoReturn:
    raise ValidationError(
        f"{label[:100]} looks like a secret. Store it in the vault, and write ${{vault:NAME}} in its place. "
        + inline_secrets.NO_SECRET_HINT
    )


_no_secrets = inline_secrets.SecretFinder(_refuse_secret)


def _check_command(command: str) -> None:
    validators.storable(command)
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ValidationError(f"It is not quoted as a shell would need: {error}.") from None
    if not words or not words[0]:
        raise ValidationError(
            "A stdio server needs a command, such as: npx -y some-mcp-server. "
            "For a server at an address, set the transport to http."
        )
    if re.match(r"\w+=", words[0]):
        raise ValidationError("It starts with a variable. Give that under variables (env).")


def _check_endpoint(marked: str) -> None:
    endpoint = inline_secrets.unmarked(marked)
    try:
        parts = urlsplit(VARIABLE.sub("0", inline_secrets.REFERENCE.sub("0", endpoint)))
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != -1
    except ValueError:
        is_address = False
    if not is_address and not endpoint.startswith("${"):
        raise ValidationError("Give the server's address, such as https://example.com/mcp.")
    _no_secrets.address("A part of it", inline_secrets.unvouched(marked))


def _check_names(names: Iterable[str], shape: re.Pattern[str]) -> None:
    if not all(shape.fullmatch(name) for name in names):
        raise ValidationError(
            f"A name has only letters, digits and {'_' if shape is VARIABLE_NAME else '-'}."
        )


def _check_pairs(pairs: Any, shape: re.Pattern[str]) -> None:
    if not isinstance(pairs, dict) or not all(isinstance(value, str) for value in pairs.values()):
        raise ValidationError("Give an object of names and texts.")
    if len(pairs) > MAX_PAIRS or any(len(value) > MAX_VALUE for value in pairs.values()):
        raise ValidationError(f"Give at most {MAX_PAIRS}, of {MAX_VALUE} characters each.")
    _check_names(pairs, shape)
    for name, value in pairs.items():
        validators.one_line(value)
        _no_secrets.value(name, inline_secrets.unvouched(value))


def _check_reference(auth_ref: str) -> None:
    is_like_secret = inline_secrets.is_secret(auth_ref) or inline_secrets.RANDOM.fullmatch(auth_ref)
    if is_like_secret and credentials.find(auth_ref) is None:
        raise ValidationError("This looks like a secret. Store it in the vault, and give the entry's name.")


def release_credential(row: VaultEntry | Integration) -> None:
    users = [server.slug for server in McpServer.objects.all() if row in credentials.needed(server).values()]
    if users:
        raise Conflict(
            f"The MCP server {', '.join(users)} uses {row}. Give it another credential first.", code="IN_USE"
        )
