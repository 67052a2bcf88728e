"""Who may do what, and who did."""

from django.conf import settings
from django.db import models


class AuditEvent(models.Model):
    """Who did what. Rows are only ever added."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    actor = models.CharField(max_length=150, db_index=True)
    action = models.CharField(max_length=64, db_index=True)
    target = models.CharField(max_length=300, blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        db_table = "audit_log"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.target}"


class ApiToken(models.Model):
    """A name for a Bearer token, of which only a hash is kept."""

    secret = models.OneToOneField("knox.AuthToken", models.CASCADE, related_name="api_token")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(
        max_length=32,
        blank=True,
        db_default="",
        default="",
        help_text="If set, the one thing that it may read.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "api_tokens"
        ordering = ["-id"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.name} of {self.user}"


class Entitlement(models.Model):  # noqa: DJ008
    """No table: only a place for the permissions that roles grant."""

    class Meta:
        managed = False
        default_permissions = ()
        permissions = [
            ("session-watch", "List and watch sessions, and read personas"),
            ("session-manager", "Launch, type and approve"),
            ("session-rejoin", "Resume conversations and read history"),
            ("token-analytics", "Read usage and cost"),
            ("administer", "Change personas, accounts, users and settings"),
        ]
