from django.db import models

from core.models import Host, Pool, SealedField


class VaultEntry(models.Model):
    """One named secret, with plain notes on what it unlocks."""

    class Category(models.TextChoices):
        LOGIN = "login"
        API_KEY = "api_key", "API key"
        TOKEN = "token"
        DATABASE = "database"
        SSH = "ssh", "SSH"
        OTHER = "other"

    class Hand(models.TextChoices):
        AGENT = "agent"
        OPERATOR = "operator"

    name = models.CharField(max_length=200)
    # Folded in Python, because SQLite's lower() knows only ASCII.
    name_key = models.CharField(max_length=800, unique=True, editable=False)
    category = models.CharField(max_length=16, choices=Category, default=Category.OTHER)
    username = models.CharField(max_length=300, blank=True)
    url = models.CharField("URL", max_length=2000, blank=True)
    notes = models.TextField(max_length=10_000, blank=True, help_text="Not encrypted.")
    tags = models.JSONField(default=list, blank=True)
    secret_enc = SealedField(blank=True, editable=False)
    created_by = models.CharField(max_length=16, choices=Hand, default=Hand.OPERATOR)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    rotated_at = models.DateTimeField(null=True, blank=True, editable=False)
    last_revealed_at = models.DateTimeField(null=True, blank=True, editable=False)
    reveal_count = models.PositiveIntegerField(default=0, editable=False)
    hosts = models.ManyToManyField(Host, editable=False, related_name="vault_entries")  # see `vault.grants`
    pools = models.ManyToManyField(Pool, editable=False, related_name="vault_entries")

    class Meta:
        db_table = "vault_entries"
        ordering = ["name_key"]
        verbose_name_plural = "vault entries"

    def __str__(self) -> str:
        return self.name


class ReplacedSecret(models.Model):
    """A secret that a vault entry held before, kept so that a mistaken change can be undone."""

    entry = models.ForeignKey(VaultEntry, on_delete=models.CASCADE, related_name="replaced_secrets")
    secret_enc = SealedField(blank=True, editable=False)
    replaced_at = models.DateTimeField(auto_now_add=True)
    replaced_by = models.CharField(max_length=150)

    class Meta:
        db_table = "vault_replaced_secrets"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.entry}, until {self.replaced_at:%Y-%m-%d %H:%M} UTC"


class Integration(models.Model):
    """Credentials for an outside service. Its provider's descriptor says which fields it has."""

    class Health(models.TextChoices):
        OK = "ok", "OK"
        AUTH_OK = "auth_ok", "Recognised, with limited rights"
        AUTH_ERROR = "auth_error", "Refused"
        UNREACHABLE = "unreachable"
        ERROR = "error"
        UNKNOWN = "unknown"

    name = models.CharField(max_length=100, unique=True)
    provider = models.CharField(max_length=32)
    enabled = models.BooleanField(default=True)
    base_url = models.CharField(max_length=2000, blank=True)
    org_id = models.CharField(max_length=2000, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    secrets_enc = SealedField(blank=True, editable=False)
    # The last four characters of each stored secret, so that a list needs no key.
    secret_hints = models.JSONField(default=dict, blank=True, editable=False)
    health_status = models.CharField(max_length=16, choices=Health, default=Health.UNKNOWN)
    health_message = models.CharField(max_length=500, blank=True)
    health_count = models.IntegerField(null=True, blank=True)
    health_checked_at = models.DateTimeField(null=True, blank=True)
    models_seen = models.JSONField(default=list, blank=True, editable=False)
    hosts = models.ManyToManyField(Host, editable=False, related_name="integrations")  # see `vault.grants`
    pools = models.ManyToManyField(Pool, editable=False, related_name="integrations")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "external_integrations"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
