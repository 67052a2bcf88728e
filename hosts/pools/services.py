"""Makes, changes and deletes pools."""

import math

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from common.errors import Conflict
from core import audit, changes, deletion
from core.models import HOSTS_TOPIC, POOLS_TOPIC, Host, Pool
from sessions_app.launch.pool_hosts import command_of, present_hosts
from worktrees.pooled.engines import reachable

FIELDS = (
    *("name", "engine", "image", "cpus", "memory_mb", "max_size", "wait_s", "command"),
    *("network", "reachable", "open_network", "namespace", "storage_class", "volume_gb"),
)
ONLY_KUBERNETES, ONLY_CONTAINERS = ("namespace", "storage_class"), ("network", "reachable", "open_network")
MAX_WORDS, MAX_WORD_LENGTH = 50, 1000
MAX_REACHABLE = 100


def with_sizes() -> QuerySet[Pool]:
    """Every pool, with the number of its hosts as `size`."""
    return Pool.objects.annotate(size=Count("hosts", filter=~Q(hosts__phase=Host.Phase.GONE))).order_by(
        "name"
    )


@transaction.atomic
def save(*, actor: audit.Actor, pool: Pool) -> Pool:
    """Creates or changes a pool. A host keeps the image and the limits that it was made with."""
    before = Pool.objects.select_for_update().filter(pk=pool.pk).first()
    pool.command = [] if pool.command is None else pool.command
    pool.reachable = [] if pool.reachable is None else pool.reachable
    pool.full_clean()
    _check(pool)
    if before and present_hosts(pool).exists():
        for name in ("engine", "namespace"):
            if getattr(before, name) != getattr(pool, name):
                raise ValidationError({name: "It cannot change while the pool has hosts. Add another pool."})
        if before.open_network and not pool.open_network:  # their agents may have connections open
            raise ValidationError({"open_network": "It cannot be closed while the pool has hosts."})
    pool.save()
    for host in present_hosts(pool):
        Host.objects.filter(pk=host.pk).update(command=command_of(pool, host))
    audit.record(
        actor, "pool.change" if before else "pool.create", pool, engine=pool.engine, image=pool.image
    )
    changes.announce(POOLS_TOPIC, HOSTS_TOPIC)
    return pool


def _check(pool: Pool) -> None:
    if not math.isfinite(pool.cpus):
        raise ValidationError({"cpus": "Give a number."})
    words = pool.command
    if not isinstance(words, list) or len(words) > MAX_WORDS or not all(map(_is_word, words)):
        example = '["kubectl", "--context", "build"]'
        raise ValidationError({"command": f"Give a list of at most {MAX_WORDS} words, such as {example}."})
    for name in ONLY_CONTAINERS if pool.engine == Pool.Engine.KUBERNETES else ONLY_KUBERNETES:
        if getattr(pool, name):
            raise ValidationError({name: f"A {pool.get_engine_display()} pool has none. Leave it empty."})
    _check_network(pool)


def _check_network(pool: Pool) -> None:
    if pool.network == "host" and not pool.open_network:
        raise ValidationError(
            {"network": "The machine's own network cannot be filtered. Choose another, or tick Open network."}
        )
    if not isinstance(pool.reachable, list) or len(pool.reachable) > MAX_REACHABLE:
        raise ValidationError({"reachable": f"Give a list of at most {MAX_REACHABLE} entries."})
    for entry in pool.reachable:
        if not (_is_word(entry) and reachable.place_of(entry)):
            advice = "Give a name, an address or a range, with or without a port, such as db.internal:5432."
            raise ValidationError({"reachable": f"{entry!r:.100} names no place. {advice}"})


def _is_word(word: object) -> bool:
    return isinstance(word, str) and 0 < len(word) <= MAX_WORD_LENGTH and word.isprintable()


def require_empty(pool: Pool) -> None:
    """Refuses the deletion of a pool with hosts, unless its engine has failed to destroy them."""
    given_up = Q(phase=Host.Phase.LEAVING) & ~Q(engine_says="")
    if count := present_hosts(pool).exclude(given_up).count():
        raise Conflict(
            f"{pool} still has hosts ({count}). Remove their worktrees on the Work page first.", code="IN_USE"
        )


@transaction.atomic
def delete(*, actor: audit.Actor, pool: Pool) -> None:
    list(Pool.objects.select_for_update().filter(pk=pool.pk))  # a launch takes this lock to add a host
    deletion.check(pool)
    audit.record(actor, "pool.delete", pool)
    pool.hosts.update(phase=Host.Phase.GONE)
    pool.delete()
    changes.announce(POOLS_TOPIC)
