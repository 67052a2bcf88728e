"""Takes a waiting start to its work. One transaction makes the work and ends the start."""

import contextlib
import logging
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import Error as DatabaseFailure
from django.db import transaction

from common.errors import NotFound, Refusal
from forges.errors import NotYet, RateLimited, Unreachable
from node.wire.data import HostUnreachable
from starters import history, services, trouble_cards, work
from starters.history import NotStarted
from starters.models import Start, Trigger
from starters.triggers import admitting, fork_cards, screening
from starters.triggers.events import Event
from worktrees.pull_requests import FoundPullRequest

logger = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(hours=24)
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=5)

State = Start.State


def advance(start: Start, now: datetime) -> None:
    try:
        _start(start, now)
    except NotStarted as decision:
        history.decide(start, decision.state, str(decision), labelling=start.labelling)
    except (NotYet, HostUnreachable) as obstacle:
        _wait(start, obstacle, now)
    except Refusal as refusal:
        _fail(start, str(refusal))
    except ValidationError as invalid:
        _fail(start, " ".join(invalid.messages))
    except DatabaseFailure:
        raise
    except Exception:  # one start's trouble must not hold up the others
        logger.exception("Could not start %s", start.pk)
        _fail(start, "Commander failed. The server's log has the cause.")


def _start(start: Start, now: datetime) -> None:
    event = pull = None
    services.require_runnable(start.starter)
    if start.trigger:
        event = Event.restored(start.payload)
        pull = screening.screen(start.trigger, start, event)
        start.commit = pull.head.commit if pull else ""
    with transaction.atomic():
        starter = services.locked(start.starter)
        services.require_runnable(starter)
        is_waiting = Start.objects.filter(pk=start.pk, state=State.WAITING).exists()
        if not is_waiting or starter.project_id != start.starter.project_id:
            return
        if isinstance(starter, Trigger) and event:
            admitting.admit(starter, start, event, now)
            history.update(
                start, labelling=start.labelling, commit=start.commit, admitted_at=start.admitted_at
            )
        if pull and _needs_confirming(start, pull, starter.pool_id):
            fork_cards.ask(start, pull)
        else:
            work.begin(starter, start, event)
            trouble_cards.withdraw(starter)


def _needs_confirming(start: Start, pull: FoundPullRequest, pool_id: int | None) -> bool:
    is_confirmed = bool(start.confirmed_commit) and start.confirmed_commit == pull.head.commit
    return pull.head.is_from_fork and not (pool_id or is_confirmed)


def _wait(start: Start, obstacle: NotYet | HostUnreachable, now: datetime) -> None:
    age = now - start.created_at
    if age > GIVE_UP_AFTER and not start.confirmed_commit:
        _fail(start, f"It was given up after a day. {obstacle}")
        return
    wait = min(max(age / 4, SHORTEST_WAIT), LONGEST_WAIT)
    if isinstance(obstacle, NotYet):
        wait = max(wait, timedelta(seconds=obstacle.wait_s))
    waiting = [start]
    if isinstance(obstacle, Unreachable | RateLimited):  # or each would wait for its own time-out
        waiting = list(start.starter.starts.filter(state=State.WAITING, admitted_at=None)) + waiting
    for one in waiting:
        history.update(one, detail=str(obstacle), due_at=now + wait)


def _fail(start: Start, reason: str) -> None:
    with contextlib.suppress(NotFound), transaction.atomic():
        starter = services.locked(start.starter)
        if history.decide(start, State.FAILED, reason):
            trouble_cards.show(starter, trouble_cards.FAILED, reason)
            services.stop_if_unrunnable(starter)
