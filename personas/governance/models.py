from pathlib import Path

from django.conf import settings
from django.db import models

from core.models import SealedField
from personas.models import Persona
from vault.models import Integration

READ_MANIFEST = "governance.read_manifest"
TOKEN_SCOPE = "manifest"


class Publisher(models.Model):
    """This Commander's signing key. There is one row, made when it is first needed."""

    public_key = models.CharField(max_length=64)
    private_key_enc = SealedField(blank=True, editable=False)
    sequence = models.BigIntegerField(default=0, help_text="Of the last manifest that was signed.")

    class Meta:
        db_table = "manifest_publisher"
        default_permissions = ()
        permissions = [("read_manifest", "May read the signed manifest")]

    def __str__(self) -> str:
        return self.public_key


class Subscription(models.Model):
    """How far this Commander has followed the manifest that an integration names."""

    class State(models.TextChoices):
        NEVER = "never", "Not synced yet"
        OK = "ok", "In sync"
        UNREACHABLE = "unreachable"
        TAMPERED = "tampered", "Bad signature"
        OLDER = "older", "Older manifest"
        INVALID = "invalid"

    integration = models.OneToOneField(Integration, models.CASCADE, related_name="subscription")
    state = models.CharField(max_length=16, choices=State, default=State.NEVER)
    message = models.TextField(blank=True)
    checked_at = models.DateTimeField(null=True, blank=True)

    # Of the last manifest that was accepted.
    synced_at = models.DateTimeField(null=True, blank=True)
    issued_at = models.DateTimeField(null=True, blank=True)
    public_key = models.CharField(max_length=64, blank=True)
    sequence = models.BigIntegerField(default=0)
    library = models.CharField(max_length=64, blank=True, help_text="The folder of its skills and agents.")
    notes = models.JSONField(default=list, blank=True)

    class Meta:
        db_table = "manifest_subscriptions"
        ordering = ["id"]
        verbose_name = "manifest source"
        verbose_name_plural = "governance"

    def __str__(self) -> str:
        return self.integration.name


class Governed(models.Model):
    """Ties a governed persona to its source, and tells that source's switches from the local ones."""

    persona = models.OneToOneField(Persona, models.CASCADE, primary_key=True, related_name="governed")
    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="members")
    is_withdrawn = models.BooleanField(default=False)
    published = models.JSONField(default=dict, help_text="The switches in the last manifest.")
    applied = models.JSONField(default=dict, help_text="The switches as the last sync left them.")
    local = models.JSONField(default=dict, help_text="The switches that someone here has set.")

    class Meta:
        db_table = "governed_personas"

    def __str__(self) -> str:
        return self.persona_id


def library_root() -> Path:
    """Where the skill packs and agent files of all subscriptions are kept."""
    return Path(settings.HOME) / "governed"


def library_folders(kind: str) -> list[Path]:
    """Each subscription's folder of "skills" or "agents"."""
    names = Subscription.objects.exclude(library="").values_list("library", flat=True)
    return [library_root() / name / kind for name in names]
