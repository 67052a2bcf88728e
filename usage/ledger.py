"""Counts each response once, in whatever order and however often its lines are read."""

import json
import time
import uuid
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from claude_code import records_usage
from claude_code.one_shot import Answer
from claude_code.records import Chunk
from claude_code.records_usage import US_ONLY, Bill
from claude_code.transcript_layout import SUBAGENT
from core import bulk, changes
from core.models import Account, Conversation
from transcripts.scanning import survey
from transcripts.scanning.readers import FIRST, Extractor, Found, Source
from usage.models import BUCKETS, PROMPT_BAND, SLICE_S, TOP_BAND, USAGE_TOPIC, LedgerEntry, Slice

# Who a response is credited to. The least wins: an original before a fork's copy, a conversation's own turn
# before a sub-agent's replay of it, and then the file that had it first. So when a transcript is copied to
# another account, its responses stay with the one that paid.
CLAIM_COLUMNS = ("distance", "seen_ns", "claude_session_id", "account_id")
Claim = tuple[int, int, str, int]
IN_SUBAGENT, IN_COPY = 1, 2  # the bits of a distance
Response = tuple[int, Bill, Claim]  # it starts with when it was first written
Row = tuple[str, Response]

ENTRY_COLUMNS = ("key", "at", *CLAIM_COLUMNS, "model", *BUCKETS, "web_searches", "terms", "advice")
SLICE_KEY = ("start", "claude_session_id", "account_id", "is_subagent", "model", "terms", "band")
SLICE_SUMS = (*BUCKETS, "web_searches", "requests")
Sums = dict[tuple[Any, ...], list[int]]  # SLICE_SUMS by SLICE_KEY


def merge(kept: Response, seen: Response) -> Response:
    """The earliest time, the fullest bill and the best claim. Of equal claims, the one that was kept."""
    at, bill, claim = kept
    if seen[2] is not claim and seen[2][:2] < claim[:2]:
        claim = seen[2]
    return seen[0] if seen[0] < at else at, seen[1] if seen[1] > bill else bill, claim


class LedgerExtractor(Extractor[Row]):
    """It never resets: what was paid for stays paid when its file shrinks or goes."""

    name = "usage"
    priority = FIRST
    most_rows = 20_000

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> list[Row]:
        conversation, in_agent_file = source.claude_session_id, source.kind == SUBAGENT
        owner = (source.mtime_ns, conversation, source.account_id or 0)
        claims = [(distance, *owner) for distance in range((IN_SUBAGENT | IN_COPY) + 1)]
        found: dict[str, Response] = {}
        for key, at, bill, is_subagent, asked_in in records_usage.sightings(chunk):
            is_copy = asked_in != conversation and asked_in != ""
            response = (at, bill, claims[IN_COPY * is_copy + IN_SUBAGENT * (is_subagent or in_agent_file)])
            found[key] = merge(found[key], response) if key in found else response
        return list(found.items())

    def store(self, batch: Sequence[Found[Row]]) -> None:
        payers = _payers([found.source for found in batch])
        responses: dict[str, Response] = {}
        for found in batch:
            payer = payers.get(found.source.id)
            for key, response in found.rows:
                if payer:
                    response = (*response[:2], (*response[2][:3], payer))
                responses[key] = merge(responses[key], response) if key in responses else response

        sums: Sums = {}
        keys = sorted(responses)  # in the index's order, which takes a third less time
        for row in bulk.select(LedgerEntry, ENTRY_COLUMNS, where="key", among=keys):
            key, kept = row[0], _stored_response(row)
            responses[key] = merge(kept, responses[key])
            if responses[key] == kept:
                del responses[key]
            else:
                tally(sums, kept, sign=-1)
        for response in responses.values():
            tally(sums, response)

        entries = [_entry(key, responses[key]) for key in keys if key in responses]
        bulk.upsert(LedgerEntry, ENTRY_COLUMNS, entries, key=["key"])
        slices = [(*key, *values) for key, values in sums.items() if any(values)]
        bulk.upsert(Slice, SLICE_KEY + SLICE_SUMS, slices, key=SLICE_KEY, add=True)
        if slices:
            changes.announce(USAGE_TOPIC)


@transaction.atomic
def count_one_shot(account: Account, conversation_id: str, answer: Answer) -> None:
    """A call of Commander's own, which no transcript records."""
    tokens = sum(sum(charge[1:]) for charge in answer.charges)
    if not tokens:
        return
    response = (int(time.time()), (tokens, answer.charges, 0, 0), (0, 0, conversation_id, account.pk))
    sums: Sums = {}
    tally(sums, response)
    bulk.upsert(LedgerEntry, ENTRY_COLUMNS, [_entry(f"one-shot:{uuid.uuid4()}", response)], key=["key"])
    slices = [(*key, *values) for key, values in sums.items()]
    bulk.upsert(Slice, SLICE_KEY + SLICE_SUMS, slices, key=SLICE_KEY, add=True)
    changes.announce(USAGE_TOPIC)


def _payers(sources: list[Source]) -> dict[int, int]:
    """Where accounts share a folder, only the launch knows which of them pays."""
    sharers = {accounts[0].pk: accounts[1:] for accounts in survey.roots().values() if len(accounts) > 1}
    shared = [source for source in sources if source.account_id in sharers]
    columns, names = ["claude_session_id", "account_id"], {source.claude_session_id for source in shared}
    launched_on = dict(bulk.select(Conversation, columns, where="claude_session_id", among=names))
    return {
        source.id: account.pk
        for source in shared
        for account in sharers[source.account_id or 0]
        if launched_on.get(source.claude_session_id) == account.pk
    }


def _entry(key: str, response: Response) -> tuple[Any, ...]:
    at, (_, charges, searches, terms), claim = response
    advice = json.dumps(charges[1:]) if len(charges) > 1 else ""
    return key, at, *claim, *charges[0], searches, terms, advice


def _stored_response(row: tuple[Any, ...]) -> Response:
    searches, terms, advice = row[12:]
    charges = (row[6:12], *map(tuple, json.loads(advice) if advice else ()))
    return row[1], (sum(sum(charge[1:]) for charge in charges), charges, searches, terms), row[2:6]


def tally(sums: Sums, response: Response, sign: int = 1) -> None:
    at, (_, charges, searches, terms), (distance, _, conversation, account_id) = response
    is_subagent = bool(distance & IN_SUBAGENT)
    for model, fresh, output, cached, short, long in charges:
        prompt = fresh + cached + short + long
        if prompt or output:
            band = min((prompt - 1) // PROMPT_BAND, TOP_BAND) if prompt > PROMPT_BAND else 0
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
        searches, terms = 0, terms & US_ONLY  # the rest is about the response's own charge
