"""An account's two cards: it is at its limit, or its login has expired. Each speaks for all its sessions."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from accounts_app import limits, logins, moving, stalls
from accounts_app.models import QUOTA_TOPIC, AccountState
from claude_code.terminal import screen
from common.errors import Conflict, NotFound, Refusal
from core import accounts, audit, changes
from core.keys import KeyProblem
from core.models import Account, Host
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from sessions_app.models import Launch, Session
from usage import options
from worktrees.pooled import borrowing

LIMIT, LOGIN = "account_limit", "account_login"
MOVE = "move:"
MAX_OFFERED = 4


def show_limit(state: AccountState) -> None:
    account = state.account
    sessions = _limited_sessions(account.pk)
    titles = [session.title for session in sessions]
    moves = [
        Action(f"{MOVE}{other.pk}", f"Continue on {other}", "plain" if index else "primary")
        for index, other in enumerate(_alternatives(account, sessions))
    ]
    if titles and not moves:
        moves = [Action("accounts", "Add an account", link="/accounts")]
    wait = Action("wait", "Wait for the reset" if state.is_reset_known else "Wait five minutes")
    cards.keep_current(
        kind=LIMIT,
        key=str(account.pk),
        title=f"{account} is at its limit{_for_models(state)}",
        summary=f"{_reset(state)} {_named(titles)}",
        actions=[*moves, wait, Action("retry", "Try again now")],
    )


def _limited_sessions(account_id: int) -> list[Session]:
    """The account's sessions that its limit covers, oldest first."""
    sessions = stalls.billed_sessions().filter(resolved_account=account_id).order_by("id")
    return [session for session in sessions if limits.applies_to(session)]


def _for_models(state: AccountState) -> str:
    return f" for {' and '.join(state.limited_models)}" if state.limited_models else ""


def _alternatives(account: Account, sessions: Sequence[Session]) -> list[Account]:
    """The accounts that can take most of these sessions. One in a pool needs a token, from any machine.

    A private account is offered only if all of the sessions are its owner's.
    """
    launches = Launch.objects.filter(pk__in=[session.launch_id for session in sessions])
    in_pools = launches.filter(host__phase=Host.Phase.READY).count()

    def taken_by(other: Account) -> int:
        beside = len(sessions) - in_pools if other.host_id == account.host_id else 0
        return beside + (in_pools if in_pools and _has_token(other) else 0)

    owner = sessions[0].owner if len({session.owner_id for session in sessions}) == 1 else None
    others = accounts.usable_by(owner).exclude(pk=account.pk).exclude(state__limited_until__gt=timezone.now())
    taken = {other: taken_by(other) for other in others.filter(state__logged_out_since=None)}
    able = [other for other, count in taken.items() if count]
    return sorted(able, key=lambda other: (_seems_unused(other), -taken[other]))[:MAX_OFFERED]


def _has_token(account: Account) -> bool:
    try:
        return borrowing.has_token(account)
    except (KeyProblem, Refusal):
        return False


def _seems_unused(account: Account) -> bool:
    """From its files, since asking the CLI is slow. It only decides the order."""
    try:
        return logins.needs_login(account) and not accounts.config_of(account).state.has_logged_in
    except (KeyProblem, Refusal):
        return True


def _reset(state: AccountState) -> str:
    if not state.is_reset_known or state.limited_until is None:
        return "The API refuses it (429), and names no reset time."
    local = state.limited_until.astimezone(options.time_zone(options.TIME_ZONE.get()))
    return f"It resets at {local:%H:%M %Z} on {local:%A}."


def _named(titles: Sequence[str]) -> str:
    count = f"{len(titles)} sessions run" if len(titles) > 1 else "One session runs"
    return f"{count} on it: {', '.join(titles)}." if titles else "No session runs on it."


def _target(given: Answer) -> Account | None:
    if not given.decision.startswith(MOVE):
        return None
    if target := Account.objects.filter(pk=given.decision.removeprefix(MOVE)).first():
        return target
    raise NotFound("That account has been deleted. Choose another.")


def check_limit(card: Card, given: Answer) -> Answer:
    if target := _target(given):
        logins.require(target)
    return given


def answer_limit(actor: audit.Actor, card: Card, given: Answer) -> None:
    account_id = int(card.key)
    for account in filter(None, [Account.objects.filter(pk=account_id).first(), _target(given)]):
        accounts.require_usable(account, actor)
    if given.decision == "retry":
        limits.lift(account_id)
        return
    state = AccountState.objects.filter(pk=account_id)
    state.update(answered_at=timezone.now(), is_waiting=given.decision == "wait")
    if given.decision == "wait":
        state.filter(is_reset_known=False).update(limited_until=timezone.now() + limits.GUESS)
    changes.announce(QUOTA_TOPIC)
    if target := _target(given):
        transaction.on_commit(lambda: _move_all(actor, account_id, target))


def _move_all(actor: audit.Actor, account_id: int, target: Account) -> None:
    if failures := moving.move_all(actor=actor, sessions=_limited_sessions(account_id), account=target):
        AccountState.objects.filter(pk=account_id).update(answered_at=None)  # the card comes back
        changes.announce(QUOTA_TOPIC)
        raise Conflict(f"Not every session was moved. {' '.join(failures)}", code="NOT_ALL_MOVED")


def show_login(state: AccountState) -> None:
    account = state.account
    if logins.needs_login(account):
        title = f"Log in to {account}"
        summary = "Its login has expired, or it has none. Its sessions go on once you have logged in."
        remedy = Action("login", "Log in", "primary", link=f"/accounts?login={account.pk}")
    else:
        title = f"The API refuses the credential of {account}"
        summary = "Replace its key or token, then stop and resume its sessions."
        remedy = Action("accounts", "Open Accounts", "primary", link="/accounts")
    again = [Action("retry", "Try again now")] if state.is_login_refused else []
    cards.keep_current(
        kind=LOGIN, key=str(account.pk), title=title, summary=summary, actions=[remedy, *again]
    )


def answer_login(actor: audit.Actor, card: Card, given: Answer) -> None:
    for account in Account.objects.filter(pk=card.key):
        accounts.require_usable(account, actor)
    logins.note_logged_in(int(card.key))


def explained_sessions() -> set[int]:
    """Sessions that need no card of their own."""
    logged_out = stalls.billed_sessions().filter(
        waiting_for=screen.LOGIN, resolved_account__state__logged_out_since__isnull=False
    )
    return {*stalls.holds(), *logged_out.values_list("pk", flat=True)}
