"""Runs an integration's probe and keeps the outcome."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from common.errors import Refusal
from core import audit, changes
from core.background import Loop
from vault.entries import printable
from vault.integrations import probes, services
from vault.integrations.calls import CallFailed, Health, ServiceCaller
from vault.models import Integration

MODELS_FRESH_FOR = timedelta(days=1)
REFRESH_CHECK_S = 60


def _probe(integration: Integration, values: dict[str, str]) -> tuple[str, probes.ProbeResult]:
    provider = services.provider_of(integration)
    status: str
    try:
        status, finding = Health.OK, provider.probe(ServiceCaller(), values)
    except CallFailed as failure:
        status, finding = failure.status, probes.ProbeResult(str(failure))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        status, finding = (
            Health.ERROR,
            probes.ProbeResult(f"The answer is not one of {provider.label}. Check the address."),
        )
    message = finding.message
    for field in provider.fields:
        if field.secret and len(values[field.name]) >= 4:  # a service may echo what it was sent
            message = message.replace(values[field.name], services.MASK)
    return status, probes.ProbeResult(printable(message)[:500], finding.count, finding.models)


def check(
    *, actor: audit.Actor, integration: Integration, unsaved: dict[str, str] | None = None
) -> Integration:
    """Probes with the stored values and keeps the outcome, or probes with `unsaved` and keeps nothing."""
    status, finding = _probe(integration, unsaved or services.values(integration))
    outcome: dict[str, object] = {
        "health_status": status,
        "health_message": finding.message,
        "health_count": finding.count and min(finding.count, 2**31 - 1),
        "health_checked_at": timezone.now(),
    }
    if status == Health.OK:
        outcome["models_seen"] = [model for model in finding.models if "".join(model.values()).isprintable()]
    if unsaved is None:  # and not if someone has entered another credential meanwhile
        Integration.objects.filter(pk=integration.pk, updated_at=integration.updated_at).update(**outcome)
    for name, value in outcome.items():
        setattr(integration, name, value)
    audit.record(actor, "integration.probe", integration, status=status, is_saved=unsaved is None)
    changes.announce(services.TOPIC)
    return integration


def anthropic_models() -> Iterator[dict[str, str]]:
    """The models that Anthropic listed at the last probe that worked."""
    for integration in Integration.objects.filter(provider="anthropic", enabled=True):
        yield from integration.models_seen


def _refresh_models() -> float:
    stale = Q(health_checked_at=None) | Q(health_checked_at__lt=timezone.now() - MODELS_FRESH_FOR)
    for integration in Integration.objects.filter(stale, provider="anthropic", enabled=True):
        try:
            check(actor=audit.SYSTEM, integration=integration)
        except Refusal:
            continue  # its secret cannot be opened, which Test reports
    return REFRESH_CHECK_S


refresher = Loop("model list refresher", _refresh_models)
