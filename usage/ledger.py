"""The ledger: each billed request once, in whatever order and however often it is reported.

Whatever changes an entry that may exist holds the scan lock.
"""

import json
import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import IntFlag
from typing import NamedTuple

import msgspec
from django.db import transaction

from claude_code.program.one_shot import ModelAnswer
from claude_code.transcript.bills import Bill, Charge, Terms, Tokens, fuller
from core import bulk, changes
from core.models import Account, Conversation
from usage.models import BUCKETS, SLICE_S, USAGE_TOPIC, LedgerEntry, Slice, band_of

# How the key of a side request begins. Any other entry is a response in a transcript.
ONE_SHOT = "one-shot:"  # a call of Commander's own
SURELY_SIDE = "side:"  # an event
MAYBE_SIDE = "event:"  # an event that goes again if a transcript turns out to have its response
MADE_UP_KEY = "made-up:"  # what only the CLI's totals show


class Distance(IntFlag):
    """How far a line is from being a conversation's own turn. The ledger stores these values."""

    OWN_TURN = 0
    IN_SUBAGENT = 1
    IN_COPY = 2  # which a fork made of its parent


class Claim(msgspec.Struct, frozen=True, order=True, gc=False):
    """Who a response is credited to."""

    claude_session_id: str
    account_id: int
    distance: Distance = Distance.OWN_TURN
    seen_ns: int = 0  # the age of the file that had it

    @property
    def is_copy(self) -> bool:
        return Distance.IN_COPY in self.distance

    def beats(self, other: "Claim") -> bool:
        """Whether this claim is the better one.

        An original comes before a fork's copy, a conversation's own turn before a sub-agent's replay of it,
        and then the file that had it first. A transcript copied to another account takes nothing along.
        """
        return (self.distance, self.seen_ns) < (other.distance, other.seen_ns)


class Response(msgspec.Struct, frozen=True, order=True, gc=False):
    """One entry of the ledger."""

    at: int  # when it was first written
    bill: Bill
    claim: Claim
    ms: int = 0  # the milliseconds after `at`, which tell two turns of one second apart


class SliceKey(NamedTuple):
    """The columns that tell one `Slice` from another."""

    start: int
    claude_session_id: str
    account_id: int
    is_subagent: bool
    model: str
    terms: int
    band: int


class SliceSums(NamedTuple):
    """What a `Slice` adds up."""

    tokens: Tokens = Tokens()
    web_searches: int = 0
    requests: int = 0


Sums = dict[SliceKey, SliceSums]


class _Row(NamedTuple):
    """The columns of a `LedgerEntry`, which costs several times as much to make."""

    key: str
    at: int
    ms: int
    claude_session_id: str
    account_id: int
    distance: int
    seen_ns: int
    model: str
    input: int
    output: int
    cache_read: int
    cache_write_5m: int
    cache_write_1h: int
    web_searches: int
    terms: int
    advice: str


def merge(kept: Response, seen: Response) -> Response:
    """Joins two reports of one response: the earlier time, the fuller bill and the better claim."""
    claim = seen.claim if seen.claim.beats(kept.claim) else kept.claim
    at, ms = min((kept.at, kept.ms), (seen.at, seen.ms))
    return Response(at, fuller(kept.bill, seen.bill), claim, ms)


def add(responses: Mapping[str, Response]) -> set[str]:
    """Merges responses with what the ledger has. Returns the conversations that have changed."""
    keys = sorted(responses)  # in the index's order, which takes a third less time
    kept = _select("key", keys)
    merged = {key: merge(kept[key], responses[key]) if key in kept else responses[key] for key in keys}
    return replace(kept, merged)


def foreign_keys(keys: Collection[str], host_id: int) -> set[str]:
    """Those of these keys whose entries are another machine's, and so not for this host to change."""
    names = {key: response.claim.claude_session_id for key, response in _select("key", keys).items()}
    foreign = foreign_conversations(set(names.values()), host_id)
    return {key for key, name in names.items() if name in foreign}


def foreign_conversations(names: Collection[str], host_id: int) -> set[str]:
    known = Conversation.objects.only("host_id").in_bulk(names)
    return {name for name, conversation in known.items() if conversation.host_id != host_id}


def replace(before: Mapping[str, Response], after: Mapping[str, Response]) -> set[str]:
    """Puts `after` where `before` is. Returns the conversations that have changed."""
    sums: Sums = {}
    tally(sums, (response for key, response in before.items() if after.get(key) != response), sign=-1)
    changed = {key: response for key, response in after.items() if before.get(key) != response}
    tally(sums, changed.values())
    rows = [_row(key, response) for key, response in changed.items()]
    for key in before.keys() - after.keys():
        LedgerEntry.objects.filter(key=key).delete()
    bulk.upsert(LedgerEntry, _Row._fields, rows, key=["key"])
    _add_to_slices(sums)
    return {key.claude_session_id for key in sums}


