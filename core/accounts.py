"""Accounts: their folders, their encrypted variables and their logins."""

import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from claude_code.config_folder.config import Config, ConfigDir
from claude_code.launching import routing
from common.errors import Conflict, Forbidden, Refusal
from core import audit, changes, deletion, keys, nodes, placement, sealing, transactions
from core.models import Account, BorrowedAccount, Host
from node.shell.data import NoProgram, ProbeFailed
from node.wire.data import HostUnreachable

TOPIC = "accounts"
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")
MAX_VARIABLES_BYTES = 64 * 1024


@dataclass(frozen=True)
class AccountStatus:
    logged_in: bool | None  # None when it could not be found out
    method: str
    detail: str
    stray_variables: list[str]


def seed() -> None:
    if not Account.objects.exists():
        own = nodes.local().accounts.users_own()
        Account.objects.create(
            name="Default", config_dir=own.folder, names_config_dir=own.is_named, is_default=True
        )


def default() -> Account:
    return Account.objects.get(is_default=True)


def folders(*, with_destroyed: bool = True) -> list[Account]:
    """Every config folder, as an account: each one's own, and then those that pools' hosts have borrowed."""
    own = {account.pk: account for account in Account.objects.all()}
    loans = BorrowedAccount.objects.filter(account__in=own).values_list("account", "host")
    if not with_destroyed:
        loans = loans.exclude(host__phase=Host.Phase.GONE)
    return [*own.values(), *(own[account_id].borrowed_on(host_id) for account_id, host_id in loans)]


def default_on(host_id: int | None) -> Account:
    """A host's own account, whoever may use it: the default, or its first. To bill one, see `default_for`."""
    if account := Account.objects.filter(host=host_id).order_by("-is_default", "pk").first():
        return account
    raise Conflict("This project's host has no account. Add one on the Accounts page.", code="NO_ACCOUNT")


def usable_by(user: User | None) -> QuerySet[Account]:
    """The shared accounts, and the user's private ones."""
    return Account.objects.filter(Q(owner=None) | Q(owner=user.pk if user else 0))


def find_default_for(user: User | None, host_id: int | None) -> Account | None:
    there = usable_by(user).filter(host=host_id).order_by("-is_default", "pk")
    return (user and there.filter(default_of=user.pk).first()) or there.first()


def default_for(user: User | None, host_id: int | None) -> Account:
    """The account of a person's sessions on a host, unless they name one: their own choice, or the host's."""
    if account := find_default_for(user, host_id):
        return account
    raise Forbidden(
        f"The account {default_on(host_id)} is private, and this machine has no other for you. "
        "Ask an admin to add one.",
        code="PRIVATE_ACCOUNT",
    )


def require_usable(account: Account, *involved: audit.Actor | None) -> None:
    """Refuses a private account, unless its owner is the one person among those involved."""
    if account.owner_id and {one.pk for one in involved if isinstance(one, User)} != {account.owner_id}:
        raise Forbidden(
            f"The account {account} is private to {account.owner}, and runs only their own sessions and "
            "prompts. Use a session on another account.",
            code="PRIVATE_ACCOUNT",
        )


def release_owner(user: User) -> None:
    if names := ", ".join(user.private_accounts.values_list("name", flat=True)):
        raise Conflict(
            f"These accounts are private to {user}: {names}. Delete them or give them another owner first.",
            code="IN_USE",
        )


def variables(account: Account) -> dict[str, str]:
    stored: dict[str, str] = json.loads(sealing.unseal(account, "env_enc")) if account.env_enc else {}
    return stored


def config_of(account: Account) -> Config:
    """What the account's config folder holds now."""
    return nodes.of(account.host_id).accounts.read_config(account.config)


def check_variables(env: Mapping[str, str | None]) -> None:
    for name, value in env.items():
        if not VARIABLE_NAME.fullmatch(name):
            # Not quoted back, since a mistyped line may hold the secret itself.
            raise ValidationError(
                {"env": "A variable's name has letters, digits and _, and no leading digit."}
            )
        if name == "CLAUDE_CONFIG_DIR":
            raise ValidationError({"env": "Set the account's config folder instead of CLAUDE_CONFIG_DIR."})
        if value and "\0" in value:
            raise ValidationError({"env": f"The value of {name} holds a NUL character."})
    if len(json.dumps(env)) > MAX_VARIABLES_BYTES:
        raise ValidationError({"env": f"An account's variables may have {MAX_VARIABLES_BYTES} bytes in all."})


