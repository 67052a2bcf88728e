"""What turns have cost, by the ledger. It has a turn's last request about two seconds after the turn."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from sessions_app.models import Turn
from usage import ledger, live
from usage.prices import Pricer


def of(turns: Sequence[Turn]) -> dict[int, float | None]:
    """Each turn's dollars by its id, sub-agents and side requests included. None if a model has no price."""
    responses = ledger.of_conversations({turn.conversation_id for turn in turns})
    recorded = Turn.objects.filter(conversation_id__in=responses.keys()).exclude(end_offset=None)
    timelines: dict[str, list[Turn]] = defaultdict(list)
    for turn in recorded.only("conversation_id", "started_at", "ended_at").order_by("started_at", "id"):
        timelines[turn.conversation_id].append(turn)
    made_in: dict[int | None, list[ledger.Response]] = defaultdict(list)
    for conversation_id, timeline in timelines.items():
        for response in responses[conversation_id].values():
            made_in[_turn_id_of(response, timeline)].append(response)
    costs = {}
    for turn in turns:
        sums: ledger.Sums = {}
        ledger.tally(sums, made_in[turn.pk])
        spend = live.price(sums, Pricer())
        costs[turn.pk] = None if spend.unpriced_models else round(spend.usd, 6)
    return costs


def _turn_id_of(response: ledger.Response, timeline: list[Turn]) -> int | None:
    """The last turn to begin before a response, unless that ended in an earlier second."""
    begun = bisect_right(timeline, (response.at, response.ms), key=_start_of)
    if begun and response.at <= timeline[begun - 1].ended_at.timestamp():
        return timeline[begun - 1].pk
    if begun < len(timeline) and _start_of(timeline[begun])[0] == response.at:  # an entry with no `ms`
        return timeline[begun].pk
    return None


def _start_of(turn: Turn) -> tuple[int, int]:
    return int(turn.started_at.timestamp()), turn.started_at.microsecond // 1000
