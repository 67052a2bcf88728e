"""The ledger: each billed request once, in whatever order and however often it is reported.

Whatever changes an entry that may exist holds the scan lock.
"""

import json
import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from django.db import transaction

from claude_code.program.one_shot import ModelAnswer
from claude_code.transcript.records_usage import REGIONAL, SIDE, US_ONLY, Bill, bill_of
from core import bulk, changes
from core.models import Account
from usage.models import BUCKETS, SLICE_S, USAGE_TOPIC, LedgerEntry, Slice, band_of

IN_SUBAGENT, IN_COPY = 1, 2  # the bits of a distance
MADE_UP = 32  # a bit of the terms: the sum of any number of requests, so it has no size of prompt
PLACE_TERMS = US_ONLY | REGIONAL

# How the key of a side request begins. Any other entry is a response in a transcript.
ONE_SHOT = "one-shot:"  # a call of Commander's own
SURELY_SIDE = "side:"  # an event
MAYBE_SIDE = "event:"  # an event that goes again if a transcript turns out to have its response
MADE_UP_KEY = "made-up:"  # what only the CLI's totals show


class Claim(NamedTuple):
    """Who a response is credited to. The least wins.

    So an original comes before a fork's copy, a conversation's own turn before a sub-agent's replay of it,
    and then the file that had it first. A transcript that is copied to another account takes nothing along.
    """

    distance: int
    seen_ns: int
    claude_session_id: str
    account_id: int


class Response(NamedTuple):
    at: int  # when it was first written
    bill: Bill
    claim: Claim


ENTRY_COLUMNS = ("key", "at", *Claim._fields, "model", *BUCKETS, "web_searches", "terms", "advice")
SLICE_KEY = ("start", "claude_session_id", "account_id", "is_subagent", "model", "terms", "band")
SLICE_SUMS = (*BUCKETS, "web_searches", "requests")
Sums = dict[tuple[Any, ...], list[int]]  # SLICE_SUMS by SLICE_KEY


def merge(kept: Response, seen: Response) -> Response:
    """The earliest time, the fullest bill and the best claim. Of equal claims, the one that was kept."""
    if seen == kept:
        return kept
    is_better = (seen.claim.distance, seen.claim.seen_ns) < (kept.claim.distance, kept.claim.seen_ns)
    return Response(min(kept.at, seen.at), max(kept.bill, seen.bill), seen.claim if is_better else kept.claim)


def add(responses: Mapping[str, Response]) -> set[str]:
    """Merges them with what the ledger has. Returns the conversations that have changed."""
    keys = sorted(responses)  # in the index's order, which takes a third less time
    kept = {
        row[0]: _response(row) for row in bulk.select(LedgerEntry, ENTRY_COLUMNS, where="key", among=keys)
    }
    return replace(
        kept, {key: merge(kept[key], responses[key]) if key in kept else responses[key] for key in keys}
    )


def replace(before: Mapping[str, Response], after: Mapping[str, Response]) -> set[str]:
    """Puts `after` where `before` is. Returns the conversations that have changed."""
    sums: Sums = {}
    for key, response in before.items():
        if after.get(key) != response:
            tally(sums, response, sign=-1)
    entries = []
    for key, response in after.items():
        if before.get(key) != response:
            tally(sums, response)
            entries.append(_entry(key, response))
    for key in before.keys() - after.keys():
        LedgerEntry.objects.filter(key=key).delete()
    bulk.upsert(LedgerEntry, ENTRY_COLUMNS, entries, key=["key"])
    slices = [(*key, *values) for key, values in sums.items() if any(values)]
    bulk.upsert(Slice, SLICE_KEY + SLICE_SUMS, slices, key=SLICE_KEY, add=True)
    if slices:
        changes.announce(USAGE_TOPIC)
    return {conversation_id for _, conversation_id, *_ in sums}


def of_conversations(names: Collection[str]) -> dict[str, dict[str, Response]]:
    """Each conversation's entries by their keys."""
    found: dict[str, dict[str, Response]] = defaultdict(dict)
    for row in bulk.select(LedgerEntry, ENTRY_COLUMNS, where="claude_session_id", among=names):
        response = _response(row)
        found[response.claim.claude_session_id][row[0]] = response
    return found


def place_terms_of(conversation_id: str) -> int:
    """Whether the conversation's latest responses were served in a place that costs more."""
    latest = Slice.objects.filter(claude_session_id=conversation_id).order_by("-start", "-id")
    return next(
        (terms & PLACE_TERMS for terms in latest.values_list("terms", flat=True) if not terms & SIDE), 0
    )


@transaction.atomic
def count_one_shot(account: Account, conversation_id: str, answer: ModelAnswer) -> None:
    """Counts a call of Commander's own, which no transcript records."""
    bill = bill_of(answer.charges, 0, SIDE)
    if bill.tokens:
        response = Response(int(time.time()), bill, Claim(0, 0, conversation_id, account.pk))
        replace({}, {f"{ONE_SHOT}{uuid.uuid4()}": response})


def _entry(key: str, response: Response) -> tuple[Any, ...]:
    at, bill, claim = response
    own, *advice = bill.charges
    return key, at, *claim, *own, bill.searches, bill.terms, json.dumps(advice) if advice else ""


def _response(row: tuple[Any, ...]) -> Response:
    searches, terms, advice = row[12:]
    charges = (row[6:12], *map(tuple, json.loads(advice) if advice else ()))
    return Response(row[1], bill_of(charges, searches, terms), Claim._make(row[2:6]))


def tally(sums: Sums, response: Response, sign: int = 1) -> None:
    """Adds a response to the slices that it belongs in, or with the sign -1 takes it out."""
    at, (_, _, charges, searches, terms), (distance, _, conversation, account_id) = response
    is_subagent = bool(distance & IN_SUBAGENT)
    for model, fresh, output, cached, short, long in charges:
        prompt = fresh + cached + short + long
        if prompt or output or searches:
            band = 0 if terms & MADE_UP else band_of(prompt)
            key = (at - at % SLICE_S, conversation, account_id, is_subagent, model, terms, band)
            if (kept := sums.get(key)) is None:
                kept = sums[key] = [0] * len(SLICE_SUMS)
            kept[0] += sign * fresh
            kept[1] += sign * output
            kept[2] += sign * cached
            kept[3] += sign * short
            kept[4] += sign * long
            kept[5] += sign * searches
            kept[6] += sign
        searches, terms = 0, terms & (PLACE_TERMS | SIDE)  # the rest is about the response's own charge
