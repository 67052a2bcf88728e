"""Whether an account is at its usage limit."""

from datetime import datetime

from django.utils import timezone

from accounts_app.models import Standing
from core.models import Account


def limited_until(account: Account) -> datetime | None:
    """When the account can be used again, or None if it can now. QUOTA_TOPIC announces a change."""
    standing = Standing.objects.filter(account=account, limited_until__gt=timezone.now()).first()
    return standing.limited_until if standing else None
