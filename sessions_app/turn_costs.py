"""What turns have cost, by the ledger. It has a turn's last request about two seconds after the turn."""

from collections.abc import Sequence

from sessions_app.models import Turn
from usage import ledger, live
from usage.prices import Pricer


def of(turns: Sequence[Turn]) -> dict[int, float | None]:
    """Each turn's dollars by its id, sub-agents and side requests included. None if a model has no price.

    The ledger keeps whole seconds. One in which a turn ends and the next begins counts for the earlier.
    """
    responses = ledger.of_conversations({turn.conversation_id for turn in turns})
    recorded = Turn.objects.filter(conversation_id__in=responses.keys()).exclude(end_offset=None)
    seconds: dict[int, range] = {}
    counted_until: dict[str, int] = {}
    for turn in recorded.only("conversation_id", "started_at", "ended_at"):
        first, last = int(turn.started_at.timestamp()), int(turn.ended_at.timestamp())
        is_shared = counted_until.get(turn.conversation_id) == first
        seconds[turn.pk] = range(first + 1 if is_shared else first, last + 1)
        counted_until[turn.conversation_id] = last
    costs = {}
    for turn in turns:
        sums: ledger.Sums = {}
        own = responses.get(turn.conversation_id, {}).values()
        ledger.tally(sums, (response for response in own if response.at in seconds.get(turn.pk, ())))
        spend = live.price(sums, Pricer())
        costs[turn.pk] = None if spend.unpriced_models else round(spend.usd, 6)
    return costs