def tally(sums: Sums, responses: Iterable[Response], sign: int = 1) -> None:
    """Adds responses to the slices that they belong in, or with the sign -1 takes them out."""
    counts_by_kind = defaultdict(list)
    for response in responses:
        searches, terms = response.bill.searches, response.bill.terms
        start = response.at - response.at % SLICE_S
        for position, charge in enumerate(response.bill.charges):
            if position:  # an advisor shares the response's place, but not its searches or its other terms
                searches, terms = 0, terms.place | (terms & Terms.SIDE)
            if searches or any(charge.tokens):
                kind = (start, response.claim, charge.model, terms, band_of(charge.tokens.prompt))
                counts_by_kind[kind].append((*charge.tokens, searches))
    for (start, claim, model, terms, band), counts in counts_by_kind.items():
        key = SliceKey(
            start=start,
            claude_session_id=claim.claude_session_id,
            account_id=claim.account_id,
            is_subagent=Distance.IN_SUBAGENT in claim.distance,
            model=model,
            terms=int(terms),
            band=0 if Terms.MADE_UP in terms else band,
        )
        kept = sums.get(key) or SliceSums()
        *tokens, searches = map(sum, zip(*counts, strict=True))
        sums[key] = SliceSums(
            tokens=kept.tokens.plus(Tokens._make(tokens), times=sign),
            web_searches=kept.web_searches + sign * searches,
            requests=kept.requests + sign * len(counts),
        )


def of_conversations(names: Collection[str]) -> dict[str, dict[str, Response]]:
    """Each conversation's entries by their keys."""
    found: dict[str, dict[str, Response]] = defaultdict(dict)
    for key, response in _select("claude_session_id", names).items():
        found[response.claim.claude_session_id][key] = response
    return found


def place_terms_of(conversation_id: str) -> Terms:
    """Where a conversation's latest response was served, if that is a place that costs more."""
    latest = Slice.objects.filter(claude_session_id=conversation_id).order_by("-start", "-id")
    for terms in map(Terms, latest.values_list("terms", flat=True)):
        if Terms.SIDE not in terms:
            return terms.place
    return Terms.USUAL


@transaction.atomic
def count_one_shot(account: Account, conversation_id: str, answer: ModelAnswer) -> None:
    """Counts a call of Commander's own, which no transcript records."""
    bill = Bill(answer.charges, terms=Terms.SIDE)
    if bill.all_tokens:
        response = Response(int(time.time()), bill, Claim(conversation_id, account.pk))
        replace({}, {f"{ONE_SHOT}{uuid.uuid4()}": response})


def advisors_charges(advice: str) -> list[Charge]:
    """Decodes `LedgerEntry.advice`."""
    return [Charge(model, Tokens(*counts)) for model, *counts in json.loads(advice)] if advice else []


def _add_to_slices(sums: Sums) -> None:
    rows = [
        (*key, *change.tokens, change.web_searches, change.requests)
        for key, change in sums.items()
        if change.requests or change.web_searches or any(change.tokens)
    ]
    columns = (*SliceKey._fields, *BUCKETS, "web_searches", "requests")
    bulk.upsert(Slice, columns, rows, key=SliceKey._fields, add=True)
    if rows:
        changes.announce(USAGE_TOPIC)


def _select(column: str, values: Collection[str]) -> dict[str, Response]:
    rows = map(_Row._make, bulk.select(LedgerEntry, _Row._fields, where=column, among=values))
    return {row.key: _response(row) for row in rows}


def _row(key: str, response: Response) -> _Row:
    bill, claim = response.bill, response.claim
    own, *advisors = bill.charges
    advice = json.dumps([[charge.model, *charge.tokens] for charge in advisors]) if advisors else ""
    owner = (claim.claude_session_id, claim.account_id, int(claim.distance), claim.seen_ns)
    at, ms = response.at, response.ms
    return _Row(key, at, ms, *owner, own.model, *own.tokens, bill.searches, int(bill.terms), advice)


def _response(row: _Row) -> Response:
    tokens = Tokens(row.input, row.output, row.cache_read, row.cache_write_5m, row.cache_write_1h)
    charges = (Charge(row.model, tokens), *advisors_charges(row.advice))
    claim = Claim(row.claude_session_id, row.account_id, Distance(row.distance), row.seen_ns)
    return Response(row.at, Bill(charges, row.web_searches, Terms(row.terms)), claim, row.ms)