def save(*, actor: audit.Actor, account: Account, env: Mapping[str, str | None] | None = None) -> Account:
    """Creates or changes an account.

    `env` is merged into the stored variables, None removes one, and white space alone changes nothing.
    """
    env = {name: value for name, value in (env or {}).items() if not (value and value.isspace())}
    placement.check(account)
    if account.is_default and account.host_id:
        raise ValidationError({"is_default": "The default account is one of the server's own machine."})
    check_variables(env)
    account.full_clean(validate_constraints=False)
    if not Account.objects.filter(pk=account.pk, config_dir=account.config_dir).exists():
        _settle_folder(account)  # before the transaction, since a host may be slow to answer
    return _store(actor, account, env)


@transaction.atomic
def _store(actor: audit.Actor, account: Account, env: Mapping[str, str | None]) -> Account:
    before = Account.objects.select_for_update().filter(pk=account.pk).first()
    if before:
        account.env_enc, account.env_names = before.env_enc, before.env_names
        if before.is_default and not account.is_default:
            raise ValidationError({"is_default": "Make another account the default instead."})
    account.validate_unique()
    if account.is_default:
        Account.objects.exclude(pk=account.pk).update(is_default=False)
    account.save()
    if env:
        _merge_variables(account, env)
    if account.owner_id:
        account.default_of.exclude(user=account.owner_id).update(default_account=None)
    action = "account.change" if before else "account.create"
    private = {"private_to": str(account.owner)} if account.owner_id else {}
    audit.record(actor, action, account, config_dir=account.config_dir, variables=sorted(env), **private)
    changes.announce(TOPIC)
    return account


def _settle_folder(account: Account) -> None:
    node, typed, name = nodes.of(account.host_id), account.config_dir, slugify(account.name)

    def make() -> ConfigDir:
        new_folder = node.home / "accounts" / f"{name}-{secrets.token_hex(3)}"
        return node.accounts.make_folder(typed or str(new_folder))

    try:  # as one question, since the new folder's name is another each time
        config = transactions.outside((account.host_id, typed, name), make) if account.host_id else make()
    except HostUnreachable:
        raise
    except Refusal as refusal:
        raise ValidationError({"config_dir": str(refusal)}) from None
    account.config_dir, account.names_config_dir = config.folder, config.is_named


def _merge_variables(account: Account, env: Mapping[str, str | None]) -> None:
    # Naming every stored variable needs none of them back, which is how a damaged row is fixed.
    kept = {} if set(account.env_names) <= env.keys() else variables(account)
    merged = {name: value for name, value in {**kept, **env}.items() if value is not None}
    check_variables(merged)
    account.env_names, account.env_enc = sorted(merged), ""
    if merged:
        sealing.seal(account, "env_enc", json.dumps(merged))
    account.save(update_fields=["env_enc", "env_names"])


@transaction.atomic
def delete(*, actor: audit.Actor, account: Account) -> None:
    """Deletes an account. Its config folder stays."""
    if account.is_default:
        raise Conflict("The default account cannot be deleted. Make another the default first.")
    deletion.check(account)
    audit.record(actor, "account.delete", account)
    account.delete()
    changes.announce(TOPIC)


def stray_variables(account: Account) -> dict[str, str]:
    """Routing that the user's shell or the server's environment sets, and that this account does not."""
    offered = nodes.of(account.host_id).shell.routing_variables()
    own = {*account.env_names, *routing.own_variables(config_of(account).settings, {})}
    return {name: value for name, value in offered.items() if name not in own}


def copy_shell_variables(*, actor: audit.Actor, account: Account) -> Account:
    return save(actor=actor, account=account, env=stray_variables(account))


def status(account: Account) -> AccountStatus:
    stray: list[str] = []
    try:
        stray = sorted(stray_variables(account))
        login = nodes.of(account.host_id).accounts.login_state(account.config, variables(account))
    except (ProbeFailed, NoProgram, HostUnreachable, keys.KeyProblem) as error:
        return AccountStatus(None, "", str(error), stray)
    detail = "" if login.logged_in else "Log in on the Accounts page."
    return AccountStatus(login.logged_in, login.method, detail, stray)
