"""Makes the ledger agree with the CLI's own totals, and notes which conversations are counted in full.

All of it can be repeated, and its result does not depend on the order in which files and events came.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from claude_code.transcript.cost_state import Amounts, CostState, Resumption
from claude_code.transcript.records_usage import SIDE, bill_of
from core import bulk, changes
from usage import ledger, shortfall
from usage.ledger import Response
from usage.models import USAGE_TOPIC, Coverage, StoredCostState
from usage.shortfall import Checkpoint, Counted

STATE_COLUMNS = (
    *("key", "claude_session_id", "account_id", "started_ms", "by_model"),
    *("ended_at", "answered_at", "parent_id", "forked_at", "resumed_at"),
)
SAME_REQUEST_WITHIN_S = 3600

Responses = Mapping[str, Response]
Times = Sequence[tuple[float, float]]  # from when and until when


def store_states(found: Sequence[tuple[str, int, CostState | Resumption]]) -> None:
    """Each comes with its conversation and the account whose folder it was found in."""
    rows = {
        state.key: [
            *(state.key, conversation_id, account_id, state.started_ms, json.dumps(state.by_model)),
            *(state.ended_at, state.answered_at, state.parent_id, state.forked_at, None),
        ]
        for conversation_id, account_id, state in reversed(found)
        if isinstance(state, CostState)
    }
    bulk.insert_missing(StoredCostState, STATE_COLUMNS, list(rows.values()))
    for _, _, resumption in found:
        if isinstance(resumption, Resumption):
            StoredCostState.objects.filter(pk=resumption.key, resumed_at=None).update(
                resumed_at=resumption.at
            )
    names = {conversation_id for conversation_id, _, _ in found}
    bulk.insert_missing(
        Coverage, ["claude_session_id", "heard", "is_whole"], [(name, "{}", False) for name in names]
    )


def reconcile(changed: Collection[str]) -> None:
    """Call it under the scan lock, in the transaction that changed these conversations."""
    rows = _related_states(changed)
    names = {*changed, *(row[1] for row in rows)}
    coverage = list(
        bulk.select(
            Coverage, ["claude_session_id", "heard", "is_whole"], where="claude_session_id", among=names
        )
    )
    if not coverage:  # the CLI has told nothing about them but their responses
        return
    own, by_start = defaultdict(list), defaultdict(list)
    for point in map(_checkpoint, rows):
        own[point.conversation_id].append(point)
        by_start[point.state.started_ms].append(point)
    accounts = {row[0]: row[2] for row in rows}
    kept = ledger.of_conversations({*(row[0] for row in coverage), *(row[7] for row in rows if row[7])})

    before: dict[str, Response] = {}
    after: dict[str, Response] = {}
    verdicts = []
    for name, heard, was_whole in coverage:
        responses = _billed_by_cli(kept[name])
        starts = {point.state.started_ms for point in own[name]} - {0}
        others = [point for start in starts for point in by_start[start] if point.conversation_id != name]
        parents = {point.state.parent_id for point in own[name]} - {""}
        in_parents = [response for parent in parents for response in _billed_by_cli(kept[parent]).values()]
        outcome = shortfall.work_out(own[name], others, _counted(responses.values()), _counted(in_parents))
        before |= {
            key: response for key, response in kept[name].items() if not key.startswith(ledger.ONE_SHOT)
        }
        after |= responses | dict(_made_up(item, name, responses, accounts) for item in outcome.shortfalls)
        if (is_whole := _is_whole(responses.values(), json.loads(heard), outcome.exact_times)) != was_whole:
            verdicts.append((name, heard, is_whole))
    ledger.replace(before, after)
    bulk.upsert(Coverage, ["claude_session_id", "heard", "is_whole"], verdicts, key=["claude_session_id"])
    if verdicts:
        changes.announce(USAGE_TOPIC)


def repeats_of_recorded(responses: Responses) -> list[str]:
    """The keys of events that turned out to be about a response in a transcript."""
    unsure = {key: response for key, response in responses.items() if key.startswith(ledger.MAYBE_SIDE)}
    if not unsure:
        return []
    recorded = defaultdict(list)
    for at, bill, _ in responses.values():
        if not bill.terms & SIDE:
            recorded[_prompt_size(bill.charges[0])].append(at)
    repeats, matched = [], Counter[Any]()
    for key, (at, bill, _) in sorted(unsure.items()):
        size = _prompt_size(bill.charges[0])
        if sum(abs(at - other) <= SAME_REQUEST_WITHIN_S for other in recorded[size]) > matched[size]:
            matched[size] += 1
            repeats.append(key)
    return repeats


def _prompt_size(charge: Any) -> tuple[int, int, int]:
    """A response that was cut short may have another count of output in the transcript."""
    _, fresh, _, cached, short, long = charge
    return fresh, cached, short + long


def _related_states(changed: Collection[str]) -> list[tuple[Any, ...]]:
    """The cost states of these conversations and their forks, and of all that share totals with those."""
    rows: dict[str, tuple[Any, ...]] = {}

    def add(column: str, values: Collection[Any]) -> None:
        rows.update(
            (row[0], row) for row in bulk.select(StoredCostState, STATE_COLUMNS, where=column, among=values)
        )

    forks = bulk.select(StoredCostState, ["claude_session_id"], where="parent_id", among=set(changed) - {""})
    names, seen_names, seen_starts = {*changed, *(name for (name,) in forks)}, set[str](), {0}
    while names:
        add("claude_session_id", names)
        starts = {row[3] for row in rows.values()} - seen_starts
        add("started_ms", starts)
        seen_names, seen_starts = seen_names | names, seen_starts | starts
        names = {row[1] for row in rows.values()} - seen_names
    return list(rows.values())


def _checkpoint(row: tuple[Any, ...]) -> Checkpoint:
    key, conversation_id, _, started_ms, by_model, *place, resumed_at = row
    amounts = {model: Amounts(*values) for model, values in json.loads(by_model).items()}
    return Checkpoint(conversation_id, CostState(key, started_ms, amounts, *place), resumed_at)


def _billed_by_cli(responses: Responses) -> dict[str, Response]:
    """What the CLI's totals can be compared with: neither Commander's own calls nor earlier shortfalls."""
    repeats = set(repeats_of_recorded(responses))
    return {
        key: response
        for key, response in responses.items()
        if key not in repeats and not key.startswith((ledger.ONE_SHOT, ledger.MADE_UP_KEY))
    }


def _counted(responses: Iterable[Response]) -> list[Counted]:
    counted = []
    for at, bill, claim in responses:
        searches = bill.searches
        for model, fresh, output, cached, short, long in bill.charges:
            amounts = Amounts(fresh, output, cached, short + long, long, searches)
            counted.append(Counted(at, model, amounts, is_copy=bool(claim.distance & ledger.IN_COPY)))
            searches = 0
    return counted


def _made_up(
    item: shortfall.Shortfall, conversation_id: str, responses: Responses, accounts: Mapping[str, int]
) -> tuple[str, Response]:
    """It goes to the account that paid for the last response before it, since a move copies the file."""
    state, amounts = item.state, item.amounts
    earlier = [response for response in responses.values() if response.at <= state.ended_at]
    last = max(earlier, default=None)
    short = amounts.cache_write - amounts.cache_write_1h
    charge = (item.model, amounts.input, amounts.output, amounts.cache_read, short, amounts.cache_write_1h)
    terms = SIDE | ledger.MADE_UP | (last.bill.terms & ledger.PLACE_TERMS if last else 0)
    claim = ledger.Claim(0, 0, conversation_id, last.claim.account_id if last else accounts[state.key])
    key = f"{ledger.MADE_UP_KEY}{state.key}:{item.model}"[:200]
    return key, Response(state.ended_at, bill_of((charge,), amounts.web_searches, terms), claim)


def _is_whole(responses: Iterable[Response], heard: Mapping[str, list[Any]], stated: Times) -> bool:
    """Whether events or the CLI's totals cover each response, and the totals cover each loss of events.

    `heard` is `Coverage.heard`. `stated` has the times that the totals cover.
    """
    starts_by_launch = defaultdict(list)
    for name, (start, _) in heard.items():
        starts_by_launch[name.partition(":")[0]].append(start)
    after_losses = [start for starts in starts_by_launch.values() for start in sorted(starts)[1:]]
    answered = [response.at for response in responses if not response.claim.distance & ledger.IN_COPY]
    covered = [*stated, *((start, end or math.inf) for start, end in heard.values())]
    return _are_within(answered, covered) and _are_within(after_losses, stated)


def _are_within(moments: Iterable[int], times: Times) -> bool:
    return all(any(start <= moment <= end for start, end in times) for moment in moments)
