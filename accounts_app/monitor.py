"""Keeps each account's state true: notices trouble, shows its card, and lets sessions go on after it."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts_app import account_cards, limits, login_terminal, logins, stalls
from accounts_app.models import QUOTA_TOPIC, AccountState, Stall
from claude_code.terminal import screen
from common.errors import Refusal, Unavailable
from core import accounts, changes
from core.keys import KeyProblem
from core.lanes import Lanes
from core.models import Account
from inbox import cards
from node.accounts.data import UnusableConfig
from node.observing.data import Observation
from sessions_app.models import SESSIONS_TOPIC, Session
from sessions_app.monitoring import observations

TICK_S = 2.0
CALM_S = 20.0
LOGGED_OUT_PROBE_S = 10.0
ROUTINE_PROBE_S = 1800.0
OWN_RESTART = timedelta(minutes=2)  # at a reset that it knows of, the CLI goes on by itself

_lanes = Lanes("account monitor of a host")


class AccountMonitor(changes.Reactor):
    topics = {SESSIONS_TOPIC, QUOTA_TOPIC, accounts.TOPIC}

    def __init__(self) -> None:
        super().__init__("account monitor", self._tick, gather_s=1.0)
        self._probed_at: dict[int, float] = {}
        self._started_at = time.monotonic()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with observations.listening(self.wake, _trouble_in), super().running():
            yield

    def _tick(self) -> float:
        sessions = list(stalls.billed_sessions())
        _notice_retries(sessions)
        login_terminal.tidy()
        self._probe_logins({row.resolved_account_id for row in sessions if row.waiting_for == screen.LOGIN})
        lasting = [stall for stall in stalls.current().select_related("session") if _lasts(stall)]
        is_troubled = _keep_cards(lasting)
        return TICK_S if is_troubled else CALM_S

    def _probe_logins(self, awaited: set[int | None]) -> None:
        """A login that was never there is no news, until a session waits for it."""
        for account in Account.objects.select_related("state"):
            state = getattr(account, "state", AccountState())
            is_urgent = account.pk in awaited or state.logged_out_since is not None
            last = self._probed_at.get(account.pk, -LOGGED_OUT_PROBE_S if is_urgent else self._started_at)
            if state.is_login_refused or time.monotonic() - last < (
                LOGGED_OUT_PROBE_S if is_urgent else ROUTINE_PROBE_S
            ):
                continue
            self._probed_at[account.pk] = time.monotonic()
            has_expired = bool(state.login_expires_at and state.login_expires_at < timezone.now())
            probe = functools.partial(_probe_login, account, is_missed=account.pk in awaited or has_expired)
            _lanes.run(account.host_id, account.pk, probe)


def _probe_login(account: Account, *, is_missed: bool) -> None:
    with contextlib.suppress(Refusal):
        if logins.is_logged_in(account):
            logins.note_logged_in(account.pk)
        elif is_missed:
            logins.note_logged_out(account.pk, is_refused=False)


def _trouble_in(seen: Observation) -> tuple[bool, bool]:
    return seen.is_retrying_at_limit, _is_answered(seen)


def _is_answered(seen: Observation) -> bool:
    """Whether the model has responded in a turn that is under way."""
    turn = seen.open_turn
    return bool(turn and turn.responses and turn.failure is None and not seen.is_retrying_at_limit)


def _notice_retries(sessions: list[Session]) -> None:
    for session in sessions:
        seen = observations.latest(session.launch_id)
        if seen and seen.is_retrying_at_limit and session.resolved_account_id:
            with transaction.atomic():
                if not stalls.current().filter(session=session).exists():
                    stalls.begin(session, Stall.Cause.LIMIT, has_given_up=False)
                    limits.reached(session.resolved_account_id, None)


def _lasts(stall: Stall) -> bool:
    """Ends a stall whose cause has passed, and returns whether it has not."""
    seen = observations.latest(stall.launch_id)
    if seen and _is_answered(seen):
        stalls.recover(stall)
    elif seen and seen.is_at_rest and not seen.ended_turns and not stall.has_given_up:
        stalls.end(stall, goes_on=False)  # its turn ended just as the retries were noticed
    elif _has_passed(stall, stall.session.resolved_account_id or 0):
        stalls.end(stall, goes_on=True)
    else:
        return True
    return False


def _has_passed(stall: Stall, account_id: int) -> bool:
    state = AccountState.objects.filter(pk=account_id).first() or AccountState()
    if stall.cause == Stall.Cause.LOGIN:
        return state.logged_out_since is None
    if state.limited_until is None:
        return True
    if state.is_reset_known:
        return state.limited_until + OWN_RESTART <= timezone.now()
    return state.is_waiting and state.limited_until <= timezone.now()


def _keep_cards(stalled: list[Stall]) -> bool:
    """Returns whether any account is in trouble."""
    wanted, is_troubled = set(), bool(stalled)
    for state in AccountState.objects.select_related("account"):
        own = [stall for stall in stalled if stall.session.resolved_account_id == state.pk]
        is_troubled |= bool(state.logged_out_since or state.limited_until)
        if state.logged_out_since:
            _show(account_cards.show_login, state)
            wanted.add((account_cards.LOGIN, str(state.pk)))
        if _asks_about_limit(state, [stall for stall in own if stall.cause == Stall.Cause.LIMIT]):
            _show(account_cards.show_limit, state)
            wanted.add((account_cards.LIMIT, str(state.pk)))
    for card in cards.pending().filter(kind__in=(account_cards.LIMIT, account_cards.LOGIN)):
        if (card.kind, card.key) not in wanted:
            cards.close(card)
    return is_troubled


def _show(show_card: Callable[[AccountState], None], state: AccountState) -> None:
    """A card reads the files of its account's machine. One that comes too late is closed by the next tick."""

    def show() -> None:
        with contextlib.suppress(KeyProblem, UnusableConfig, Unavailable):
            show_card(state)

    _lanes.run(state.account.host_id, (show_card, state.pk), show)


def _asks_about_limit(state: AccountState, stalled: list[Stall]) -> bool:
    if state.limited_until is None:
        return False
    if state.limited_until <= timezone.now():
        if not stalled:
            limits.lift(state.pk, only_if_over=True)
        if not stalled or state.is_reset_known:
            return False
    answered_at = state.answered_at
    if answered_at is None or state.is_waiting:
        return answered_at is None
    # The sessions of that time were moved, so only a later one asks again.
    return any((stall.session.last_launch.started_at or answered_at) > answered_at for stall in stalled)
