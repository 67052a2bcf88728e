"""Makes the ledger agree with the CLI's own totals, and notes which conversations are counted in full.

All of it can be repeated, and its result does not depend on the order in which files and events came.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from claude_code.transcript.bills import Bill, Charge, Terms, Tokens
from claude_code.transcript.cost_state import Amounts, CostState, Resumption
from core import changes
from usage import ledger, shortfall
from usage.ledger import Response
from usage.models import USAGE_TOPIC, Coverage, StoredCostState
from usage.shortfall import Counted, StatedTotals

SAME_REQUEST_WITHIN_S = 3600

Responses = Mapping[str, Response]
Times = Sequence[tuple[float, float]]  # from when and until when


class FoundState(NamedTuple):
    """A cost state or a resumption, with its conversation and the account whose folder it was found in."""

    conversation_id: str
    account_id: int
    state: CostState | Resumption


class _PromptSize(NamedTuple):
    """Matches an event with a response. One that was cut short may have another count of output in each."""

    input: int
    cache_read: int
    cache_write: int

    @classmethod
    def of(cls, response: Response) -> "_PromptSize":
        tokens = response.bill.own.tokens
        return cls(tokens.input, tokens.cache_read, tokens.cache_write)


def store_states(found: Sequence[FoundState]) -> None:
    """Stores the CLI's totals. Of two copies of one state, the first stays."""
    rows = [
        StoredCostState(
            **vars(state) | {"by_model": json.dumps(state.by_model)},
            claude_session_id=conversation_id,
            account_id=account_id,
        )
        for conversation_id, account_id, state in found
        if isinstance(state, CostState)
    ]
    StoredCostState.objects.bulk_create(rows, ignore_conflicts=True)
    for item in found:
        if isinstance(item.state, Resumption):
            StoredCostState.objects.filter(pk=item.state.key, resumed_at=None).update(
                resumed_at=item.state.at
            )
    names = {item.conversation_id for item in found}
    Coverage.objects.bulk_create([Coverage(pk=name) for name in names], ignore_conflicts=True)


def reconcile(changed: Collection[str]) -> None:
    """Makes up these conversations' shortfalls. Call it in the transaction that changed them."""
    states = _related_states(changed)
    coverages = Coverage.objects.in_bulk({*changed, *(state.claude_session_id for state in states)})
    if not coverages:  # the CLI has told nothing about them but their responses
        return
    own, by_start = defaultdict(list), defaultdict(list)
    for point in map(_checkpoint, states):
        own[point.conversation_id].append(point)
        by_start[point.state.started_ms].append(point)
    accounts = {state.key: state.account_id for state in states}
    kept = ledger.of_conversations({*coverages, *(state.parent_id for state in states if state.parent_id)})

    before: dict[str, Response] = {}
    after: dict[str, Response] = {}
    for name, coverage in coverages.items():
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
        is_whole = _is_whole(responses.values(), json.loads(coverage.heard), outcome.exact_times)
        if is_whole != coverage.is_whole:
            Coverage.objects.filter(pk=name).update(is_whole=is_whole)
            changes.announce(USAGE_TOPIC)
    ledger.replace(before, after)


def repeats_of_recorded(responses: Responses) -> list[str]:
    """The keys of events that turned out to be about a response in a transcript."""
    unsure = {key: response for key, response in responses.items() if key.startswith(ledger.MAYBE_SIDE)}
    if not unsure:
        return []
    recorded = defaultdict(list)
    for response in responses.values():
        if Terms.SIDE not in response.bill.terms:
            recorded[_PromptSize.of(response)].append(response.at)
    repeats, matched = [], Counter[_PromptSize]()
    for key, event in sorted(unsure.items()):
        size = _PromptSize.of(event)
        if sum(abs(event.at - other) <= SAME_REQUEST_WITHIN_S for other in recorded[size]) > matched[size]:
            matched[size] += 1
            repeats.append(key)
    return repeats


