"""AES-256-GCM for stored secrets.

A ciphertext is `v1.<key id>.<base64 of nonce, data and tag>`. Its table, column and primary key are
authenticated with it, so it opens in no other place.
"""

import base64
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db import models

from core import keys

NONCE_BYTES = 12


class DamagedSecret(keys.KeyProblem):
    code = "DAMAGED_SECRET"


def seal(row: models.Model, column: str, secret: str, *, key: keys.EncryptionKey | None = None) -> None:
    """Sets the column on a row that already has its primary key. The caller saves it."""
    if key is None:
        keys.verify()  # or a wrong key would leave rows that no one key opens
        key = keys.current()
    nonce = os.urandom(NONCE_BYTES)
    data = AESGCM(key.material).encrypt(nonce, secret.encode(), _place(row, column))
    setattr(row, column, key.prefix + base64.b64encode(nonce + data).decode())


def unseal(row: models.Model, column: str) -> str:
    ciphertext: str = getattr(row, column)
    key = next((key for key in keys.ring() if ciphertext.startswith(key.prefix)), None)
    if key is None:
        raise keys.wrong_key(keys.current())
    try:
        data = base64.b64decode(ciphertext.removeprefix(key.prefix), validate=True)
        secret = AESGCM(key.material).decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], _place(row, column))
    except (InvalidTag, ValueError):
        raise DamagedSecret(
            f"The secret of {row._meta.verbose_name} {row} is damaged, or was copied from another row. "
            "Enter it again.",
        ) from None
    return secret.decode()


def _place(row: models.Model, column: str) -> bytes:
    if row.pk is None:
        raise ValueError("A row needs its primary key before a secret can be bound to it.")
    return f"{row._meta.db_table}.{column}:{row.pk}".encode()
