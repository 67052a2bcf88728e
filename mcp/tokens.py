"""OAuth tokens for one launch and server: minted, renewed, and revoked until that works."""

import dataclasses
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from common.errors import Refusal, Unavailable
from core import audit, sealing
from core.background import Loop
from mcp.models import AUTHORIZATION, McpServer, MintedToken
from vault import grants
from vault.integrations import oauth, services
from vault.integrations.calls import CallFailed, ServiceCaller
from vault.models import Integration

logger = logging.getLogger(__name__)

CLIENT_FIELDS = ("base_url", "client_id", "client_secret")
REUSE_S = 30  # the CLI connects moments after the launch; a later call for headers means a refusal
AT_ONCE_S = 2  # how long the end of a launch waits for the OAuth server
FIRST_RETRY_S, LONGEST_RETRY_S = 2, 900
IDLE_S = 60
CLOCK_SKEW = timedelta(hours=1)
LONGEST_LIFE = timedelta(days=365)


@dataclass(frozen=True)
class TokenGrant:
    """A token and the client that minted it. It is sealed whole, so that it can always be revoked."""

    client: dict[str, str] = field(repr=False)
    scope: str
    resource: str
    target: str
    token: str = field(default="", repr=False)
    lifetime_s: float | None = None
    is_revocable: bool = True


@dataclass(frozen=True)
class HeldToken:
    """A token that a launch holds. A later one has a higher `serial`."""

    serial: int
    minted_at: datetime
    minted: TokenGrant

    @property
    def presented(self) -> dict[str, str]:
        return presented(self.minted.target, self.minted.token)


def presented(target: str, secret: str) -> dict[str, str]:
    """As a header or a variable. A secret that names its own scheme is left as it is."""
    is_bearer = target.lower() == AUTHORIZATION.lower() and " " not in secret
    return {target: f"Bearer {secret}" if is_bearer else secret}


def mint(*, actor: audit.Actor, launch_id: UUID, server: McpServer, integration: Integration) -> HeldToken:
    values = services.values(integration)
    client = {name: values[name] for name in CLIENT_FIELDS}
    wanted = TokenGrant(client, server.scope or values["scope"], server.resource, server.credential_target)
    return _mint(actor, MintedToken(launch_id=launch_id, server_slug=server.slug), integration, wanted)


def _mint(actor: audit.Actor, row: MintedToken, integration: Integration, wanted: TokenGrant) -> HeldToken:
    try:
        client = oauth.OAuthClient(wanted.client)
        token = client.mint(scope=wanted.scope, resource=wanted.resource)
    except CallFailed as failure:
        raise Unavailable(f"{integration} gave no token. {failure}") from None
    lifetime_s = token.expires_in and min(token.expires_in, LONGEST_LIFE.total_seconds())
    minted = dataclasses.replace(
        wanted, token=token.value, lifetime_s=lifetime_s, is_revocable=client.can_revoke
    )
    row.integration_id = integration.pk
    row.expires_at = timezone.now() + timedelta(seconds=lifetime_s) if lifetime_s else None
    with transaction.atomic():
        row.save()
        sealing.seal(row, "grant_enc", json.dumps({"format": 1, **dataclasses.asdict(minted)}))
        row.save(update_fields=["grant_enc"])
        audit.record(actor, "mcp.token.mint", row, launch=str(row.launch_id), scope=minted.scope)
    return HeldToken(row.pk, row.minted_at, minted)


def _opened(row: MintedToken) -> tuple[TokenGrant, Integration | None]:
    """Unseals a token. It gets the client's present secret, unless the integration is another client now."""
    stored = json.loads(sealing.unseal(row, "grant_enc"))
    del stored["format"]
    minted = TokenGrant(**stored)
    if integration := Integration.objects.filter(pk=row.integration_id).first():
        values = services.values(integration)
        if all(values[name] == minted.client[name] for name in ("base_url", "client_id")):
            client = {name: values[name] for name in CLIENT_FIELDS}
            return dataclasses.replace(minted, client=client), integration
    return minted, None


