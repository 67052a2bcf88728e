"""Works out whose login attempt a request is, when it has come through a proxy."""

import ipaddress
from typing import Any

from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

FAILURES_FOR_AN_ADDRESS = 5
FAILURES_THROUGH_A_PRESUMED_PROXY = 50


def client_address(request: HttpRequest) -> str:
    """The last forwarded address that is not a listed proxy's. A client can forge those before it."""
    peer = _peer(request)
    if peer is None or not (_is_known_proxy(peer) or _is_presumed_proxy(peer)):
        return str(request.META.get("REMOTE_ADDR", ""))
    client = peer
    for entry in reversed(request.headers.get("X-Forwarded-For", "").split(",")):
        if (forwarded := _address(entry)) is None:
            break
        client = forwarded
        if not _is_listed(client):
            break
    return str(client)


def failure_limit(request: HttpRequest, credentials: dict[str, Any] | None = None) -> int:
    """How many wrong passwords a name may have from this request's address.

    A presumed proxy may be a machine that makes addresses up, so through one a name also has a limit in all.
    """
    from axes.helpers import get_client_username
    from axes.models import AccessAttempt

    peer = _peer(request)
    if peer is None or not _is_presumed_proxy(peer):
        return FAILURES_FOR_AN_ADDRESS
    recent = AccessAttempt.objects.filter(
        username=get_client_username(request, credentials),
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    failures = recent.aggregate(total=Sum("failures_since_start", default=0))["total"]
    return 0 if failures >= FAILURES_THROUGH_A_PRESUMED_PROXY else FAILURES_FOR_AN_ADDRESS


def _peer(request: HttpRequest) -> Address | None:
    return _address(str(request.META.get("REMOTE_ADDR", "")))


def _address(text: str) -> Address | None:
    """The address in `text`, or None. Some proxies add the client's port."""
    text = text.strip()
    host = text[1:].partition("]")[0] if text.startswith("[") else text
    try:
        address = ipaddress.ip_address(host.partition(":")[0] if host.count(":") == 1 else host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_listed(address: Address) -> bool:
    return any(address in network for network in settings.TRUSTED_PROXIES)


def _is_known_proxy(peer: Address) -> bool:
    return _is_listed(peer) or (bool(settings.PUBLIC_URL) and peer.is_loopback)


def _is_presumed_proxy(peer: Address) -> bool:
    """Whether a private peer is taken for the proxy, as it is with a public address and no proxy list."""
    is_private = not (peer.is_global or peer.is_loopback)
    return is_private and bool(settings.PUBLIC_URL) and not settings.TRUSTED_PROXIES
