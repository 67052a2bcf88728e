"""Has the node compare a project's worktrees, and stores what it says."""

import contextlib
import dataclasses
import functools
from collections.abc import Collection
from concurrent import futures
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.utils import timezone

from common.errors import Refusal
from common.locks import KeyedLocks
from core import audit, changes, nodes
from core.lanes import Lanes
from core.models import Project
from node.conflicts.data import Contender, Reading, Standing
from node.wire.data import HOST_FAILURES, HostUnreachable
from review.conflicts import pooled
from review.models import Comparison
from worktrees import branches, landed
from worktrees.models import REVIEW_TOPIC, Worktree

COUNTS = ("ahead", "behind", "files", "additions", "deletions")
READING = tuple(field.name for field in dataclasses.fields(Reading))
PATIENCE_S = 5.0  # for hosts and pools, other than that of a worktree which was asked about

locks = KeyedLocks()  # by a project's id
_lanes = Lanes("comparison of all of a host's worktrees")


def present() -> QuerySet[Worktree]:
    """The worktrees that can be compared. One that is still being checked out would seem to lack files."""
    return Worktree.objects.filter(removed_at=None, is_set_up=True)


def look(worktree: Worktree) -> None:
    """Reads the worktree again, and all that it could conflict with."""
    rivals = present().filter(project=worktree.project_id, base_branch=worktree.base_branch, landed_at=None)
    if worktree.removed_at is None:
        compare(worktree.project, fresh=[worktree.pk], if_prompt=set(rivals.values_list("pk", flat=True)))


def look_at_all(*projects: Project) -> None:
    """Reads all their worktrees. A slow host's are stored when it answers, and not waited for."""
    begun = [_lanes.run(one.host_id, one.pk, functools.partial(_look_at_project, one)) for one in projects]
    futures.wait(begun, PATIENCE_S)


def _look_at_project(project: Project) -> None:
    compare(project, if_prompt=set(present().filter(project=project).values_list("pk", flat=True)))


def compare(project: Project, *, fresh: Collection[int] = (), if_prompt: Collection[int] = ()) -> None:
    """Reads the worktrees in `fresh`. The rest count as they were last read, and no git runs in them.

    It reads those in `if_prompt` too, but one whose pool is slow is left to be compared when that answers.
    """
    asked_at = timezone.now()
    # Before the lock, so that a slow pool holds up no other worktree.
    brought = _read_pooled(project, fresh, if_prompt)
    fresh = {*fresh, *if_prompt} - {pk for pk, outcome in brought.items() if outcome is None}
    with locks[project.pk]:
        began_at = timezone.now()
        rows = present().filter(project=project).select_related("project", "comparison").order_by("pk")
        branches.follow(*(row for row in rows if row.pk in fresh and not row.is_pooled))
        # Whoever held the lock may have read some since this was asked for.
        unread = {row.pk for row in rows if row.pk in fresh and not _was_read_since(row, asked_at)}
        compared = {row.pk: row for row in rows if row.pk in unread or Comparison.of(row).snapshot}
        if not compared:
            return
        contenders, failures = [], []
        for row in compared.values():
            contender = _contender(row, reads=row.pk in unread)
            if contender.reading or not row.is_pooled:
                contenders.append(contender)
            elif isinstance(outcome := brought.get(row.pk), Reading):
                contenders.append(dataclasses.replace(contender, reading=outcome))
            elif outcome:
                failures.append(Standing(row.pk, None, str(outcome)))
        try:
            standings = nodes.of(project.host_id).conflicts.compare(project.path, contenders) + failures
        except HostUnreachable:  # what was last known stands
            return
        except Refusal as refusal:
            standings = [Standing(one.id, None, str(refusal)) for one in contenders] + failures
        with transaction.atomic():
            still_there = set(present().filter(pk__in=compared).values_list("pk", flat=True))
            standings = [standing for standing in standings if standing.id in still_there]
            for standing in standings:
                _follow_landing(compared[standing.id], standing, was_read=standing.id in unread)
            live = {pk for pk in still_there if compared[pk].landed_at is None}
            for standing in standings:
                read_at = asked_at if standing.id in brought else began_at
                _store(compared[standing.id], standing, live, read_at if standing.id in unread else None)


