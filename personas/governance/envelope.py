"""The signed wrapper of a manifest. The signature covers the payload's exact text."""

import base64
import json
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from personas.governance.models import Subscription

FORMAT = 1


class ManifestRejected(Exception):
    """A manifest is refused, and changes nothing."""

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state


def encoded(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def _signed_bytes(payload: str) -> bytes:
    return f"commander-manifest-{FORMAT}\n{payload}".encode()


def sign(content: dict[str, Any], key: Ed25519PrivateKey) -> dict[str, Any]:
    payload = json.dumps(content)
    return {
        "format": FORMAT,
        "algorithm": "Ed25519",
        "public_key": encoded(key.public_key().public_bytes_raw()),
        "payload": payload,
        "signature": encoded(key.sign(_signed_bytes(payload))),
    }


def pinned_key(text: str) -> Ed25519PublicKey:
    try:
        return Ed25519PublicKey.from_public_bytes(base64.b64decode(text, validate=True))
    except ValueError:
        raise ManifestRejected(
            Subscription.State.INVALID,
            "The pinned key is not an Ed25519 public key. Copy what `commander manifest key` prints there.",
        ) from None


def verified(envelope: Any, key: Ed25519PublicKey) -> Any:
    """An envelope's content, once its signature is checked.

    The key that it names itself counts for nothing.
    """
    if not isinstance(envelope, dict) or not isinstance(payload := envelope.get("payload"), str):
        raise ManifestRejected(Subscription.State.INVALID, "The answer is not a manifest. Check the address.")
    if envelope.get("format") != FORMAT:
        raise ManifestRejected(
            Subscription.State.INVALID, f"The manifest is not in format {FORMAT}. Upgrade this Commander."
        )
    try:
        key.verify(base64.b64decode(str(envelope.get("signature")), validate=True), _signed_bytes(payload))
        return json.loads(payload)
    except (InvalidSignature, ValueError, RecursionError):
        raise ManifestRejected(
            Subscription.State.TAMPERED,
            "The signature is not the pinned key's: the manifest was altered, or someone else signed it.",
        ) from None