def _related_states(changed: Collection[str]) -> list[StoredCostState]:
    """The cost states of these conversations and their forks, and of all that share totals with those."""
    stored = StoredCostState.objects
    states: dict[str, StoredCostState] = {}
    forks = stored.filter(parent_id__in=set(changed) - {""}).values_list("claude_session_id", flat=True)
    names, seen_names, seen_starts = {*changed, *forks}, set[str](), {0}
    while names:
        states |= stored.filter(claude_session_id__in=names).in_bulk()
        starts = {state.started_ms for state in states.values()} - seen_starts
        states |= stored.filter(started_ms__in=starts).in_bulk()
        seen_names, seen_starts = seen_names | names, seen_starts | starts
        names = {state.claude_session_id for state in states.values()} - seen_names
    return list(states.values())


def _checkpoint(row: StoredCostState) -> StatedTotals:
    state = CostState(
        key=row.key,
        started_ms=row.started_ms,
        by_model={model: Amounts(*values) for model, values in json.loads(row.by_model).items()},
        ended_at=row.ended_at,
        answered_at=row.answered_at,
        parent_id=row.parent_id,
        forked_at=row.forked_at,
    )
    return StatedTotals(row.claude_session_id, state, row.resumed_at)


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
    for response in responses:
        searches = response.bill.searches
        for charge in response.bill.charges:
            tokens = charge.tokens
            amounts = Amounts(
                input=tokens.input,
                output=tokens.output,
                cache_read=tokens.cache_read,
                cache_write=tokens.cache_write,
                cache_write_1h=tokens.cache_write_1h,
                web_searches=searches,
            )
            counted.append(Counted(response.at, charge.model, amounts, is_copy=response.claim.is_copy))
            searches = 0
    return counted


def _made_up(
    item: shortfall.Shortfall, conversation_id: str, responses: Responses, accounts: Mapping[str, int]
) -> tuple[str, Response]:
    """Makes the key and the entry of a shortfall.

    It goes to the account that paid for the last response before it, since a move copies the file.
    """
    state, amounts = item.state, item.amounts
    earlier = [response for response in responses.values() if response.at <= state.ended_at]
    last = max(
        earlier, key=lambda response: (response.at, response.bill.output_tokens, response), default=None
    )
    tokens = Tokens(
        input=amounts.input,
        output=amounts.output,
        cache_read=amounts.cache_read,
        cache_write_5m=amounts.cache_write - amounts.cache_write_1h,
        cache_write_1h=amounts.cache_write_1h,
    )
    terms = Terms.SIDE | Terms.MADE_UP | (last.bill.terms.place if last else Terms.USUAL)
    bill = Bill((Charge(item.model, tokens),), amounts.web_searches, terms)
    claim = ledger.Claim(conversation_id, last.claim.account_id if last else accounts[state.key])
    key = f"{ledger.MADE_UP_KEY}{state.key}:{item.model}"[:200]
    return key, Response(state.ended_at, bill, claim)


def _is_whole(responses: Iterable[Response], heard: Mapping[str, list[Any]], stated: Times) -> bool:
    """Whether events or the CLI's totals cover each response, and the totals cover each loss of events.

    `heard` is `Coverage.heard`. `stated` has the times that the totals cover.
    """
    starts_by_launch = defaultdict(list)
    for name, (start, _) in heard.items():
        starts_by_launch[name.partition(":")[0]].append(start)
    after_losses = [start for starts in starts_by_launch.values() for start in sorted(starts)[1:]]
    answered = [response.at for response in responses if not response.claim.is_copy]
    covered = [*stated, *((start, end or math.inf) for start, end in heard.values())]
    return _are_within(answered, covered) and _are_within(after_losses, stated)


def _are_within(moments: Iterable[int], times: Times) -> bool:
    return all(any(start <= moment <= end for start, end in times) for moment in moments)
