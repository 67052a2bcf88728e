"""Makes a pool's host for a worktree, and destroys it."""

import contextlib
import time
from collections.abc import Callable, Iterator

from django.db import transaction
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from common.errors import Conflict, Unavailable
from common.locks import KeyedLocks
from core import audit, changes, installing, nodes
from core.models import HOSTS_TOPIC, POOLS_TOPIC, Host, Pool, new_host_key
from sessions_app.models import SESSIONS_TOPIC
from worktrees.models import Checkout, Worktree
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import name_of

Phase = Host.Phase

LOOK_AGAIN_S = 0.5
MAKING_ROOM = "Another host of the pool is still being destroyed."
STARTING = "Its container is being made, and its image pulled if need be."
HOLDS_A_WORKTREE = ExpressionWrapper(
    Exists(Worktree.objects.filter(pool_host=OuterRef("pk"), removed_at=None))
    | Exists(Checkout.objects.filter(pool_host=OuterRef("pk"))),
    BooleanField(),
)

locks = KeyedLocks()  # by a host's key, held while it is made or destroyed


class PoolFull(Conflict):
    """Nothing is left of the launch, so a caller that can wait tries again after POOLS_TOPIC."""

    code = "POOL_FULL"


class Waiting:
    """A launch that waits for its host. `check_in` raises once the launch has been stopped."""

    def __init__(self, host: Host, check_in: Callable[[Host], None]) -> None:
        self._host, self._check_in = host, check_in
        self._timeout_s = host.pool.wait_s if host.pool else 0
        self._deadline = time.monotonic() + self._timeout_s

    @property
    def left_s(self) -> float:
        return max(self._deadline - time.monotonic(), 1)

    def tell(self, reason: str) -> None:
        self._check_in(self._host)
        note(self._host, reason)

    def pause(self, reason: str) -> None:
        self.tell(reason)
        if time.monotonic() > self._deadline:
            raise Unavailable(
                f"The pool {self._host.pool} gave no host in {self._timeout_s} s. {reason}",
                code="POOL_TIMEOUT",
            )
        time.sleep(LOOK_AGAIN_S)


def present_hosts(pool: Pool) -> QuerySet[Host]:
    return pool.hosts.exclude(phase=Host.Phase.GONE)


def has_room(pool_id: int) -> bool:
    """Whether a launch would not get PoolFull just now. A deleted pool has, since waiting would not help."""
    pool = Pool.objects.filter(pk=pool_id).first()
    return pool is None or _staying(present_hosts(pool)).count() < pool.max_size


def command_of(pool: Pool, host: Host) -> list[str]:
    return [*engines.of(pool).entrance(name_of(host)), "commander", "node"]


@contextlib.contextmanager
def providing(actor: audit.Actor, host: Host, check_in: Callable[[Host], None]) -> Iterator[None]:
    """Brings a pool's host online. It is destroyed again unless it holds a worktree when the block ends."""
    with locks[host.key]:
        try:
            if host.pk:
                host.refresh_from_db()
            waiting = Waiting(host, check_in)
            while not _take_place(actor, host):
                waiting.pause(MAKING_ROOM)
                _make_room(host)
            _start(host, waiting)
            _set(host, phase=Phase.READY, engine_says="")
            yield
        finally:
            if host.phase == Phase.MAKING:
                _send_off(host)
            changes.announce(POOLS_TOPIC)


