"""Keeps each account's standing true: notices trouble, shows its card, and lets sessions go on after it."""

import contextlib
import time
from datetime import timedelta

from django.utils import timezone

from accounts_app import account_cards, limits, login_terminal, logins, stalls
from accounts_app.models import QUOTA_TOPIC, Stall, Standing
from claude_code.terminal import screen
from claude_code.transcript import refusals
from common.errors import Refusal
from core import accounts, changes, nodes
from core.keys import KeyProblem
from core.models import Account
from inbox import cards
from node.accounts.data import UnusableConfig
from sessions_app.models import SESSIONS_TOPIC, Session

TICK_S = 2.0
CALM_S = 20.0
LOGGED_OUT_PROBE_S = 10.0
ROUTINE_PROBE_S = 1800.0
SETTLING = timedelta(seconds=stalls.RECORD_WAIT_S + 1)  # a stall is noted just before its cause
OWN_RESTART = timedelta(minutes=2)  # at a reset that it knows of, the CLI goes on by itself


class Keeper(changes.Reactor):
    topics = {SESSIONS_TOPIC, QUOTA_TOPIC, accounts.TOPIC}

    def __init__(self) -> None:
        super().__init__("account keeper", self._tick, gather_s=1.0)
        self._outcomes: dict[str, refusals.Outcomes | None] = {}
        self._probed_at: dict[int, float] = {}
        self._started_at = self._looked_at = time.monotonic()

    def _tick(self) -> float:
        sessions = list(stalls.billed_sessions().select_related("launch"))
        if time.monotonic() - self._looked_at >= TICK_S:
            self._looked_at = time.monotonic()
            self._notice_retries(sessions)
            login_terminal.tidy()
        self._probe_logins({row.resolved_account_id for row in sessions if row.waiting_for == screen.LOGIN})
        stalled = self._follow_stalls()
        is_troubled = _keep_cards(stalled)
        is_busy = any(row.activity != Session.Activity.IDLE for row in sessions)
        return TICK_S if is_busy or is_troubled else CALM_S

    def _notice_retries(self, sessions: list[Session]) -> None:
        for session in sessions:
            if session.activity == Session.Activity.WORKING and session.resolved_account_id:
                with contextlib.suppress(Refusal):
                    is_refused = refusals.is_retrying_at_limit(
                        nodes.local().launches.screen_text(str(session.launch_id))
                    )
                    if is_refused and not stalls.current().filter(session=session).exists():
                        stalls.begin(session, refusals.LIMIT, has_given_up=False)
                        limits.reached(session.resolved_account_id, None)

    def _probe_logins(self, awaited: set[int | None]) -> None:
        """A login that was never there is no news, until a session waits for it."""
        for account in Account.objects.select_related("standing"):
            standing = getattr(account, "standing", Standing())
            is_urgent = account.pk in awaited or standing.logged_out_since is not None
            last = self._probed_at.get(account.pk, -LOGGED_OUT_PROBE_S if is_urgent else self._started_at)
            if standing.is_login_refused or time.monotonic() - last < (
                LOGGED_OUT_PROBE_S if is_urgent else ROUTINE_PROBE_S
            ):
                continue
            self._probed_at[account.pk] = time.monotonic()
            with contextlib.suppress(Refusal):
                if logins.is_logged_in(account):
                    logins.note_logged_in(account.pk)
                elif (
                    account.pk in awaited
                    or (standing.login_expires_at or timezone.now()) < timezone.now() - SETTLING
                ):
                    logins.note_logged_out(account.pk, is_refused=False)

    def _follow_stalls(self) -> list[Stall]:
        """Returns those that last."""
        lasting, known, self._outcomes = [], self._outcomes, {}
        for stall in stalls.current().select_related("session"):
            session, account_id = stall.session, stall.session.resolved_account_id or 0
            outcomes = known.get(session.claude_session_id) or stalls.outcomes_of(session)
            self._outcomes[session.claude_session_id] = outcomes
            latest = outcomes.latest() if outcomes else None
            if latest and not latest.is_error and latest.at > stall.since.timestamp():
                stalls.end(stall, goes_on=False)
                (limits.lift if stall.cause == refusals.LIMIT else logins.note_logged_in)(account_id)
            elif timezone.now() - stall.since > SETTLING and _has_passed(stall, account_id):
                stalls.end(stall, goes_on=True)
            else:
                lasting.append(stall)
        return lasting


def _has_passed(stall: Stall, account_id: int) -> bool:
    standing = Standing.objects.filter(pk=account_id).first() or Standing()
    if stall.cause == refusals.LOGIN:
        return standing.logged_out_since is None
    if standing.limited_until is None:
        return True
    if standing.is_reset_known:
        return standing.limited_until + OWN_RESTART <= timezone.now()
    return standing.is_waiting and standing.limited_until <= timezone.now()


def _keep_cards(stalled: list[Stall]) -> bool:
    """Returns whether any account is in trouble."""
    wanted, is_troubled = set(), bool(stalled)
    for standing in Standing.objects.select_related("account"):
        own = [stall for stall in stalled if stall.session.resolved_account_id == standing.pk]
        is_troubled |= bool(standing.logged_out_since or standing.limited_until)
        if standing.logged_out_since:
            with contextlib.suppress(KeyProblem, UnusableConfig):
                account_cards.show_login(standing)
            wanted.add((account_cards.LOGIN, str(standing.pk)))
        if _asks_about_limit(standing, [stall for stall in own if stall.cause == refusals.LIMIT]):
            account_cards.show_limit(standing)
            wanted.add((account_cards.LIMIT, str(standing.pk)))
    for card in cards.pending().filter(kind__in=(account_cards.LIMIT, account_cards.LOGIN)):
        if (card.kind, card.key) not in wanted:
            cards.close(card)
    return is_troubled


def _asks_about_limit(standing: Standing, stalled: list[Stall]) -> bool:
    if standing.limited_until is None:
        return False
    if standing.limited_until <= timezone.now():
        if not stalled:
            limits.lift(standing.pk, only_if_over=True)
        if not stalled or standing.is_reset_known:
            return False
    answered_at = standing.answered_at
    if answered_at is None or standing.is_waiting:
        return answered_at is None
    # The sessions of that time were moved, so only a later one asks again.
    return any((stall.session.last_launch.started_at or answered_at) > answered_at for stall in stalled)