def renewed(*, actor: audit.Actor, launch_id: UUID, slug: str, host_id: int | None = None) -> HeldToken:
    """A token like the one that the launch began with. Raises a Refusal."""
    held = MintedToken.objects.filter(launch_id=launch_id, server_slug=slug, revoke_at=None)
    latest = held.last()
    if latest is None:
        raise Refusal("This launch has no token for that server.")
    minted, integration = _opened(latest)
    if integration:
        grants.require(integration, host_id)
    age_s = (timezone.now() - latest.minted_at).total_seconds()
    if age_s <= min(REUSE_S, (minted.lifetime_s or REUSE_S * 2) / 2):
        return HeldToken(latest.pk, latest.minted_at, minted)
    if integration is None or not integration.enabled:
        raise Refusal("Its integration is gone, disabled or another client now.")
    fresh = _mint(actor, MintedToken(launch_id=launch_id, server_slug=slug), integration, minted)
    held.filter(expires_at__lt=timezone.now() - CLOCK_SKEW).delete()
    return fresh


def release_replaced(*, launch_id: UUID, slug: str, serial: int) -> None:
    """Has the revoker take the tokens that came before the one now in use."""
    replaced = MintedToken.objects.filter(launch_id=launch_id, server_slug=slug, pk__lt=serial)
    replaced.filter(revoke_at=None).update(revoke_at=timezone.now())
    revoker.wake()


def release(launch_id: UUID | str) -> None:
    """Revokes a launch's tokens. What does not work at once is left to the revoker."""
    if owed := list(MintedToken.objects.filter(launch_id=launch_id).reverse()):
        release_later(launch_id, AT_ONCE_S + FIRST_RETRY_S)
        _revoke(owed, ServiceCaller(timeout_s=AT_ONCE_S))
        revoker.wake()


def release_later(launch_id: UUID | str, delay_s: float) -> None:
    """Sets a time for revoking a launch's tokens, in case this process dies before it does that."""
    MintedToken.objects.filter(launch_id=launch_id).update(
        revoke_at=timezone.now() + timedelta(seconds=delay_s)
    )


def _revoke(owed: Iterable[MintedToken], caller: ServiceCaller | None = None) -> None:
    for row in owed:
        try:
            minted, _ = _opened(row)
            if minted.is_revocable:
                oauth.OAuthClient(minted.client, caller).revoke(minted.token)
                audit.record(audit.SYSTEM, "mcp.token.revoke", row, launch=str(row.launch_id))
        except (CallFailed, Refusal) as failure:
            if timezone.now() < (row.expires_at or row.minted_at + LONGEST_LIFE) + CLOCK_SKEW:
                _retry_later(row, str(failure))
                continue
        MintedToken.objects.filter(pk=row.pk).delete()


def _retry_later(row: MintedToken, cause: str) -> None:
    if row.attempts == 0:
        logger.warning("A token of the MCP server %s is not revoked yet. %s", row, cause)
        audit.record(audit.SYSTEM, "mcp.token.revoke_failed", row, launch=str(row.launch_id), cause=cause)
    pause = timedelta(seconds=min(FIRST_RETRY_S * 2 ** min(row.attempts, 16), LONGEST_RETRY_S))
    MintedToken.objects.filter(pk=row.pk).update(attempts=row.attempts + 1, revoke_at=timezone.now() + pause)


def revoke_due() -> float:
    _revoke(MintedToken.objects.filter(revoke_at__lte=timezone.now()))
    due = MintedToken.objects.aggregate(first=Min("revoke_at"))["first"]
    return float(min(max((due - timezone.now()).total_seconds(), 0), IDLE_S)) if due else IDLE_S


revoker = Loop("token revoker", revoke_due)
