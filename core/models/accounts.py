"""Accounts, and the conversations that ran on them."""

import copy
from collections.abc import Collection

from django.conf import settings
from django.db import models

from claude_code.config_folder.config import ConfigDir
from core.models.fields import SealedField
from core.models.hosts import POOL_VOLUME, Host
from core.models.projects import MAX_PATH, Project


class Account(models.Model):
    """A Claude config folder, and the variables that its agents start with. It is what gets billed."""

    name = models.CharField(max_length=100, unique=True)
    host = models.ForeignKey(Host, models.PROTECT, null=True, blank=True, related_name="accounts")
    config_dir = models.CharField(max_length=MAX_PATH, blank=True, help_text="A new one, if left empty.")
    names_config_dir = models.BooleanField(default=True, editable=False)
    is_default = models.BooleanField(default=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="private_accounts",
        verbose_name="private to",
        help_text="Nobody else can launch on it, or steer a session that runs on it.",
    )
    env_enc = SealedField(blank=True, editable=False)
    env_names = models.JSONField(default=list, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "accounts"
        ordering = ["-is_default", "name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"], condition=models.Q(is_default=True), name="one_default_account"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """Lets a form choose a new default: `core.accounts.save` takes it from the account that has it."""
        super().validate_constraints(exclude={*(exclude or ()), "is_default"})

    @property
    def config(self) -> ConfigDir:
        return ConfigDir(self.config_dir, is_named=self.names_config_dir)

    def on(self, host_id: int | None) -> "Account":
        """This account as a launch on that host has it. Only a pool's host has another's account."""
        return self if host_id is None or host_id == self.host_id else self.borrowed_on(host_id)

    def borrowed_on(self, host_id: int) -> "Account":
        """This account as a pool's host has it, with a folder there. The copy must not be saved."""
        borrowed = copy.copy(self)
        borrowed.host_id, borrowed.names_config_dir = host_id, True
        borrowed.config_dir = f"{POOL_VOLUME}/accounts/{self.pk}"
        return borrowed


class BorrowedAccount(models.Model):
    """Says that a pool's host has, or had, a config folder for an account."""

    host = models.ForeignKey(Host, models.CASCADE, related_name="borrowed_accounts")
    account = models.ForeignKey(Account, models.CASCADE, related_name="loans")

    class Meta:
        db_table = "account_loans"
        constraints = [models.UniqueConstraint(fields=["host", "account"], name="one_loan_a_host")]

    def __str__(self) -> str:
        return f"{self.account} on {self.host}"


class Conversation(models.Model):
    """Ties a Claude session id to where it ran. It outlives the session, the persona and the transcript."""

    claude_session_id = models.CharField(primary_key=True, max_length=36)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="conversations")
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="conversations")
    # Plain values, because those tables belong to apps above this one.
    persona_id = models.CharField(max_length=64, blank=True, db_index=True)
    session_id = models.BigIntegerField(null=True, db_index=True)
    host_id = models.BigIntegerField(null=True, blank=True, help_text="Null is the server's own machine.")
    cwd = models.TextField(blank=True)
    former_project_path = models.TextField(
        blank=True, default="", db_default="", help_text="The folder of its project, once that is deleted."
    )
    name = models.CharField(
        max_length=200, blank=True, db_default="", help_text="As its session was renamed."
    )
    has_messages = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "conversations"

    def __str__(self) -> str:
        return self.claude_session_id
