"""The encryption key: COMMANDER_ENCRYPTION_KEY, or a file in the home."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models

from common import home
from common.errors import Refusal
from core.models import SealedField

VARIABLE = "COMMANDER_ENCRYPTION_KEY"
FILE = "encryption.key"
NEXT_FILE = "encryption.key.next"
PREVIOUS_FILE = "encryption.key.previous"  # every earlier key, one a line, newest first
FORMAT = "v1"
RESTORE_IT = "Restore it from your backup. If no secret is stored yet, remove it and a new one is made."


class KeyProblem(Refusal):
    code = "ENCRYPTION_KEY"


@dataclass(frozen=True)
class EncryptionKey:
    material: bytes = field(repr=False)
    source: str

    @property
    def prefix(self) -> str:
        """How every ciphertext of this key begins."""
        return f"{FORMAT}.{hashlib.sha256(b'commander key id' + self.material).hexdigest()[:8]}."


def location() -> str:
    return VARIABLE if os.environ.get(VARIABLE) else str(settings.HOME / FILE)


def current() -> EncryptionKey:
    """The key that seals."""
    return ring()[0]


def ring() -> list[EncryptionKey]:
    """Every key that opens, newest first. The earlier ones open what was restored from a backup."""
    if text := os.environ.get(VARIABLE):
        return [parse(text, VARIABLE)]
    pending = _read(NEXT_FILE)  # first, since a rotation renames it to the main one
    main = _read(FILE) or _create()
    source = str(settings.HOME / PREVIOUS_FILE)
    earlier = [parse(line, source) for line in (_text_of(PREVIOUS_FILE) or "").split()]
    return [key for key in (pending, main, *earlier) if key]


def as_file(listed: Iterable[EncryptionKey]) -> bytes:
    """What a file of these keys holds."""
    return "".join(dict.fromkeys(f"{key.material.hex()}\n" for key in listed)).encode()


def _read(name: str) -> EncryptionKey | None:
    text = _text_of(name)
    return None if text is None else parse(text, str(settings.HOME / name))


def _text_of(name: str) -> str | None:
    try:
        return Path(settings.HOME, name).read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise KeyProblem(f"The encryption key cannot be read: {error}. Check its owner and mode.") from error


def _create() -> EncryptionKey:
    path = settings.HOME / FILE
    if any(rows.exists() for _, rows in sealed_rows()):
        raise KeyProblem(
            f"The encryption key {path} is missing, and stored secrets need it. "
            f"Restore the file, or set {VARIABLE}."
        )
    return parse(home.stored_secret(path), str(path))


def parse(text: str, source: str, *, remedy: str = RESTORE_IT) -> EncryptionKey:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", text.strip()):
        raise KeyProblem(
            f"The encryption key in {source} is damaged: it must be 64 hexadecimal characters. {remedy}"
        )
    return EncryptionKey(bytes.fromhex(text.strip()), source)


def sealed_rows() -> Iterator[tuple[str, models.QuerySet[Any]]]:
    """Each encrypted column's name, with the rows that hold a ciphertext in it."""
    for model in apps.get_models():
        for column in model._meta.fields:
            if isinstance(column, SealedField):
                yield column.name, model._default_manager.exclude(**{column.name: ""})


def wrong_key(key: EncryptionKey) -> KeyProblem:
    return KeyProblem(
        f"The encryption key in {key.source} is not the one that the stored secrets were encrypted with. "
        "Restore the original key."
    )


def verify() -> None:
    """Raises unless the key is whole and is that of every stored secret."""
    known = ring()
    for column, rows in sealed_rows():
        for key in known:
            rows = rows.exclude(**{f"{column}__startswith": key.prefix})
        if rows.exists():
            raise wrong_key(known[0])
