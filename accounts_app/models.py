from django.db import models

from core.models import Account
from sessions_app.models import Launch, Session

QUOTA_TOPIC = "quota"


class AccountState(models.Model):
    """What an account's agents last heard of its quota, and whether the API refuses it."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="state")
    five_hour_pct = models.FloatField(null=True, blank=True)
    five_hour_resets_at = models.DateTimeField(null=True, blank=True)
    seven_day_pct = models.FloatField(null=True, blank=True)
    seven_day_resets_at = models.DateTimeField(null=True, blank=True)
    heard_at = models.DateTimeField(null=True, blank=True)
    limited_until = models.DateTimeField(null=True, blank=True)
    limited_since = models.DateTimeField(null=True, blank=True)
    is_reset_known = models.BooleanField(default=True, help_text="Otherwise limited_until is a guess.")
    limited_models = models.JSONField(
        default=list,
        blank=True,
        help_text="Parts of the limited models' names. Empty means all.",
    )
    answered_at = models.DateTimeField(
        null=True, blank=True, help_text="When this limit's card was answered."
    )
    is_waiting = models.BooleanField(default=False, help_text="A person chose to wait for the reset.")
    login_expires_at = models.DateTimeField(null=True, blank=True)
    logged_out_since = models.DateTimeField(null=True, blank=True)
    is_login_refused = models.BooleanField(default=False, help_text="By the API, whatever the CLI believes.")

    class Meta:
        db_table = "account_standings"

    def __str__(self) -> str:
        return str(self.account)


class Vitals(models.Model):
    """What a session's status line last said."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="vitals")
    launch = models.ForeignKey(Launch, models.CASCADE, related_name="+")
    context_tokens = models.BigIntegerField()
    context_size = models.BigIntegerField()
    windows = models.JSONField(default=dict, blank=True)

    class Meta:
        db_table = "session_vitals"

    def __str__(self) -> str:
        return f"{self.context_tokens} of {self.context_size}"


class Stall(models.Model):
    """A turn that stopped because the API refused its account. The session's queue waits meanwhile."""

    class Cause(models.TextChoices):
        LIMIT = "limit", "usage limit"
        LOGIN = "login", "expired login"

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="stall")
    launch = models.ForeignKey(Launch, models.CASCADE, related_name="+")
    cause = models.CharField(max_length=16, choices=Cause)
    since = models.DateTimeField()
    has_given_up = models.BooleanField(default=True, help_text="Otherwise the CLI is still retrying.")

    class Meta:
        db_table = "session_stalls"

    def __str__(self) -> str:
        return self.cause
