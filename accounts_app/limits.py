"""Whether an account is at its usage limit, for every model or only for some."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from accounts_app.models import QUOTA_TOPIC, AccountState
from core import changes
from core.models import Account
from sessions_app.models import Session
from sessions_app.monitoring import observations

GUESS = timedelta(minutes=5)  # when the API names no reset time
LIFTED: dict[str, object] = {
    **dict.fromkeys(["limited_until", "limited_since", "answered_at"]),
    "is_waiting": False,
    "limited_models": [],
}


def limited_until(account: Account) -> datetime | None:
    """When the account's limit resets, or None if it is at none. QUOTA_TOPIC announces a change."""
    state = AccountState.objects.filter(account=account, limited_until__gt=timezone.now()).first()
    return state.limited_until if state else None


def model_of(session: Session) -> str:
    """The model that a session's next request is likely to ask for. Empty if that is not known."""
    seen = observations.latest(session.launch_id)
    chosen = session.model_override or (session.persona_snapshot or {}).get("model", "")
    return str((seen.model if seen else "") or chosen or session.model).lower()


def applies_to(session: Session) -> bool:
    """Whether the limit of the session's account, if it is at one, covers the session's model."""
    state = AccountState.objects.filter(pk=session.resolved_account_id or 0).first()
    names = state.limited_models if state else []
    return not names or any(name in model_of(session) for name in names)


def locked_state(account_id: int) -> AccountState:
    AccountState.objects.bulk_create([AccountState(account_id=account_id)], ignore_conflicts=True)
    return AccountState.objects.select_for_update().get(pk=account_id)


@transaction.atomic
def reached(account_id: int, resets_at: datetime | None, *, model: str = "") -> None:
    """Notes a limit, for the models that have `model` in their names.

    A reset time that the API named beats a guess, and of two such the later counts. A limit on the whole
    account takes the place of one on a model, which shows again when it is next met.
    """
    state, now = locked_state(account_id), timezone.now()
    is_limited = state.limited_until is not None and state.limited_until > now
    known = [resets_at] if resets_at and resets_at > now else []
    if is_limited and model and not state.limited_models and state.is_reset_known:
        return
    if not is_limited or bool(model) != bool(state.limited_models):
        state.limited_since, state.answered_at, state.is_waiting = now, None, False
        state.limited_models = []
    elif state.is_reset_known and state.limited_until:
        known.append(state.limited_until)
    state.limited_until, state.is_reset_known = max(known, default=now + GUESS), bool(known)
    state.limited_models = sorted({*state.limited_models, model} - {""})
    state.save()
    changes.announce(QUOTA_TOPIC)


def lift(account_id: int, *, only_if_over: bool = False) -> None:
    limited = AccountState.objects.filter(pk=account_id).exclude(limited_until=None)
    if (limited.filter(limited_until__lte=timezone.now()) if only_if_over else limited).update(**LIFTED):
        changes.announce(QUOTA_TOPIC)
