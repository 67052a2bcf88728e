"""Registers the servers of a .mcp.json, and moves their inline secrets to the vault."""

import itertools
import json
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from rest_framework import serializers

from claude_code.launching.mcp import VARIABLE
from common.errors import Refusal
from core import audit, json_limits
from core.api.errors import as_refusal
from mcp import arguments, credentials, inline_secrets, oauth_block, servers
from mcp.models import McpServer
from vault import entries
from vault.models import VaultEntry

MAX_BYTES = 1 << 20
MAX_SERVERS = 100
EDITOR_VARIABLE = re.compile(r"\$\{(?:(?:input|env):[\w.-]{0,80}|workspaceFolder|userHome)\}")
PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"  # the CLI fills it in only for a plugin that it loads itself
TRANSPORTS = {"stdio": "stdio", "http": "http", "streamable-http": "http", "sse": "sse"}


@dataclass
class Imported:
    """What became of one server of an imported file."""

    slug: str
    created: bool = True
    vault_entries: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        moved = [f"Moved to the vault: {', '.join(self.vault_entries)}."] if self.vault_entries else []
        return " ".join([f"{self.slug}: {'imported' if self.created else 'skipped'}.", *moved, *self.notes])


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=8000, **options)


class ServerEntrySerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(list(TRANSPORTS), required=False)
    command = _text(default="")
    args = serializers.ListField(child=_text(), default=list, max_length=200)
    env = serializers.DictField(child=_text(), default=dict)
    url = _text(default="")
    headers = serializers.DictField(child=_text(), default=dict)
    oauth = serializers.DictField(required=False)
    description = _text(default="")
    disabled = serializers.BooleanField(default=False)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise Refusal(f"The file has {name[:80]!r} twice in one object. Keep one.")
        found[name] = value
    return found


def parse(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise Refusal(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    try:
        return json_limits.loads(content.decode(json.detect_encoding(content)), object_pairs_hook=_distinct)
    except json_limits.TooComplex as error:
        raise Refusal(str(error)) from None
    except json.JSONDecodeError as error:
        raise Refusal(
            f"The file is not JSON: {error.msg} (line {error.lineno}, column {error.colno}). "
            "JSON has no comments and no comma before a closing bracket."
        ) from None
    except ValueError:
        raise Refusal("The file is not JSON in UTF-8. Save it as that.") from None


def _is_server(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), str) for key in ("command", "url"))


def _servers_in(document: Any) -> Any:
    """The servers of a file.

    A project's file has its servers under a key. A plugin's may have them at the top.
    """
    if not isinstance(document, dict):
        return None
    for key in ("mcpServers", "servers"):
        if key in document and not _is_server(document[key]):
            return document[key]
    at_top = {name: value for name, value in document.items() if isinstance(value, dict)}
    return at_top if any(map(_is_server, at_top.values())) else None


def _in_plugin(entry: Any, folder: Path) -> Any:
    """The entry with the plugin's folder filled in."""
    return json.loads(json.dumps(entry).replace(PLUGIN_ROOT, json.dumps(str(folder))[1:-1]))


@transaction.atomic
def run(*, actor: audit.Actor, document: Any, folder: Path | None = None) -> list[Imported]:
    """Imports a file's servers.

    Skips a slug that is taken, and a server with a secret in its arguments. None is trusted or started.

    `folder` is where the file lies, if that is known.
    """
    listed = _servers_in(document)
    if not isinstance(listed, dict) or not listed:
        raise Refusal('The file has no servers. It should read {"mcpServers": {"name": {"command": …}}}.')
    if len(listed) > MAX_SERVERS:
        raise Refusal(f"The file has {len(listed)} servers, and the limit is {MAX_SERVERS}.")
    taken = set(servers.available())
    outcomes = []
    for name, entry in listed.items():
        outcome = Imported(re.sub(r"_{2,}", "_", re.sub(r"[^\w-]", "_", name, flags=re.ASCII)).strip("_"))
        shown = entries.printable(name[:80])
        try:
            if outcome.slug in taken:
                outcome.created, outcome.notes = False, ["A server here has that slug."]
            else:
                _register(actor, shown, _in_plugin(entry, folder) if folder else entry, outcome)
        except (ValidationError, serializers.ValidationError) as error:
            raise Refusal(f"Nothing was imported. {shown}: {as_refusal(error)}") from None
        except Refusal as refusal:
            raise Refusal(f"Nothing was imported. {shown}: {refusal}") from None
        outcomes.append(outcome)
    return outcomes


def _has_secret(words: Sequence[str]) -> str | None:
    return arguments.named_secret(words) or arguments.typed_secret(words, eager=True)


