"""Gives an account the default one's settings, skills, agents and CLAUDE.md."""

from collections.abc import Collection

from core import accounts, audit, changes, nodes
from core.models import Account


def offered() -> list[str]:
    return nodes.local().accounts.shareable(accounts.default().config)


def share(*, actor: audit.Actor, account: Account, names: Collection[str]) -> list[str]:
    """Shares the named files, and returns those that were new. Nothing that the account has is replaced."""
    shared = nodes.local().accounts.share(accounts.default().config, account.config, list(names))
    audit.record(actor, "account.share", account, shared=shared)
    changes.announce(accounts.TOPIC)
    return shared
