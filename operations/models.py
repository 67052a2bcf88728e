"""Invites, trials of Claude Code, and the home that owns the database."""

from django.db import models

from core import roles


class Invite(models.Model):
    """A link with which one person makes their own login. Only a hash of its token is kept."""

    note = models.CharField("For", max_length=150, help_text="Who it is meant for. They choose their name.")
    role = models.CharField(max_length=16, choices=roles.CHOICES, default="operator", help_text=roles.HELP)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.CharField(max_length=150, editable=False)
    expires_at = models.DateTimeField(editable=False)
    used_by = models.CharField(max_length=150, blank=True, editable=False)

    class Meta:
        db_table = "invites"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.note


class CliTrial(models.Model):
    """How one version of Claude Code last fared against the scripted model."""

    version = models.CharField(primary_key=True, max_length=40)
    findings = models.JSONField(default=list)
    tried_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "cli_trials"

    def __str__(self) -> str:
        return self.version


class DatabaseOwner(models.Model):
    """The home that this database belongs to. There is one row, and none if the database is in the home."""

    home_id = models.CharField(max_length=64)
    path = models.TextField()
    host = models.CharField(max_length=255)
    is_serving = models.BooleanField(default=False)
    beats = models.BigIntegerField(default=0, help_text="Its server counts this up every few seconds.")

    class Meta:
        db_table = "database_owner"

    def __str__(self) -> str:
        return f"{self.path} on {self.host}"
