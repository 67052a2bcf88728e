"""Follows other Commanders' manifests. One that is not accepted whole changes nothing."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from rest_framework import serializers

from common import home
from common.errors import Conflict, Refusal
from core import audit, changes
from core.api.errors import as_refusal
from core.background import Loop
from personas.governance import envelope, library, members, sections
from personas.governance.envelope import ManifestRejected
from personas.governance.models import Subscription
from personas.governance.options import SYNC_INTERVAL_MS
from personas.models import TOPIC
from vault.entries import printable
from vault.integrations import services
from vault.integrations.calls import CallFailed, ServiceCaller, bearer
from vault.models import Integration

logger = logging.getLogger(__name__)

State = Subscription.State

MAX_PERSONAS = 1000
CHECK_S = 60
LOCK_FILE = "manifest.lock"


class ContentSerializer(serializers.Serializer[Any]):
    sequence = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    issued_at = serializers.DateTimeField()
    personas = serializers.DictField(child=serializers.DictField())
    skills = serializers.DictField(child=serializers.CharField())
    agents = serializers.DictField(child=serializers.CharField())


@dataclass(frozen=True)
class Freshness:
    synced_at: datetime | None  # of the source that is furthest behind
    stale: bool
    sources: list[Subscription]


def active() -> list[Subscription]:
    """The subscriptions to follow: one for each enabled integration that names a manifest."""
    integrations = Integration.objects.filter(provider="datashield_auth", enabled=True)
    return [
        Subscription.objects.get_or_create(integration=integration)[0]
        for integration in integrations
        if integration.metadata.get("manifest_url")
    ]


def freshness() -> Freshness:
    """How up to date the governed personas are.

    A source that is no longer followed counts for as long as what it brought is still here.
    """
    followed = active()
    sources = [
        *followed,
        *Subscription.objects.exclude(pk__in=[row.pk for row in followed]).exclude(sequence=0),
    ]
    oldest_fresh = timezone.now() - (2 * timedelta(milliseconds=SYNC_INTERVAL_MS.get()) or timedelta(days=1))
    times = [row.synced_at for row in sources if row.synced_at]
    is_stale = any(row.state != State.OK or row not in followed for row in sources)
    return Freshness(min(times, default=None), is_stale or any(at < oldest_fresh for at in times), sources)


def sync_all(*, actor: audit.Actor) -> Freshness:
    for subscription in active():
        sync(actor=actor, subscription=subscription)
    return freshness()


def sync(*, actor: audit.Actor, subscription: Subscription) -> None:
    """Fetches and applies a subscription's manifest, and keeps the outcome on the subscription."""
    # One at a time, or the slower of two would find its manifest older, or its folder tidied away.
    with home.locked(settings.HOME / LOCK_FILE):
        row = Subscription.objects.filter(pk=subscription.pk)
        try:
            _follow(actor, subscription)
        except ManifestRejected as rejection:
            message = f"{printable(str(rejection))[:1000]} Nothing was changed."
            if not row.filter(state=rejection.state, message=message).exists():
                logger.warning("The manifest of %s was not accepted. %s", subscription, message)
                audit.record(actor, "manifest.reject", subscription, state=rejection.state, message=message)
            row.update(state=rejection.state, message=message, checked_at=timezone.now())
        library.tidy()
    changes.announce(TOPIC)


def _follow(actor: audit.Actor, subscription: Subscription) -> None:
    try:
        values = services.values(subscription.integration)
        key = envelope.pinned_key(values["manifest_public_key"])
        answer = (
            ServiceCaller().get(values["manifest_url"], bearer(values["manifest_token"])).checked().json()
        )
        _accept(actor, subscription.pk, envelope.verified(answer, key), values["manifest_public_key"])
    except CallFailed as failure:
        raise ManifestRejected(State.UNREACHABLE, str(failure)) from None
    except (ValidationError, serializers.ValidationError) as error:
        raise ManifestRejected(State.INVALID, str(as_refusal(error))) from None
    except (Refusal, OSError) as refusal:
        raise ManifestRejected(State.INVALID, str(refusal)) from None


def _accept(actor: audit.Actor, subscription_id: int, content: Any, public_key: str) -> None:
    checked = ContentSerializer().run_validation(content)
    if len(checked["personas"]) > MAX_PERSONAS:
        raise Refusal(f"The manifest has more than the limit of {MAX_PERSONAS} personas.")
    files = {kind: checked[kind] for kind in library.SUFFIXES}
    folder = library.store(files)
    with transaction.atomic():
        row = Subscription.objects.select_for_update().filter(pk=subscription_id).first()
        if row is None:
            return
        if row.public_key == public_key and checked["sequence"] < row.sequence:
            raise ManifestRejected(State.OLDER, "The manifest is older than the one that was last accepted.")
        if row.state != State.OK:
            audit.record(actor, "manifest.accept", row, personas=len(checked["personas"]))
        row.state, row.public_key, row.library = State.OK, public_key, folder
        row.sequence, row.issued_at = checked["sequence"], checked["issued_at"]
        row.checked_at = row.synced_at = timezone.now()
        row.message = f"Published personas: {len(checked['personas'])}."
        row.save()
        for section in sections.registered:
            section.apply(row, content.get(section.key))
        row.notes = [*members.apply(actor, row, checked["personas"]), *library.shadowed(folder, files)]
        row.save(update_fields=["notes"])


@transaction.atomic
def end(*, actor: audit.Actor, subscription: Subscription) -> None:
    """Stops following. Its personas stay, disabled and editable; its skills and entitlements go."""
    members.release(actor, subscription)
    services.save(
        actor=actor,
        integration_id=subscription.integration_id,
        **_without_manifest(subscription.integration),
    )
    audit.record(actor, "manifest.unsubscribe", subscription)
    subscription.delete()
    changes.announce(TOPIC)
    transaction.on_commit(_tidy)


def _tidy() -> None:
    with home.locked(settings.HOME / LOCK_FILE):
        library.tidy()


def _without_manifest(integration: Integration) -> dict[str, Any]:
    """Takes the manifest off an integration. One that is also an OAuth client goes on as that."""
    if integration.metadata.get("client_id"):
        return {"values": dict.fromkeys(["manifest_url", "manifest_token", "manifest_public_key"])}
    return {"enabled": False}


def release_integration(integration: Integration) -> None:
    if Subscription.objects.filter(integration=integration, members__isnull=False).exists():
        raise Conflict(
            f"{integration} governs personas here. Delete it under Governance first.", code="IN_USE"
        )


def sync_due() -> float:
    if interval := timedelta(milliseconds=SYNC_INTERVAL_MS.get()):
        for subscription in active():
            if subscription.checked_at is None or subscription.checked_at + interval <= timezone.now():
                sync(actor=audit.SYSTEM, subscription=subscription)
    return CHECK_S


follower = Loop("manifest follower", sync_due)
