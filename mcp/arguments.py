"""Keeps secrets out of a stdio server's arguments, which `ps` shows to every user of the machine."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from claude_code.launching import mcp as cli
from claude_code.launching.mcp import VARIABLE
from core import nodes
from core.models import Account
from mcp.inline_secrets import (
    NO_SECRET_HINT,
    REFERENCE,
    URL_PASSWORD,
    SecretFinder,
    is_secret_name,
    unmarked,
    unvouched,
)
from mcp.models import McpServer

# By package: a flag, and the variable that the server reads in its absence.
FLAG_VARIABLES = {
    "@sentry/mcp-server": ("--access-token", "SENTRY_ACCESS_TOKEN"),
    "@stripe/mcp": ("--api-key", "STRIPE_SECRET_KEY"),
    "@supabase/mcp-server-supabase": ("--access-token", "SUPABASE_ACCESS_TOKEN"),
    "@upstash/context7-mcp": ("--api-key", "CONTEXT7_API_KEY"),
    "figma-developer-mcp": ("--figma-api-key", "FIGMA_API_KEY"),
}
POSTGRES = "@modelcontextprotocol/server-postgres"  # its driver falls back to PGPASSWORD
BRIDGE = "mcp-remote"  # it fills in the ${NAME} of a --header by itself, from its own variables
CONTAINERS = ("docker", "podman")  # `-e NAME` hands on their own variable
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.ASCII | re.DOTALL)
HEADER = re.compile(r"([\w-]+): *(.*)", re.ASCII | re.DOTALL)

NEXT_STEP = (
    "Give it under variables (env), as NAME=${vault:ENTRY}: the server's documentation has the name. "
    "A server that takes its secret only as an argument cannot be used. " + NO_SECRET_HINT
)


def refusal(label: str) -> str:
    return f"{label[:100]} would put a secret on the command line, where `ps` shows it. {NEXT_STEP}"


def _packages(words: Sequence[str]) -> set[str]:
    return {re.sub(r"(?<=.)@[^/]*$", "", word) for word in words}


def named_secret(words: Sequence[str]) -> str | None:
    """The first ${…} that stands for a secret, by its kind, its name or its place."""
    words = [unvouched(word) for word in words]
    for word in words:
        if use := REFERENCE.search(word):
            return use[0]
        for use in VARIABLE.finditer(word):
            if is_secret_name(use[1]) and use[1] != "PWD":
                return use[0]
    filled = [VARIABLE.sub("value", re.sub(r"\$\{\w+\}(?=/)", "/folder", word)) for word in words]
    return None if filled == list(words) else typed_secret(filled)


def typed_secret(words: Sequence[str], *, eager: bool = False) -> str | None:
    """The name of the first argument that looks like a secret."""
    labels: list[str] = []

    def note(label: str, secret: str) -> str:
        labels.append(label)
        return secret

    SecretFinder(note, eager).arguments([unvouched(word) for word in words])
    return ("An argument" if labels[0] == "argument" else f"The argument {labels[0]}") if labels else None


def move(server: McpServer, is_secret: Callable[[Sequence[str]], object] = named_secret) -> None:
    """Turns secret arguments into variables, as far as the server is known to read them there."""
    words = shlex.split(server.command)
    env: dict[str, str] = server.env
    packages, variables = _packages(words), dict(env)
    flags = dict(FLAG_VARIABLES[name] for name in packages & FLAG_VARIABLES.keys())
    is_container = bool(words) and os.path.basename(words[0]) in CONTAINERS

    def take(name: str, value: str) -> bool:
        credential = server.credential_target
        if server.auth_ref and name != credential and f"${{{credential}}}" in value:
            return False
        value = VARIABLE.sub(lambda use: env.get(use[1], use[0]), value)  # the CLI would not look there
        return variables.setdefault(name, value) == value

    def instead(flag: str, value: str) -> list[str] | None:
        if not is_secret(["", flag, value]):
            return None
        if flag in flags and not is_container:
            return [] if take(flags[flag], value) else None
        if is_container and flag in ("-e", "--env") and (pair := ASSIGNMENT.fullmatch(value)):
            return [flag, pair[1]] if take(pair[1], pair[2]) else None
        if BRIDGE in packages and not is_container and flag == "--header" and (pair := HEADER.match(value)):
            name = "MCP_HEADER_" + pair[1].upper().replace("-", "_")
            if not _is_own(pair[2], env) and take(name, pair[2]):
                return [flag, f"{pair[1]}:${{{name}}}"]
        return None

    kept, rest = [], list(words)
    while rest:
        word = rest.pop(0)
        flag, joined, value = word.partition("=")
        replacement = instead(flag, value if joined else rest[0]) if joined or rest else None
        if replacement is not None:
            kept += replacement
            rest = rest if joined else rest[1:]
            continue
        found = URL_PASSWORD.search(word) if POSTGRES in packages and not is_container else None
        if found and is_secret(["", word]) and take("PGPASSWORD", unquote(found[2])):
            word = word[: found.end(1) - 1] + word[found.end() :]
        kept.append(word)
    if kept != words:
        server.command, server.env = shlex.join(kept), variables


def _is_own(text: str, names: Mapping[str, str]) -> bool:
    """Whether the text is one of these variables, after at most a scheme such as Bearer."""
    use = re.fullmatch(r"(?:[A-Za-z]{1,10} )?\$\{(\w+)\}", text)
    return use is not None and use[1] in names


class _Word(NamedTuple):
    """One word of a server's command."""

    text: str
    is_own: bool  # the server, not the CLI, fills in its variable


def _words(server: McpServer) -> list[_Word]:
    words = shlex.split(server.command)
    is_bridge = BRIDGE in _packages(words)
    own = server.env | ({server.credential_target: ""} if server.auth_ref else {})
    headers = [is_bridge and before == "--header" for before in ["", *words]]
    return [
        _Word(word, is_header and _is_own(word.partition(":")[2].strip(), own))
        for word, is_header in zip(words, headers, strict=False)
    ]


def for_cli(server: McpServer) -> list[str]:
    return [cli.literal(word) if is_own else unmarked(word) for word, is_own in _words(server)]


def _exposed(server: McpServer) -> list[str]:
    return ["" if is_own else unvouched(word) for word, is_own in _words(server)]


def flaw(server: McpServer, *, eager: bool = False) -> str | None:
    """What is wrong with a server's arguments on any machine."""
    words = _exposed(server)
    sealed = {name for name, value in server.env.items() if REFERENCE.search(value)}
    sealed |= {server.credential_target} if server.auth_ref else set()
    own = next((use[0] for word in words for use in VARIABLE.finditer(word) if use[1] in sealed), None)
    label = own or named_secret(words) or typed_secret(words, eager=eager)
    return label and refusal(label)


def problem(server: McpServer, host_id: int | None = None) -> str | None:
    """What is wrong with a server's arguments, once the account and the shell have filled in ${NAME}."""
    if found := flaw(server):
        return found
    names = sorted({use[1] for word in _exposed(server) for use in VARIABLE.finditer(word)})
    if not names:
        return None
    for account in Account.objects.all():
        if stored := [name for name in names if name in account.env_names]:
            return refusal(f"${{{stored[0]}}}, an encrypted variable of the account {account},")
    exported = nodes.of(host_id).shell.login().variables
    secret = [name for name in names if typed_secret(["", exported.get(name, "")])]
    return refusal(f"${{{secret[0]}}}, as your shell sets it,") if secret else None
