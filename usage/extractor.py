"""Reads transcripts into the ledger: their responses, and the CLI's own totals."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from claude_code.transcript import cost_state, usage_records
from claude_code.transcript.cost_state import CostState, Resumption
from claude_code.transcript.layout import SUBAGENT
from claude_code.transcript.records import Chunk
from core.models import Conversation
from transcripts.scanning import survey
from transcripts.scanning.readers import FIRST, Extractor, Found, Source
from usage import ledger, reconciling
from usage.ledger import Claim, Distance, Response
from usage.reconciling import FoundState


class KeyedResponse(msgspec.Struct, frozen=True, gc=False):
    key: str
    response: Response


Row = KeyedResponse | CostState | Resumption


class LedgerExtractor(Extractor[Row]):
    """Fills the ledger. It never resets: what was paid for stays paid when its file shrinks or goes."""

    name = "usage"
    version = 2
    priority = FIRST
    most_rows = 20_000

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> list[Row]:
        conversation, in_agent_file = source.claude_session_id, source.kind == SUBAGENT
        records = usage_records.records_in(chunk)
        responses: dict[str, Response] = {}
        for sighting in usage_records.sightings(records, chunk.problems):
            distance = Distance.IN_SUBAGENT if sighting.is_subagent or in_agent_file else Distance.OWN_TURN
            if sighting.asked_in not in ("", conversation):
                distance |= Distance.IN_COPY
            claim = Claim(conversation, source.account_id or 0, distance, source.mtime_ns)
            _merge_into(responses, sighting.key, Response(sighting.at, sighting.bill, claim, sighting.ms))
        rows: list[Row] = [KeyedResponse(key, response) for key, response in responses.items()]
        if conversation and not in_agent_file:
            rows += cost_state.states_in(records, conversation, memo)
        return rows

    def store(self, batch: Sequence[Found[Row]]) -> None:
        payers = _payers([found.source for found in batch])
        responses: dict[str, Response] = {}
        states = []
        for found in batch:
            source, payer = found.source, payers.get(found.source.id)
            for row in _own_rows(found):
                if not isinstance(row, KeyedResponse):
                    states.append(FoundState(source.claude_session_id, payer or source.account_id or 0, row))
                elif payer:
                    claim = replace(row.response.claim, account_id=payer)
                    _merge_into(responses, row.key, replace(row.response, claim=claim))
                else:
                    _merge_into(responses, row.key, row.response)
        changed = ledger.add(responses)
        reconciling.store_states(states)
        reconciling.reconcile(changed | {found.conversation_id for found in states})


def _merge_into(responses: dict[str, Response], key: str, response: Response) -> None:
    responses[key] = ledger.merge(responses[key], response) if key in responses else response


def _own_rows(found: Found[Row]) -> Sequence[Row]:
    if (host_id := found.source.host_id) is None:
        return found.rows
    foreign = ledger.foreign_keys({row.key for row in found.rows}, host_id)
    return [row for row in found.rows if row.key not in foreign]


def _payers(sources: list[Source]) -> dict[int, int]:
    """The paying account of each file in a folder that accounts share, which only its launch knows."""
    sharers = {accounts[0].pk: accounts[1:] for accounts in survey.roots().values() if len(accounts) > 1}
    shared = [source for source in sources if source.account_id in sharers]
    conversations = Conversation.objects.filter(pk__in={source.claude_session_id for source in shared})
    launched_on = dict(conversations.values_list("pk", "account_id"))
    return {
        source.id: account.pk
        for source in shared
        for account in sharers[source.account_id or 0]
        if launched_on.get(source.claude_session_id) == account.pk
    }
