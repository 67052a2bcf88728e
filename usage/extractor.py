"""Reads transcripts into the ledger: their responses, and the CLI's own totals."""

from collections.abc import Sequence
from typing import Any

from claude_code.transcript import cost_state, records_usage
from claude_code.transcript.cost_state import CostState, Resumption
from claude_code.transcript.records import Chunk
from claude_code.transcript.transcript_layout import SUBAGENT
from core import bulk
from core.models import Conversation
from transcripts.scanning import survey
from transcripts.scanning.readers import FIRST, Extractor, Found, Source
from usage import ledger, reconciling
from usage.ledger import IN_COPY, IN_SUBAGENT, Claim, Response

Row = tuple[str, Response] | CostState | Resumption


class LedgerExtractor(Extractor[Row]):
    """It never resets: what was paid for stays paid when its file shrinks or goes."""

    name = "usage"
    version = 2
    priority = FIRST
    most_rows = 20_000

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> list[Row]:
        conversation, in_agent_file = source.claude_session_id, source.kind == SUBAGENT
        owner = (source.mtime_ns, conversation, source.account_id or 0)
        claims = [Claim(distance, *owner) for distance in range((IN_SUBAGENT | IN_COPY) + 1)]
        records = records_usage.records_in(chunk)
        found: dict[str, Response] = {}
        for key, at, bill, is_subagent, asked_in in records_usage.sightings(records, chunk.problems):
            is_copy = asked_in != conversation and asked_in != ""
            claim = claims[IN_COPY * is_copy + IN_SUBAGENT * (is_subagent or in_agent_file)]
            response = Response(at, bill, claim)
            found[key] = ledger.merge(found[key], response) if key in found else response
        has_totals = conversation and not in_agent_file
        return [*found.items(), *(cost_state.states_in(records, conversation, memo) if has_totals else ())]

    def store(self, batch: Sequence[Found[Row]]) -> None:
        payers = _payers([found.source for found in batch])
        responses: dict[str, Response] = {}
        states = []
        for found in batch:
            source, payer = found.source, payers.get(found.source.id)
            for row in found.rows:
                if not isinstance(row, tuple):
                    states.append((source.claude_session_id, payer or source.account_id or 0, row))
                    continue
                key, response = row
                if payer:
                    response = response._replace(claim=response.claim._replace(account_id=payer))
                responses[key] = ledger.merge(responses[key], response) if key in responses else response
        changed = ledger.add(responses)
        reconciling.store_states(states)
        reconciling.reconcile(changed | {conversation_id for conversation_id, _, _ in states})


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
