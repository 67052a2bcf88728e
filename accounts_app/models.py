from django.db import models

from core.models import Account

QUOTA_TOPIC = "quota"


class Standing(models.Model):
    """What an account's agents last heard of its quota, and whether it is at its limit."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="standing")
    five_hour_pct = models.FloatField(null=True, blank=True)
    five_hour_resets_at = models.DateTimeField(null=True, blank=True)
    seven_day_pct = models.FloatField(null=True, blank=True)
    seven_day_resets_at = models.DateTimeField(null=True, blank=True)
    heard_at = models.DateTimeField(null=True, blank=True)
    limited_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        db_table = "account_standings"

    def __str__(self) -> str:
        return str(self.account)
