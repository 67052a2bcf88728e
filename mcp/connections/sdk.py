"""Commander's side of `sdk_script.py`: what it is given, and how its answer is read."""

import dataclasses
import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from common import processes
from common.errors import Conflict, Refusal, Unavailable
from core import sealing
from mcp.inline_secrets import unmarked
from mcp.models import McpServer
from vault import entries

SCRIPT = Path(__file__).with_name("sdk_script.py")
TIMEOUT_S = 45
NONCE_BYTES, KEY_BYTES = 12, 32
PASSED_ON = re.compile(r"(?i:(?:https?|all|no)_proxy)|SSL_CERT_(?:FILE|DIR)|LD_LIBRARY_PATH")
WELL_KNOWN = re.compile(r"/\.well-known/(?:oauth-authorization-server|openid-configuration)")
SDK_ADVICE = re.compile(r"\. [^.]*ServerSettings.*", re.DOTALL)  # meant for a programmer
ADVICE = {
    "needs_client": "An admin can register Commander with it, and enter that client on the server's page.",
    "insecure_server_url": "Signing in needs HTTPS, for the server and for Commander, except on localhost.",
    "resource_mismatch": "Check the server's address, or have an admin set its OAuth resource.",
    "unsafe_url": "If it is meant, an admin can enter it as the server's authorization server.",
    "client_rejected": "An admin can check the client's id and secret on the server's page.",
}


class SignInNeeded(Conflict):
    """The authorization server no longer honours a grant."""

    code = "CONNECTION_EXPIRED"


@dataclass(frozen=True)
class Setup:
    """What an admin has said about signing in to a server."""

    address: str
    issuer: str
    resource: str
    scope: str
    client_id: str
    client_secret: str = field(repr=False)

    @classmethod
    def of(cls, server: McpServer) -> "Setup":
        name = server.client_secret_entry
        return cls(
            address=unmarked(server.endpoint),
            issuer=WELL_KNOWN.sub("", server.authorization_server),
            resource=server.resource,
            scope=server.sign_in_scope or server.scope,
            client_id=server.client_id,
            client_secret=sealing.unseal(entries.named(name), "secret_enc") if name else "",
        )


@dataclass(frozen=True)
class Tokens:
    """A grant's present tokens. `record` is the SDK's own, with the refresh token and where it may go."""

    access_token: str = field(repr=False)
    issued_at: float
    expires_at: float | None
    can_refresh: bool
    scope: str
    issuer: str
    record: str = field(repr=False)


def run(step: str, setup: Setup, **arguments: str) -> dict[str, Any]:
    """Takes a step, and gives its result. Raises a Refusal."""
    with tempfile.TemporaryFile() as file:
        return run_into(file.fileno(), os.urandom(KEY_BYTES), step, setup, **arguments)


def run_into(descriptor: int, key: bytes, step: str, setup: Setup, **arguments: str) -> dict[str, Any]:
    """Like `run`, but the answer stays in that file, where `answer_in` finds it after a crash."""
    request = {
        "step": step,
        "arguments": {"setup": dataclasses.asdict(setup), **arguments},
        "timeout_s": TIMEOUT_S,
        "descriptor": descriptor,
        "key": key.hex(),
    }
    os.ftruncate(descriptor, 0)
    processes.run_detached(
        [sys.executable, "-I", str(SCRIPT)],
        env={name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)},
        stdin=json.dumps(request).encode(),
        pass_fds=[descriptor],
    )
    answer = answer_in(descriptor, key)
    if "result" not in answer:
        raise _refusal(**answer.get("failure", {}))
    return dict(answer["result"])


def answer_in(descriptor: int, key: bytes) -> dict[str, Any]:
    """What a step has left in a file. Nothing if it did not finish, or had another key."""
    content = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
    try:
        return dict(json.loads(AESGCM(key).decrypt(content[:NONCE_BYTES], content[NONCE_BYTES:], None)))
    except (InvalidTag, ValueError):
        return {}


def _refusal(
    message: str = "The step did not finish", reason: str = "", kind: str = "unavailable"
) -> Refusal:
    said = "The sign-in was declined" if reason == "access_denied" else SDK_ADVICE.sub("", message)
    text = f"{entries.printable(said)[:300]}. {ADVICE.get(reason, '')}".strip()
    if kind == "expired":
        return SignInNeeded(text)
    return Unavailable(text) if kind == "unavailable" else Refusal(text, code="SIGN_IN_FAILED")
