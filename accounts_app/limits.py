"""Whether an account is at its usage limit."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from accounts_app.models import QUOTA_TOPIC, Standing
from core import changes
from core.models import Account

GUESS = timedelta(minutes=5)  # when the API names no reset time
LIFTED = {"limited_until": None, "limited_since": None, "answered_at": None, "is_waiting": False}


def limited_until(account: Account) -> datetime | None:
    """When the account can be used again, or None if it can now. QUOTA_TOPIC announces a change."""
    standing = Standing.objects.filter(account=account, limited_until__gt=timezone.now()).first()
    return standing.limited_until if standing else None


def locked_standing(account_id: int) -> Standing:
    Standing.objects.bulk_create([Standing(account_id=account_id)], ignore_conflicts=True)
    return Standing.objects.select_for_update().get(pk=account_id)


@transaction.atomic
def reached(account_id: int, resets_at: datetime | None, *, is_model_limit: bool = False) -> None:
    """A reset time that the API named beats a guess, and of two such the later counts."""
    standing, now = locked_standing(account_id), timezone.now()
    known = [resets_at] if resets_at and resets_at > now else []
    if standing.is_reset_known and standing.limited_until and standing.limited_until > now:
        known.append(standing.limited_until)
        is_model_limit = is_model_limit and standing.is_model_limit
    elif standing.limited_until is None or standing.limited_until <= now:
        standing.limited_since, standing.answered_at, standing.is_waiting = now, None, False
    standing.limited_until = max(known, default=now + GUESS)
    standing.is_reset_known, standing.is_model_limit = bool(known), is_model_limit
    standing.save()
    changes.announce(QUOTA_TOPIC)


def lift(account_id: int, *, only_if_over: bool = False) -> None:
    limited = Standing.objects.filter(pk=account_id).exclude(limited_until=None)
    if (limited.filter(limited_until__lte=timezone.now()) if only_if_over else limited).update(**LIFTED):
        changes.announce(QUOTA_TOPIC)
