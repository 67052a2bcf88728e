"""Lends an account to a pool's host. Only a token or a key goes there, and never a login."""

from claude_code.config_folder.config import variables_in
from claude_code.launching import routing
from common.errors import Conflict
from core import accounts, changes, nodes
from core.models import POOL_REPOSITORY, Account, BorrowedAccount
from worktrees.models import Checkout, Worktree


def has_token(account: Account) -> bool:
    own = routing.own_variables(accounts.config_of(account).settings, accounts.variables(account))
    return routing.has_portable_credential(own)


def require_token(account: Account) -> None:
    if not has_token(account):
        raise Conflict(
            f"The account {account} has no token or key of its own, and a login is never copied to a pool. "
            "Run `claude setup-token`, and give the account the result as CLAUDE_CODE_OAUTH_TOKEN on the "
            "Accounts page. Or choose an account that has an API key.",
            code="NO_TOKEN",
        )


def lend(account: Account, worktree: Worktree | Checkout, *, is_billed: bool = True) -> None:
    """Gives the account a folder on the worktree's host, with its trust in the project."""
    project, host_id = worktree.project, worktree.pool_host_id
    assert host_id
    if BorrowedAccount.objects.get_or_create(host_id=host_id, account=account)[1]:
        changes.announce(accounts.TOPIC)
    is_trusted = account.host_id == project.host_id and nodes.of(account.host_id).pools.trusts(
        account.config, project.path
    )
    # The rest of a settings file may name a git credential.
    variables = routing.routing_in(variables_in(accounts.config_of(account).settings)) if is_billed else {}
    trusted = [POOL_REPOSITORY, str(worktree.path)] if is_trusted else []
    worktree.node.pools.lend(account.borrowed_on(host_id).config, variables, trusted)
