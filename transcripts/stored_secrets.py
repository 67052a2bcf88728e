"""Tells the masking which secrets Commander stores, so that they are hidden wherever an agent printed them.

They are the vault's present and replaced secrets, integrations' secrets, accounts' credentials and
people's forge tokens.
"""

import contextlib
import functools
import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterable
from typing import Any

from django.db import models

from claude_code.transcript import masking
from core import accounts, changes, kept_queries, keys, sealing

CREDENTIAL = re.compile(r"(TOKEN|KEY|SECRET|PASSWORD)$|_TOKEN_")
# A local model's server takes any key, so its accounts hold a word such as "ollama" or "not-needed".
PLACEHOLDER = re.compile(r"ANTHROPIC_(API_KEY|AUTH_TOKEN)=[A-Za-z_-]{0,15}")
IDLE_S = 60.0

Opener = Callable[[str], Iterable[str]]

# By table: the secrets in one of its opened ciphertexts.
OPENERS: dict[str, Opener] = {
    "vault_entries": lambda secret: [secret],
    "vault_replaced_secrets": lambda secret: [secret],
    "profiles": lambda token: [token],
    "external_integrations": lambda fields: json.loads(fields).values(),
    "accounts": lambda env: [
        value
        for name, value in json.loads(env).items()
        if CREDENTIAL.search(name) and not PLACEHOLDER.fullmatch(f"{name}={value}")
    ],
}

_loading = threading.Lock()
_opened: dict[str, list[str]] = {}  # by ciphertext


def load() -> str:
    """Brings this process's masking up to date. Returns a fingerprint that changes whenever that does."""
    global _opened
    with _loading:
        opened = _opened if _all_ciphertexts() == _opened.keys() else _open_all()
        if opened != _opened:
            masking.set_stored_secrets(secret for secrets in opened.values() for secret in secrets)
            _opened = opened
    ciphertexts = sorted(ciphertext for ciphertext, secrets in opened.items() if secrets)
    return hashlib.sha256(json.dumps([masking.VERSION, ciphertexts]).encode()).hexdigest()


@functools.cache
def _ciphertext_queries() -> list[Callable[[], kept_queries.Rows]]:
    return [kept_queries.rows_of(functools.partial(rows.values_list, column)) for column, rows in _sealed()]


def _all_ciphertexts() -> set[str]:
    return {ciphertext for query in _ciphertext_queries() for (ciphertext,) in query()}


def _sealed() -> list[tuple[str, models.QuerySet[Any]]]:
    return [(column, rows) for column, rows in keys.sealed_rows() if rows.model._meta.db_table in OPENERS]


def _open_all() -> dict[str, list[str]]:
    opened = {}
    for column, rows in _sealed():
        for row in rows.only(column):
            ciphertext = getattr(row, column)
            with contextlib.suppress(keys.KeyProblem):  # `doctor` reports it
                opened[ciphertext] = _opened[ciphertext] if ciphertext in _opened else _open(row, column)
    return opened


def forget() -> None:
    """Drops the secrets from memory, until the next `load`."""
    with _loading:
        _opened.clear()
        masking.set_stored_secrets([])


def _open(row: models.Model, column: str) -> list[str]:
    return list(OPENERS[row._meta.db_table](sealing.unseal(row, column)))


class SecretsReloader(changes.Reactor):
    """Keeps the server's masking current for text that comes from no transcript, such as a card's."""

    topics = {"vault", "integrations", accounts.TOPIC}

    def __init__(self) -> None:
        super().__init__("stored secrets", self._reload)

    def _reload(self) -> float:
        load()
        return IDLE_S
