"""Gives an account the default one's settings, skills, agents and CLAUDE.md."""

from collections.abc import Collection

from claude_code.config_folder import homes
from common.files import FileError
from core import accounts, audit, changes
from core.models import Account


def offered() -> list[str]:
    folder = accounts.default().config.path
    return [name for name in homes.SHAREABLE if (folder / name).exists()]


def share(*, actor: audit.Actor, account: Account, names: Collection[str]) -> list[str]:
    """Returns what was shared. Nothing that the account already has is replaced."""
    source, target = accounts.default().config, account.config
    if source.path.resolve() == target.path.resolve():
        return []
    try:
        shared = [name for name in homes.SHAREABLE if name in names and homes.share(source, target, name)]
        if homes.SETTINGS in names:
            homes.copy_trust(source, target)
    except OSError as error:
        raise FileError(f"{target.path} could not be written", error) from error
    audit.record(actor, "account.share", account, shared=shared)
    changes.announce(accounts.TOPIC)
    return shared
