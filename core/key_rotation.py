"""Moves every stored secret to a new key, in steps of which each may be the last.

1. The new key is written beside the old one. From then on it seals, and both open.
2. One transaction encrypts every row again.
3. The old key joins the earlier ones, which older backups need, and the new one takes its name.

Run again after a crash, it goes on with the same new key.
"""

import os
import secrets

from django.conf import settings
from django.db import transaction

from common import files, home
from common.errors import Refusal
from core import audit, keys, sealing


def rotate(*, actor: audit.Actor, new_key: keys.EncryptionKey | None = None) -> int:
    """Encrypts every secret with a new key, and returns how many.

    `new_key` is for a key kept in a variable.
    """
    with home.locked(settings.HOME / "rotation.lock"):
        count = _rotate_variable(new_key) if os.environ.get(keys.VARIABLE) else _rotate_file(new_key)
    audit.record(actor, "key.rotate", secrets=count)
    return count


def _rotate_file(new_key: keys.EncryptionKey | None) -> int:
    if new_key:
        raise Refusal(f"The key is the home's {keys.FILE}, so a new one is made for you. Leave the flag out.")
    keys.verify()
    present, pending, previous = (
        settings.HOME / name for name in (keys.FILE, keys.NEXT_FILE, keys.PREVIOUS_FILE)
    )
    home.create_once(pending, secrets.token_hex(32) + "\n")
    _sync_folder()
    newest, *earlier = keys.ring()
    count = _reseal(newest)
    files.replace_whole(previous, keys.as_file(earlier))
    _sync_folder()
    pending.replace(present)
    _sync_folder()
    return count


def _rotate_variable(new_key: keys.EncryptionKey | None) -> int:
    if new_key is None:
        raise Refusal(
            f"The key is in {keys.VARIABLE}. Put a new one in another variable, and pass --new-key-env."
        )
    try:
        with home.locked(settings.HOME / "server.lock", wait=False):
            return _reseal(new_key)
    except BlockingIOError:
        raise Refusal("Stop the server first: it would go on using the key in its environment.") from None


@transaction.atomic
def _reseal(new_key: keys.EncryptionKey) -> int:
    count = 0
    for column, rows in keys.sealed_rows():
        for row in rows.exclude(**{f"{column}__startswith": new_key.prefix}).select_for_update():
            sealing.seal(row, column, sealing.unseal(row, column), key=new_key)
            row.save(update_fields=[column])
            count += 1
    return count


def _sync_folder() -> None:
    folder = os.open(settings.HOME, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
