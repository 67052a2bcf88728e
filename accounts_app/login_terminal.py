"""Logs an account in through a terminal on its machine, and notes the success."""

import contextlib
import dataclasses

from accounts_app import logins
from accounts_app.models import AccountState
from common.errors import Refusal
from core import accounts, audit, changes, nodes, placement
from core.models import Account
from node.accounts.data import LoginScreen

LIFETIME_S = 15 * 60
MAX_TIDIED = 100

_without_logins: set[int | None] = set()  # hosts that need not be asked


def start(*, actor: audit.Actor, account: Account) -> None:
    nodes.of(account.host_id).logins.start(account.pk, account.config, accounts.variables(account))
    _without_logins.discard(account.host_id)
    audit.record(actor, "account.login", account)


def look(account: Account) -> LoginScreen:
    screen = nodes.of(account.host_id).logins.look(account.pk, account.config)
    if screen.has_just_succeeded:
        AccountState.objects.filter(account=account).update(login_expires_at=None)
        logins.note_logged_in(account.pk)
        changes.announce(accounts.TOPIC)
    return screen if (screen.url or "").startswith("https://") else dataclasses.replace(screen, url=None)


def type_line(account: Account, text: str) -> None:
    nodes.of(account.host_id).logins.type_line(account.pk, text)


def close(account: Account) -> None:
    nodes.of(account.host_id).logins.close(account.pk)


def tidy() -> None:
    """Notices a login that nobody watched to its end, and closes those that were left open."""
    hosts = set(placement.choices().values_list("pk", flat=True)) - _without_logins
    _without_logins.update(hosts)  # before asking, so that a login which starts meanwhile is not missed
    answers = nodes.ask_each([None, *hosts], lambda host_id: nodes.of(host_id).logins.list_open())
    _without_logins.difference_update(host_id for host_id in hosts if answers.get(host_id) != [])
    for host_id, open_logins in answers.items():
        for login in open_logins[:MAX_TIDIED]:
            account = Account.objects.filter(pk=login.account_id, host=host_id).first()
            with contextlib.suppress(Refusal):  # it has just been closed, or its host has gone offline
                if account and login.has_ended:
                    look(account)
                if account is None or login.age_s > LIFETIME_S:
                    nodes.of(host_id).logins.close(login.account_id)
