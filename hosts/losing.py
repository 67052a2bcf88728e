"""An admin's word that a host will not return, and taking it back."""

import contextlib

from django.db import transaction

from common.errors import Conflict, NotFound
from core import audit, changes
from core.models import HOSTS_TOPIC, Host
from hosts.models import GivenUpLaunch
from sessions_app import locks
from sessions_app.launch import ending, preparation
from sessions_app.models import Session


def declare_lost(*, actor: audit.Actor, host: Host) -> None:
    """Ends the host's sessions without its word. Repeating it finishes one that was cut short."""
    with transaction.atomic():
        if not Host.objects.filter(pk=host.pk).exclude(state=Host.State.ONLINE).update(state=Host.State.LOST):
            raise Conflict(f"{host} is online, so it is not lost.", code="HOST_ONLINE")
        audit.record(actor, "host.lose", host)
        changes.announce(HOSTS_TOPIC)
    message = f"{actor} declared the host {host} lost. If it is ever reached again, this agent is stopped."
    for session_id in list(
        Session.in_use().filter(launches__host=host).values_list("pk", flat=True).distinct()
    ):
        preparation.cancel(actor=actor, session_id=session_id)
        with contextlib.suppress(NotFound), locks.holding(session_id) as session:
            if session.is_running and session.last_launch.host_id == host.pk:
                GivenUpLaunch.objects.get_or_create(pk=session.last_launch.pk, host=host)
                ending.give_up(session, message)


@transaction.atomic
def try_again(*, actor: audit.Actor, host: Host) -> None:
    """Has the server connect to a lost host again."""
    if host.is_absent:
        raise Conflict(f"{host} is a pool's, and its container is not there.", code="POOLED_HOST")
    if Host.objects.filter(pk=host.pk, state=Host.State.LOST).update(state=Host.State.OFFLINE):
        audit.record(actor, "host.find", host)
        changes.announce(HOSTS_TOPIC)
