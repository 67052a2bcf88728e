"""Keeps reading open pull requests. It polls, since a forge can seldom reach the server."""

import contextlib
import functools
from datetime import timedelta

from django.db.models import Min
from django.utils import timezone

from common.errors import Refusal
from core import changes
from core.lanes import Lanes
from forges.errors import NotYet
from landing.models import PullRequest
from landing.options import FORGE_POLL_S
from landing.pull_requests import lookup, reading
from worktrees.models import REVIEW_TOPIC, Worktree

IDLE_S = 600

_lanes = Lanes("reading of a host's pull request")  # it may fetch there


class PullRequestFollower(changes.Reactor):
    topics = frozenset([REVIEW_TOPIC])

    def __init__(self) -> None:
        super().__init__("pull request follower", read_next, gather_s=1.0)


def read_next() -> float:
    """Reads the pull request that is most overdue, and returns how long it is until the next."""
    present = Worktree.objects.filter(removed_at=None)
    for worktree in present.filter(pull_request=None).exclude(pull_request_number=None):
        lookup.of(worktree)
    followed = PullRequest.objects.filter(worktree__removed_at=None).exclude(due_at=None)
    now = timezone.now()
    due = followed.filter(due_at__lte=now).select_related("worktree__project").order_by("due_at").first()
    if due is None:
        soonest = followed.aggregate(soonest=Min("due_at"))["soonest"]
        return min((soonest - now).total_seconds(), IDLE_S) if soonest else IDLE_S
    # Put off first, so that one which fails in a new way cannot hold up the others.
    followed.filter(pk=due.pk).update(due_at=now + timedelta(seconds=FORGE_POLL_S.get()))
    _lanes.run(due.worktree.project.host_id, due.pk, functools.partial(_read_unless_busy, due))
    return 0


def _read_unless_busy(pull: PullRequest) -> None:
    lock = lookup.locks[pull.worktree_id]
    if lock.acquire(blocking=False):  # whoever holds it may be pushing, and reads it afterwards
        try:
            _read(pull)
        finally:
            lock.release()


def _read(pull: PullRequest) -> None:
    with contextlib.suppress(Refusal):  # the row shows it
        try:
            reading.read(pull.worktree)
        except NotYet as pause:
            # Each of the repository's others would wait out the same silence.
            until = timezone.now() + timedelta(seconds=pause.wait_s)
            others = PullRequest.objects.filter(address=pull.address, due_at__lt=until).exclude(address="")
            others.update(due_at=until, problem=str(pause))
            changes.announce(REVIEW_TOPIC)
