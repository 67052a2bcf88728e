"""Keeps each pool's containers to what its worktrees need: it restarts the lost, and destroys the spent."""

import logging
import math
import time

from django.db.models import Q

from common.errors import Refusal
from core import changes
from core.models import HOSTS_TOPIC, POOLS_TOPIC, Host, Pool
from hosts import links
from hosts.pools.resuming import Resumer
from sessions_app.launch import pool_hosts
from sessions_app.launch.pool_hosts import HOLDS_A_WORKTREE
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import EngineFailed, name_of

logger = logging.getLogger(__name__)

Phase = Host.Phase

BUSY_S, IDLE_S = 2.0, 3600.0  # with hosts, and with no pool
SWEEP_S = 600.0
ASK_AGAIN_S, FILTER_AGAIN_S = 4.0, 60.0
MAX_NAMED = 10


class PoolUpkeep(changes.Reactor):
    """It asks an engine only about a host that is offline or spent, and in a sweep."""

    topics = {POOLS_TOPIC, HOSTS_TOPIC}

    def __init__(self) -> None:
        super().__init__("upkeep of pools", self.step)
        self._resumer = Resumer()
        self._swept: dict[int, tuple[float, list[str]]] = {}  # when, and through which client
        self._filtered: dict[int, tuple[list[str], float]] = {}  # with which list, and when to try again
        self._ask_at: dict[int, float] = {}  # by the id of each host that is offline or spent

    def step(self) -> float:
        pools = list(Pool.objects.all())
        for pool in pools:
            self._sweep_if_due(pool)
            self._filter_if_changed(pool)
        if not any(pool_hosts.present_hosts(pool).exists() for pool in pools):
            return SWEEP_S if pools else IDLE_S
        self._tend_all()
        self._resumer.step()
        return BUSY_S

    def _sweep_if_due(self, pool: Pool) -> None:
        client = engines.of(pool).client
        swept_at, through = self._swept.get(pool.pk, (0.0, []))
        if through != client or time.monotonic() - swept_at >= SWEEP_S:
            sweep(pool)
            self._swept[pool.pk] = (time.monotonic(), client)

    def _filter_if_changed(self, pool: Pool) -> None:
        """Also when the server starts, since it may have died just after a change."""
        listed, again_at = self._filtered.get(pool.pk, (None, 0.0))
        if listed != pool.reachable or time.monotonic() >= again_at:
            again_at = math.inf if filter_all(pool) else time.monotonic() + FILTER_AGAIN_S
            self._filtered[pool.pk] = (pool.reachable, again_at)

    def _tend_all(self) -> None:
        hosts = Host.objects.exclude(phase__in=["", Phase.GONE])
        spent = ~Q(phase=Phase.READY) | ~Q(HOLDS_A_WORKTREE)
        for host in hosts.filter(phase=Phase.READY, state=Host.State.ONLINE).exclude(engine_says=""):
            pool_hosts.note(host, "")
        troubled = hosts.filter(spent | Q(state=Host.State.OFFLINE)).select_related("pool")
        now, earlier, self._ask_at = time.monotonic(), self._ask_at, {}
        for host in troubled:
            # Most links are back by themselves in a moment, as when the server starts.
            first = now + ASK_AGAIN_S if host.state == Host.State.OFFLINE else now
            self._ask_at[host.pk] = earlier.get(host.pk, first)
            if self._ask_at[host.pk] <= now and tend(host):
                self._ask_at[host.pk] = time.monotonic() + ASK_AGAIN_S


def tend(host: Host) -> bool:
    """Restarts a host that holds a worktree, and destroys any other. False if a launch is making it."""
    with pool_hosts.unless_busy(host) as is_free:
        if not is_free:
            return False
        host = Host.objects.annotate(is_used=HOLDS_A_WORKTREE).select_related("pool").get(pk=host.pk)
        try:
            if host.pool is None or host.phase == Phase.GONE:
                return True
            if host.phase != Phase.READY or not host.is_used:
                pool_hosts.destroy(host)
            elif host.state == Host.State.OFFLINE:
                _restart(host, host.pool)
        except Refusal as refusal:
            pool_hosts.note(host, str(refusal))
    return True


def _restart(host: Host, pool: Pool) -> None:
    engine = engines.of(pool)
    state = engine.look(name_of(host))
    pool_hosts.note(host, state.reason)
    if state.needs_start:
        engine.start(name_of(host))
    elif state.is_running:
        links.wake(host.pk)


def filter_all(pool: Pool) -> bool:
    """Gives each running container the pool's `reachable`, and says whether all have taken it.

    A lost host is left alone, since after a restored backup it is the original's.
    """
    has_worked = True
    for host in pool.hosts.filter(phase=Phase.READY).exclude(state=Host.State.LOST):
        try:
            engines.of(pool).filter_network(name_of(host))
        except EngineFailed as failure:
            logger.warning("The host %s keeps its earlier network filter. %s", host, failure)
            has_worked = False
    return has_worked


def sweep(pool: Pool) -> None:
    """Compares what has the pool's label with its hosts, and stores what is wrong.

    A host's row is saved before its container is made. So one with no row is from another copy of the
    database, and may hold somebody's work.
    """
    try:
        strays = engines.of(pool).names()
    except EngineFailed as failure:
        problem = str(failure)
    else:
        for host in pool.hosts.all():
            if name_of(host) in strays:
                strays.remove(name_of(host))
                # A client that outlived a killed server may have made it after it was destroyed.
                pool.hosts.filter(pk=host.pk, phase=Phase.GONE).update(phase=Phase.LEAVING)
        named = ", ".join(sorted(strays)[:MAX_NAMED])
        problem = named and (
            f"These have the pool's label and no worktree here, as after a restored backup: {named}. "
            "Save what you need from them, and delete each with its volume."
        )
    if Pool.objects.filter(pk=pool.pk).exclude(problem=problem).update(problem=problem):
        changes.announce(POOLS_TOPIC)
