"""Whether an account's login works."""

from datetime import UTC, datetime

from django.db import transaction
from django.utils import timezone

from accounts_app import limits
from accounts_app.models import QUOTA_TOPIC, AccountState
from common.errors import Conflict
from core import accounts, changes, nodes
from core.models import Account
from node.shell.data import ProbeFailed


def needs_login(account: Account) -> bool:
    """Whether the account has no key, token or cloud of its own."""
    return nodes.of(account.host_id).accounts.needs_login(account.config, accounts.variables(account))


@transaction.atomic
def note_logged_out(account_id: int, *, is_refused: bool) -> None:
    state = limits.locked_state(account_id)
    is_newly_refused = is_refused and not state.is_login_refused
    if state.logged_out_since is None or is_newly_refused:
        state.logged_out_since, state.is_login_refused = timezone.now(), is_refused
        state.save()
        changes.announce(QUOTA_TOPIC)


def note_logged_in(account_id: int) -> None:
    troubled = AccountState.objects.filter(pk=account_id).exclude(logged_out_since=None)
    if troubled.update(logged_out_since=None, is_login_refused=False, login_expires_at=None):
        changes.announce(QUOTA_TOPIC, accounts.TOPIC)


def is_logged_in(account: Account) -> bool:
    """Whether the account can make requests. Asks the CLI, and refuses if that cannot say."""
    if not needs_login(account):
        return True
    login = nodes.of(account.host_id).accounts.login_state(account.config, accounts.variables(account))
    with transaction.atomic():
        state = limits.locked_state(account.pk)
        # Once that time has passed, the CLI no longer names it, and still says that it is logged in.
        if login.expires_at:
            state.login_expires_at = login.expires_at.astimezone(UTC)
            state.save(update_fields=["login_expires_at"])
    expiry: datetime | None = state.login_expires_at
    return login.logged_in and (expiry is None or expiry > timezone.now())


def require(account: Account) -> None:
    try:
        is_usable = is_logged_in(account)
    except ProbeFailed as error:
        raise Conflict(f"Whether {account} is logged in is not known: {error}", code="LOGGED_OUT") from error
    if not is_usable or AccountState.objects.filter(account=account, is_login_refused=True).exists():
        raise Conflict(
            f"The account {account} is not logged in. Log in on the Accounts page first.", code="LOGGED_OUT"
        )
