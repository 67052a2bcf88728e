"""Whether a request proves a trigger's secret, and what its payload then is."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

FORM_START = b"payload=%7b"  # a webhook whose content type is a form


@dataclass(frozen=True)
class Proof:
    """A request's payload, once it has shown that its sender knows the secret."""

    payload: bytes
    is_signed: bool  # otherwise it carried the secret itself

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.payload).hexdigest()


def prove(secret: str, headers: Mapping[str, str], body: bytes) -> Proof | None:
    payload = body
    if body[: len(FORM_START)].lower() == FORM_START:
        payload = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    if signature := headers.get("X-Hub-Signature-256"):
        # Of a form, GitHub signs the whole, and Gitea the JSON inside it.
        for signed in {body, payload}:
            if _is_same(
                signature.lower(), "sha256=" + hmac.new(secret.encode(), signed, "sha256").hexdigest()
            ):
                return Proof(payload, is_signed=True)
        return None
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    is_proven = scheme.lower() == "bearer" and _is_same(token.strip(), secret)
    return Proof(payload, is_signed=False) if is_proven else None


def _is_same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
