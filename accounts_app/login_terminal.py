"""Logs an account in through a terminal on its machine, and notes the success."""

import contextlib

from accounts_app import logins
from accounts_app.models import AccountState
from common.errors import Refusal
from core import accounts, audit, changes, nodes
from core.models import Account
from node.accounts.data import LoginScreen

LIFETIME_S = 15 * 60


def start(*, actor: audit.Actor, account: Account) -> None:
    nodes.local().logins.start(account.pk, account.config, accounts.variables(account))
    audit.record(actor, "account.login", account)


def look(account: Account) -> LoginScreen:
    screen = nodes.local().logins.look(account.pk, account.config)
    if screen.has_just_succeeded:
        AccountState.objects.filter(account=account).update(login_expires_at=None)
        logins.note_logged_in(account.pk)
        changes.announce(accounts.TOPIC)
    return screen


def tidy() -> None:
    """Notices a login that nobody watched to its end, and closes those that were left open."""
    for login in nodes.local().logins.list_open():
        account = Account.objects.filter(pk=login.account_id).first()
        if account and login.has_ended:
            with contextlib.suppress(Refusal):  # it has just been closed
                look(account)
        if account is None or login.age_s > LIFETIME_S:
            nodes.local().logins.close(login.account_id)