def _read_pooled(
    project: Project, fresh: Collection[int], if_prompt: Collection[int]
) -> dict[int, Reading | Refusal | None]:
    """Reads those that are in a pool, with None for no answer. The pool's others only hear of their base."""
    rows = present().filter(project=project).exclude(pool_host=None).select_related("project", "comparison")
    brought, asked = {}, {}
    for row in rows:
        if row.pk in fresh:
            brought[row.pk] = pooled.read(row, _contender(row, reads=True).own_commit)
        elif row.pk in if_prompt:
            asked[row] = pooled.read_soon(row, _contender(row, reads=True).own_commit)
        else:
            pooled.send_base_soon(row)
    answered, _ = futures.wait(asked.values(), PATIENCE_S)
    for row, answer in asked.items():
        brought[row.pk] = answer.result() if answer in answered else None
        if answer not in answered:
            pooled.lanes.run(row.host_id, "compare", functools.partial(compare, project, fresh=[row.pk]))
    return brought


def forget(worktree: Worktree) -> None:
    """Drops what is known of a worktree that has been removed, and the others' conflicts with it."""
    with locks[worktree.project_id]:
        with transaction.atomic():
            Comparison.objects.filter(worktree=worktree).delete()
            for other in Comparison.objects.filter(worktree__project=worktree.project_id):
                left = [clash for clash in other.conflicts if clash["worktree_id"] != worktree.pk]
                if left != other.conflicts:
                    Comparison.objects.filter(pk=other.pk).update(conflicts=left)
            changes.announce(REVIEW_TOPIC)
        with contextlib.suppress(*HOST_FAILURES):
            worktree.node.conflicts.forget_reading(worktree.place)


def _was_read_since(worktree: Worktree, moment: datetime) -> bool:
    looked_at = Comparison.of(worktree).looked_at
    return looked_at is not None and looked_at > moment


def _contender(worktree: Worktree, *, reads: bool) -> Contender:
    last = Comparison.of(worktree)
    brought = worktree.start_commit if worktree.start_commit != worktree.base_commit else ""
    return Contender(
        id=worktree.pk,
        place=worktree.place,
        base=worktree.base,
        base_commit=worktree.base_commit,
        landed=worktree.landed,
        own_commit=last.own_commit or brought,
        reading=None if reads else Reading(**model_to_dict(last, READING)),
    )


def _store(worktree: Worktree, standing: Standing, live: set[int], read_at: datetime | None) -> None:
    last = Comparison.of(worktree)
    values = {name: getattr(standing, name) for name in (*COUNTS, "base_name", "problem")}
    clashes = [clash for clash in standing.conflicts if clash.worktree_id in {None, *live}]
    values["conflicts"] = [dataclasses.asdict(clash) for clash in clashes]
    values |= dataclasses.asdict(standing.reading) if standing.reading else {"snapshot": "", "tree": ""}
    if last.compared_at is None or any(getattr(last, name) != value for name, value in values.items()):
        changes.announce(REVIEW_TOPIC)
    values |= {"compared_at": timezone.now(), "looked_at": read_at or last.looked_at}
    Comparison.objects.update_or_create(worktree_id=worktree.pk, defaults=values)


def _follow_landing(worktree: Worktree, standing: Standing, *, was_read: bool) -> None:
    """Marks work that is found in the base. New work, or a reset of the base, takes that back."""
    if (reading := standing.reading) is None or standing.problem:
        return
    found, is_same_head = standing.landed, reading.head == worktree.landed_commit
    if worktree.landed_at is None:
        if found and not (reading.uncommitted and is_same_head):
            landed.mark(actor=audit.SYSTEM, worktree=worktree, landed=found)
    elif was_read:
        is_edited = reading.uncommitted and reading.tree != Comparison.of(worktree).tree
        if not found or (is_edited and _was_read_since(worktree, worktree.landed_at)):
            landed.reopen(actor=audit.SYSTEM, worktree=worktree, is_undone=is_same_head and not found)
        elif found != worktree.landed:
            landed.mark(actor=audit.SYSTEM, worktree=worktree, landed=found)
