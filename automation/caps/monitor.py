"""Follows what no hook reports: launches, limits, prices, and the start of a new day or month."""

import contextlib
import functools
import logging
import time
from collections.abc import Iterable
from uuid import UUID

from django.db import Error as DatabaseFailure

from automation import meters
from automation.budgets import admission, budget_cards, counting, limits, reach
from automation.budgets.limits import Limit, Source
from automation.budgets.models import Budget
from automation.caps import pauses
from common.errors import Refusal
from core import changes, kept_queries, options
from core.lanes import Lanes
from sessions_app.models import BUDGETS_TOPIC, SESSIONS_TOPIC, Session

logger = logging.getLogger(__name__)

CALM_S = 10.0
UNUSED_S = 3600.0  # a change wakes it

_lanes = Lanes("check of a host's spend limits")
_running = Session.objects.filter(status=Session.Status.RUNNING)
_launches_and_caps = kept_queries.rows_of(
    lambda: _running.values_list("pk", "launch", "launch__state", "budget_usd", "shared_budget")
)
# A limit that is in none of those rows: a budget, or the cap that a stopped parent can be given.
_any_wider = kept_queries.any_of(Budget.objects.all, lambda: _running.exclude(ancestor_ids=[]))


class SpendLimitMonitor(changes.Reactor):
    """Judges a session again when its limits change, and keeps the budgets' cards true."""

    topics = {SESSIONS_TOPIC, BUDGETS_TOPIC, options.TOPIC}

    def __init__(self) -> None:
        super().__init__("spend limit monitor", self.step, gather_s=0.1)
        self._reviewed: dict[int, tuple[UUID | None, list[Limit]]] = {}
        self._review_all_at = 0.0
        self._period_starts: set[int] = set()
        self._unused_at: object = None  # the running sessions at the last review, if that found no limit

    def on_change(self, topics: frozenset[str]) -> None:
        if options.TOPIC in topics:  # prices
            counting.forget_ledger()
            self._review_all_at = 0.0
        super().on_change(topics)

    def step(self) -> float:
        present = _launches_and_caps()
        if present == self._unused_at and not (counting.has_readings() or pauses.paused() or _any_wider()):
            return UNUSED_S
        self._unused_at = None
        pause = self._review_limits()
        if pause == UNUSED_S and _launches_and_caps() == present:  # or a cap came or went meanwhile
            self._unused_at = present
        return pause

    def _review_limits(self) -> float:
        known = pauses.gated()  # first, so that a session which starts meanwhile keeps its gate
        applying = reach.update()
        launches = dict(_running.values_list("pk", "launch_id"))
        pauses.drop(known - applying.keys())
        limited = {pk: (launches.get(pk), own) for pk, own in applying.items() if own}
        if reviews_all := time.monotonic() >= self._review_all_at:
            self._review_all_at = time.monotonic() + CALM_S
        changed = {pk for pk in limited if reviews_all or limited[pk] != self._reviewed.get(pk)}
        # One that no limit applies to any more may still be held.
        _review(changed | (pauses.paused().keys() - limited.keys()))
        self._reviewed = limited
        counting.retire(limited, rereads=reviews_all)
        meters.keep_only(launches)
        with contextlib.suppress(Refusal):  # the prices cannot be read, which each session's own card says
            periodic = limits.of_budgets()
            admission.note_spent_people(periodic)
            self._show_cards(limited.keys(), periodic)
            if not (limited or periodic or counting.has_readings() or reach.has_unswitched()):
                return UNUSED_S
        return max(self._review_all_at - time.monotonic(), 0.0)

    def _show_cards(self, limited: Iterable[int], periodic: list[Limit]) -> None:
        # A running ancestor has the card for its cap, though it may have had no hook since that was reached.
        reached = [pause.limit for pause in pauses.paused().values() if pause.limit]
        capped = {limit.id for limit in reached if limit.source is Source.CAP}
        _review(capped.intersection(limited) - pauses.paused().keys())
        budget_cards.show_paused({pk: pause.limit for pk, pause in pauses.paused().items() if pause.limit})
        budget_cards.keep_warnings_current(periodic)
        starts = {limit.scope.since for limit in periodic}
        if starts != self._period_starts:
            self._period_starts = starts
            changes.announce(BUDGETS_TOPIC)


def _review(session_ids: Iterable[int]) -> None:
    for session_id in session_ids:
        try:
            review = functools.partial(pauses.review, session_id)
            _lanes.run(meters.failing_host_of(session_id), session_id, review)
        except DatabaseFailure:
            raise
        except Exception:
            logger.exception("Could not check the limits of session %s", session_id)