def _reasons_to_skip(command: str, env: dict[str, str]) -> list[str]:
    """Why a server is skipped. It is asked first, so that a skipped one leaves nothing in the vault."""
    finder = inline_secrets.SecretFinder(lambda label, secret: inline_secrets.reference(label), eager=True)
    server = McpServer(command=command, env={name: finder.value(name, text) for name, text in env.items()})
    if flaw := arguments.flaw(server):
        return [flaw]
    guess = arguments.flaw(server, eager=True)
    return [guess] if guess else []


def _sign_in(block: dict[str, Any], stored: Callable[[str, str], str], outcome: Imported) -> dict[str, Any]:
    """A file's `oauth` block, with its client secret moved to the vault."""
    kept = {key: value for key, value in block.items() if key in oauth_block.COLUMNS and value is not None}
    if ignored := sorted(block.keys() - oauth_block.COLUMNS.keys()):
        outcome.notes.append(f"Not imported from oauth: {entries.printable(', '.join(ignored))[:200]}.")
    if isinstance(scopes := kept.get("scopes"), list) and all(isinstance(scope, str) for scope in scopes):
        kept["scopes"] = " ".join(scopes)
    for key in ("clientId", "clientSecret", "authServerMetadataUrl"):
        text = kept.get(key)
        if isinstance(text, str) and VARIABLE.search(text):
            outcome.notes.append(f"Enter its {key} on its page: signing in reads no variable.")
            del kept[key]
    secret = kept.get("clientSecret")
    if not kept.get("clientId"):
        kept.pop("clientSecret", None)
    elif secret and isinstance(secret, str) and not inline_secrets.REFERENCE.fullmatch(secret):
        kept["clientSecret"] = stored("clientSecret", secret)
    outcome.notes.append("It signs in through the browser: press Connect on the Connections page.")
    return dict(oauth_block.OAuthBlockSerializer().run_validation(kept))


def _register(actor: audit.Actor, name: str, given: Any, outcome: Imported) -> None:
    shape = ServerEntrySerializer()
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    entry = shape.run_validation(given)
    if foreign := EDITOR_VARIABLE.search(json.dumps(entry)):
        raise Refusal(f"Only an editor expands {foreign[0]}. Write the value, ${{NAME}} or ${{vault:NAME}}.")
    references: dict[str, str] = {}

    def stored(label: str, secret: str) -> str:
        if secret not in references:
            stem = f"mcp/{outcome.slug}/" + re.sub(r"[^\w.-]", "_", label[:80])
            names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            free = next(name for name in names if entries.find(name) is None)
            category = VaultEntry.Category.TOKEN
            entries.save(
                actor=actor, entry_id=None, name=free, secret=secret, category=category, tags=["mcp"]
            )
            outcome.vault_entries.append(free)
            references[secret] = inline_secrets.reference(free)
        return references[secret]

    finder = inline_secrets.SecretFinder(stored, eager=True)

    def without_secrets(values: dict[str, str]) -> dict[str, str]:
        """A value that is in doubt moves too, since the server gets the same text from the vault."""
        searched = {key: finder.value(key, text) for key, text in values.items()}
        return {
            key: stored(key, text) if inline_secrets.may_be_secret(key, text) else text
            for key, text in searched.items()
        }

    transport = TRANSPORTS[entry.get("type", "http" if entry["url"] and not entry["command"] else "stdio")]
    fields: dict[str, Any]
    if transport == "stdio":
        words = [entry["command"].strip(), *entry["args"]]
        draft = McpServer(command=shlex.join(words), env=entry["env"])
        arguments.move(draft, _has_secret)
        command, env = draft.command, draft.env
        if reasons := _reasons_to_skip(command, env):
            outcome.created, outcome.notes = False, reasons
            return
        if added := sorted(env.keys() - entry["env"].keys()):
            outcome.notes.append(f"It gets {', '.join(added)} as a variable, since `ps` shows arguments.")
        fields = {"command": command, "env": without_secrets(env)}
    else:
        headers = without_secrets(entry["headers"])
        fields = {"endpoint": finder.address("url", entry["url"].strip()), "headers": headers}
        if "oauth" in entry:
            fields["oauth"] = _sign_in(entry["oauth"], stored, outcome)
    server = servers.save(
        actor=actor,
        server_id=None,
        slug=outcome.slug,
        name=name,
        transport=transport,
        description=entry["description"],
        enabled=not entry["disabled"],
        **fields,
    )
    launched = json.dumps(credentials.entry(server))
    if PLUGIN_ROOT in launched:
        outcome.notes.append(f"Edit it, and replace {PLUGIN_ROOT} with the plugin's folder.")
    uses = VARIABLE.finditer(launched.replace(PLUGIN_ROOT, ""))
    if used := sorted({use[1] for use in uses if use[2] is None}):
        outcome.notes.append(f"It reads {', '.join(used)} from the agent's environment.")
    if ignored := sorted(given.keys() - (shape.fields.keys() - ({"oauth"} if server.is_stdio else set()))):
        outcome.notes.append(f"Not imported: {entries.printable(', '.join(ignored))[:200]}.")
