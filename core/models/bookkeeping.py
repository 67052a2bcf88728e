"""The server's own records: settings, counters of changes, and keyed requests."""

from django.conf import settings
from django.db import models


class ChangeCounter(models.Model):
    """How often a topic has changed. Any process bumps it, and the server watches it."""

    topic = models.CharField(primary_key=True, max_length=40)
    count = models.BigIntegerField(default=0)

    class Meta:
        db_table = "change_counters"

    def __str__(self) -> str:
        return self.topic


class Setting(models.Model):
    """The stored value of an option that `core.options` declares. Null means its default."""

    key = models.CharField(primary_key=True, max_length=100)
    value = models.JSONField(null=True, blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "settings"
        ordering = ["key"]

    def __str__(self) -> str:
        return self.key


class KeyedRequest(models.Model):
    """A request that came with an Idempotency-Key, and its answer once it has one."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.SmallIntegerField(null=True)
    body = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        db_table = "keyed_requests"
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_a_key")]

    def __str__(self) -> str:
        return self.key
