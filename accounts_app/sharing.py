"""Gives an account the settings, skills, agents and CLAUDE.md of its machine's default one."""

from collections.abc import Collection

from core import accounts, audit, changes, nodes
from core.models import Account


def offered(host_id: int | None) -> list[str]:
    if not Account.objects.filter(host=host_id).exists():
        return []
    return nodes.of(host_id).accounts.shareable(accounts.default_on(host_id).config)


def share(*, actor: audit.Actor, account: Account, names: Collection[str]) -> list[str]:
    """Shares the named files, and returns those that were new. Nothing that the account has is replaced."""
    source = accounts.default_on(account.host_id)
    accounts.require_usable(source, actor)
    shared = nodes.of(account.host_id).accounts.share(source.config, account.config, list(names))
    audit.record(actor, "account.share", account, shared=shared)
    changes.announce(accounts.TOPIC)
    return shared
