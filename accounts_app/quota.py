"""Each account's quota: as its agents' status lines report it, or else as the ledger estimates it."""

import contextlib
import dataclasses
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts_app import limits, logins, stalls
from accounts_app.models import QUOTA_TOPIC, AccountState, Vitals
from claude_code.hooks import status_line
from claude_code.launching.launch import LaunchPart
from core import changes
from core.models import Account
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Session
from usage import windows


@dataclass(frozen=True)
class Meter:
    pct: float
    level: str
    is_estimate: bool
    resets_at: datetime | None = None


@dataclass(frozen=True)
class Quota:
    account_id: int
    name: str
    five_hour: Meter | None  # None with nothing to go by
    seven_day: Meter | None
    heard_at: datetime | None
    limited_until: datetime | None
    is_reset_known: bool
    login_expired: bool


def launch_part(context: LaunchContext) -> LaunchPart:
    return status_line.part(context.config, context.scripts)


def on_status_line(call: HookCall) -> None:
    """An idle agent repeats its last reading, which others may have outdated, so only a change counts."""
    session, reading = call.session, status_line.read(call.payload)
    fields = {"launch_id": session.launch_id, **dataclasses.asdict(reading)}
    before = Vitals.objects.filter(session=session).values(*fields).first()
    if before == fields:
        return
    with contextlib.suppress(IntegrityError), transaction.atomic():  # the session may just have been deleted
        Vitals.objects.update_or_create(session=session, defaults=fields)
        changes.announce(QUOTA_TOPIC)
        if session.provider_override or session.resolved_account_id is None:
            return
        is_first = before is None or before["launch_id"] != session.launch_id
        if before and not is_first and reading.context_tokens not in (0, before["context_tokens"]):
            _note_response(session, session.resolved_account_id)
        _note_windows(session.resolved_account_id, reading.windows)


def _note_response(session: Session, account_id: int) -> None:
    """An agent that began after the trouble did has been answered. An older one's answer may be older too."""
    state = AccountState.objects.filter(pk=account_id).first()
    if (
        state is None
        or session.last_launch.started_at is None
        or stalls.current().filter(session=session).exists()
    ):
        return
    is_full = any((getattr(state, f"{name}_pct") or 0) >= 100 for name in status_line.WINDOWS)
    is_later = state.limited_since and state.limited_since < session.last_launch.started_at
    if is_later and not state.limited_models and not is_full:
        limits.lift(account_id)
    if state.logged_out_since and state.logged_out_since < session.last_launch.started_at:
        logins.note_logged_in(account_id)


def _note_windows(account_id: int, heard: dict[str, status_line.Window]) -> None:
    for name, window in heard.items():
        state = limits.locked_state(account_id)
        resets_at = datetime.fromtimestamp(window.resets_at, UTC)
        pct, known_reset = getattr(state, f"{name}_pct"), getattr(state, f"{name}_resets_at")
        if resets_at <= timezone.now():
            continue
        news = {f"{name}_pct": window.pct, f"{name}_resets_at": resets_at, "heard_at": timezone.now()}
        AccountState.objects.filter(pk=account_id).update(**news)
        if window.pct >= 100 and (pct, known_reset) != (window.pct, resets_at):
            limits.reached(account_id, resets_at)


def of(account: Account) -> Quota:
    state = AccountState.objects.filter(account=account).first() or AccountState()
    meters = {name: _reported(state, name) for name in status_line.WINDOWS}
    if None in meters.values():
        estimates = windows.of_account(account)
        meters = {name: meter or _estimated(getattr(estimates, name)) for name, meter in meters.items()}
    return Quota(
        account_id=account.pk,
        name=account.name,
        **meters,
        heard_at=state.heard_at,
        limited_until=limits.limited_until(account),
        is_reset_known=state.is_reset_known,
        login_expired=state.logged_out_since is not None,
    )


def _reported(state: AccountState, name: str) -> Meter | None:
    pct, resets_at = getattr(state, f"{name}_pct"), getattr(state, f"{name}_resets_at")
    if resets_at is None or resets_at <= timezone.now():
        return None
    return Meter(pct, windows.level_of(pct), False, resets_at)


def _estimated(window: windows.UsageWindow) -> Meter | None:
    """Without a budget it is a share of the heaviest window, which says nothing if that is this one."""
    if not window.budget or (window.estimated and window.tokens >= window.budget):
        return None
    return Meter(window.pct, "ok" if window.estimated else window.level, is_estimate=True)
