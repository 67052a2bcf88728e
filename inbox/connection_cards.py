"""The one card of an expired connection to an MCP server, however many agents use it."""

from django.db import transaction

from claude_code.launching import mcp as cli
from common.errors import Refusal, Unavailable
from core import audit, changes, people, roles
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from mcp.connections import leases, renewal, store
from mcp.models import TOPIC, Connection, ConnectionLease
from sessions_app.launch import mcp_gate
from sessions_app.models import Session
from sessions_app.queue import prompt_queue

KIND = "mcp_connection"
HOLD = "an expired connection"
GO_ON = "The MCP server {} is connected again. Repeat the call to it that failed, and go on from there."
IDLE_S, RETRY_S = 3600, 60


class ConnectionMonitor(changes.Reactor):
    """Keeps the cards current, and reconnects each agent that has given a server up or has an old token."""

    topics = {TOPIC, leases.CALLS_TOPIC, changes.ACCESS}

    def __init__(self) -> None:
        super().__init__("connection monitor", reconcile)


def reconcile() -> float:
    expired = store.live().exclude(expired_because="").filter(server__enabled=True).select_related("user")
    fixable = {str(row.pk): row for row in expired if row.is_shared or people.may_operate(row.user)}
    for card in cards.pending().filter(kind=KIND).exclude(key__in=fixable):
        cards.close(card)
    for connection in fixable.values():
        _show(connection)
    pause_s = IDLE_S
    leased = ConnectionLease.objects.select_related("server")
    running = Session.objects.filter(launch__in=leased.values("launch_id"), status=Session.Status.RUNNING)
    sessions = {session.launch_id: session for session in running.select_related("owner", "launch")}
    for lease in leased.filter(launch_id__in=[launch_id for launch_id in sessions if launch_id]):
        try:
            _reconnect(lease, sessions[lease.launch_id])
        except Unavailable:  # nothing announces the end of an outage
            pause_s = RETRY_S
        except Refusal:  # it still has no token
            continue
    return pause_s


@transaction.atomic
def _show(connection: Connection) -> None:
    needs = roles.ADMINISTER if connection.is_shared else ""
    whose = "The shared" if connection.is_shared else connection.whose
    card = cards.show(
        kind=KIND,
        key=str(connection.pk),
        hold=HOLD,
        title=f"{whose} connection to {connection.server_slug} has expired",
        summary=f"Agents that call its tools wait until {connection.user or 'an admin'} connects again.",
        actions=[
            Action("connect", "Connect again", "primary", link="/connections", needs=needs),
            Action("disconnect", "Disconnect", needs=needs),
        ],
    )
    held = {call.session_id for call in mcp_gate.waiting.copy() if call.connection_id == connection.pk}
    cards.address(card, user_ids=[connection.user_id] if connection.user_id else [], held_ids=sorted(held))


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    for connection in store.live().filter(pk=card.key):
        store.disconnect(actor=actor, connection=connection)


def _reconnect(lease: ConnectionLease, session: Session) -> None:
    connection = leases.connection_of(lease, mcp_gate.borrower(session))
    if not lease.is_cut_off and lease.held_from in (None, connection.pk):
        return
    renewal.current(connection)
    with transaction.atomic():
        rows = ConnectionLease.objects.filter(pk=lease.pk)
        for row in rows.select_for_update():
            if row.is_cut_off or row.held_from not in (None, connection.pk):
                rows.update(is_cut_off=False, has_lost_call=False, called_at=None)
                go_on = GO_ON.format(row.server_slug) if row.has_lost_call else ""
                prompt_queue.queue_repair(session, cli.reconnect_command(row.server_slug), then=go_on)
