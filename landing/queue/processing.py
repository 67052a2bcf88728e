"""Takes one entry from the head of its queue to its end.

The commit to push is stored before it is pushed, and it can follow only the tip that it was made on. So after
a crash, either the base has that commit, or pushing it again is harmless, or it can no longer arrive.
"""

import contextlib
import dataclasses
from datetime import timedelta

from django.core.exceptions import ObjectDoesNotExist
from django.utils import timezone

from common.errors import Conflict, Refusal
from core import nodes, people
from forges.errors import NotYet
from landing.models import Landing
from landing.queue import checking, delivery, states
from node.git.data import Cancelled
from node.landing.data import BaseMoved, Candidate, LandingRequest, PushRefused
from node.wire.data import HOST_FAILURES, HostSilent, HostUnreachable
from review import authors
from worktrees import landed

State = Landing.State

MAX_ROUNDS = 5


def process(entry_id: int) -> None:
    """Lands or blocks the entry, unless it is cancelled, its project is deleted or the server stops.

    One whose host is lost to sight stays as it is, and goes on as it would after a crash.
    """
    with contextlib.suppress(HostUnreachable, ObjectDoesNotExist):
        entry = _load(entry_id)
        with contextlib.suppress(Cancelled):
            _land_or_block(entry)
        with contextlib.suppress(*HOST_FAILURES):  # or else when the host is back
            entry.worktree.node.steps.forget(entry.job.hex)


def _land_or_block(entry: Landing) -> None:
    try:
        if entry.state == State.PUSHING:
            nodes.of(entry.worktree.project.host_id).landing.end_push(entry.job.hex)
        else:
            states.change(entry, state=State.CHECKING, not_before=None, detail="")
        _land(entry)
    except HostSilent as silence:  # another try would end the link again
        states.block(entry, Conflict(f"{silence} Land again: it will not land twice."))
    except (Cancelled, HostUnreachable):
        raise
    except NotYet as wait:
        not_before = timezone.now() + timedelta(seconds=wait.wait_s)
        states.change(entry, state=State.QUEUED, detail=str(wait), not_before=not_before)
    except Refusal as refusal:
        states.block(entry, refusal)


def _load(entry_id: int) -> Landing:
    return Landing.objects.select_related("worktree__project").get(pk=entry_id)


def _land(entry: Landing) -> None:
    delivery.fetch_base(entry)
    if delivery.finish_if_delivered(entry):
        return None
    # An entry since the last landing may have arrived without our hearing of it.
    for earlier in entry.worktree.landings.filter(pk__lt=entry.pk):
        if earlier.state == State.LANDED or delivery.finish_if_delivered(earlier):
            break
    for _ in range(MAX_ROUNDS):
        entry.worktree.project.refresh_from_db()
        with contextlib.suppress(BaseMoved):
            return _try_on_present_base(entry)
    raise Conflict(
        f"{entry.worktree.base_branch} moved during each of {MAX_ROUNDS} checks. Land again later."
    )


def _try_on_present_base(entry: Landing) -> None:
    """Raises BaseMoved, with the new base fetched, if somebody else was first."""
    candidate = _merge(entry)
    if candidate.result == candidate.onto:
        return states.finish(entry, candidate.onto, [])
    if entry.result:  # it has passed on this very tip
        candidate = dataclasses.replace(candidate, result=entry.result)
    else:
        states.change(entry, output=checking.require_pass(entry, candidate))
        delivery.fetch_base(entry)
    try:
        delivery.deliver(entry, candidate)
    except (Cancelled, NotYet):
        raise
    except Refusal as refusal:
        delivery.fetch_base(entry)
        if delivery.finish_if_delivered(entry):
            return None
        if isinstance(refusal, PushRefused) and _tip(entry) != candidate.onto:
            raise BaseMoved(str(refusal)) from refusal
        raise
    return None


def _tip(entry: Landing) -> str:
    return nodes.of(entry.worktree.project.host_id).landing.tip(
        entry.worktree.project.path, entry.worktree.base
    )


def _merge(entry: Landing) -> Candidate:
    worktree, onto = entry.worktree, _tip(entry)
    if onto != entry.onto:
        states.change(entry, state=State.CHECKING, onto=onto, result="", output="")
    worktree.refresh_from_db(fields=landed.FIELDS)
    request = LandingRequest(
        project_path=worktree.project.path,
        base=worktree.base,
        onto=onto,
        commit=entry.commit,
        method=entry.method,
        message=entry.message,
        session_id=entry.session_id,
        landed=worktree.landed,
        lander=people.git_identity(authors.acting(entry.requested_by, worktree)),
    )
    return nodes.of(entry.worktree.project.host_id).landing.merge(request)