def _take_place(actor: audit.Actor, host: Host) -> bool:
    """Counts the host among its pool's. False while that has to wait for a host that is on its way out."""
    if host.phase != Phase.GONE and not destroy(host):  # what an earlier try left
        return False
    with transaction.atomic():
        pool = Pool.objects.select_for_update().filter(pk=host.pool_id or 0).first()
        if pool is None:
            raise Conflict("This worktree's pool has been deleted. Launch a new session.", code="NO_POOL")
        present = present_hosts(pool)
        if not has_room(pool.pk):
            raise PoolFull(
                f"The pool {pool} is full: it may have {pool.max_size} hosts, one for each worktree. "
                "Remove a worktree on the Work page, or ask an admin for a larger pool."
            )
        host.pool, host.name = pool, host.name or f"{pool.name}-{host.key}"
        host.command, host.state = command_of(pool, host), Host.State.LOST
        host.phase = Phase.MAKING if present.count() < pool.max_size else Phase.GONE
        host.save()
        if host.phase == Phase.MAKING:
            audit.record(actor, "pool.make_host", host, pool=pool.name, image=pool.image)
            changes.announce(POOLS_TOPIC)
    return host.phase == Phase.MAKING


def _make_room(newcomer: Host) -> None:
    """Does the upkeep's work for it, so that a launch hears of an engine's failure."""
    for host in Host.objects.filter(pool=newcomer.pool_id, phase=Phase.LEAVING).exclude(pk=newcomer.pk):
        with unless_busy(host) as is_free:
            host.refresh_from_db()
            if is_free and host.phase == Phase.LEAVING:
                destroy(host)


@contextlib.contextmanager
def unless_busy(host: Host) -> Iterator[bool]:
    """Takes the host's lock if that is free, and says whether it was."""
    lock = locks[host.key]
    is_free = lock.acquire(blocking=False)
    try:
        yield is_free
    finally:
        if is_free:
            lock.release()


def _staying(hosts: QuerySet[Host]) -> QuerySet[Host]:
    return hosts.filter(Q(phase=Phase.MAKING) | (Q(phase=Phase.READY) & Q(HOLDS_A_WORKTREE)))


def _start(host: Host, waiting: Waiting) -> None:
    assert host.pool
    engine, name = engines.of(host.pool), name_of(host)
    waiting.tell(STARTING)
    engine.start(name, waiting.left_s)
    while not (state := engine.look(name)).is_running:
        if state.needs_start:
            raise Conflict(f"The host that {host.pool} made did not stay up. {state.reason}", code="NO_HOST")
        waiting.pause(state.reason)
    waiting.tell("Commander's code is being copied there.")
    installing.install(host)
    _set(host, state=Host.State.OFFLINE, problem="")
    while not nodes.is_online(host.pk):
        host.refresh_from_db(fields=["problem"])
        waiting.pause(host.problem or "Its node is starting.")


def destroy(host: Host) -> bool:
    """Has the engine delete a host, and says whether it has gone. The caller holds its lock."""
    if host.pool is None:
        return True
    engine, name = engines.of(host.pool), name_of(host)
    if host.phase != Phase.LEAVING:
        _send_off(host)
    engine.destroy(name)
    if name in engine.names():
        return False
    _set(host, phase=Phase.GONE, engine_says="")
    audit.record(audit.SYSTEM, "pool.destroy_host", host, pool=host.pool.name)
    return True


def _send_off(host: Host) -> None:
    _set(host, phase=Phase.LEAVING, state=Host.State.LOST, problem="", engine_says="")


def disown_spent() -> None:
    """For a restored database: forgets the containers that it would destroy, which the original may use."""
    for host in Host.objects.exclude(phase="").filter(~Q(phase=Phase.READY) | ~Q(HOLDS_A_WORKTREE)):
        _set(host, phase=Phase.GONE, state=Host.State.LOST, key=new_host_key())


def note(host: Host, reason: str) -> None:
    """Stores why a host is not there, which its sessions show."""
    if Host.objects.filter(pk=host.pk).exclude(engine_says=reason).update(engine_says=reason):
        changes.announce(SESSIONS_TOPIC)


def _set(host: Host, **fields: str) -> None:
    Host.objects.filter(pk=host.pk).update(**fields)
    host.refresh_from_db(fields=list(fields))
    changes.announce(HOSTS_TOPIC, POOLS_TOPIC)
