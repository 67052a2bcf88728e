"""Whose spending each part of a conversation is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from msgspec.structs import replace

from core import changes
from usage import ledger, totals
from usage.ledger import Response
from usage.models import SLICE_S, USAGE_TOPIC, Attribution, LedgerEntry
from usage.prices import Pricer
from usage.totals import Priced


class Payer(NamedTuple):
    """All that some spending counts towards. A conversation that no session held has only a project."""

    session_id: int | None = None
    user_id: int | None = None
    project_id: int | None = None
    shared_budget_id: int | None = None
    ancestors: str = ""  # as `path_of` writes them


def path_of(session_ids: Iterable[int]) -> str:
    """Writes ids so that the path of one is part of each path that has it, and of no other."""
    return "".join(f"/{session_id}/" for session_id in session_ids)


def note(conversation_id: str, payer: Payer, *, username: str, now: datetime, launched_at: datetime) -> None:
    """Gives a payer what a conversation spends from now on. What it has spent stays whose it was."""
    own = Attribution.objects.filter(claude_session_id=conversation_id)
    latest = own.values_list(*Payer._fields, "since").last()
    if latest and Payer(*latest[:-1]) == payer:
        return
    if latest:
        since = max(int(now.timestamp()), latest[-1])
    else:  # After a /clear, the first responses may have come before this call.
        began = int(launched_at.timestamp())
        has_past = LedgerEntry.objects.filter(claude_session_id=conversation_id, at__lt=began).exists()
        since = began if has_past else 0
    Attribution.objects.create(
        claude_session_id=conversation_id, since=since, username=username, **payer._asdict()
    )
    changes.announce(USAGE_TOPIC)


def conversations(condition: Q) -> QuerySet[Attribution, Any]:
    """A subquery for the conversations that have ever had such a payer."""
    return Attribution.objects.filter(condition).order_by().values("claude_session_id")


def _in_ledger(conversation_ids: Collection[str]) -> Iterable[Response]:
    return (entry for own in ledger.of_conversations(conversation_ids).values() for entry in own.values())


class Payers:
    """The payers of some conversations, over time."""

    def __init__(self, rows: QuerySet[Attribution]) -> None:
        self._timelines: dict[str, list[tuple[int, Payer]]] = defaultdict(list)
        for name, since, *values in rows.values_list("claude_session_id", "since", *Payer._fields):
            self._timelines[name].append((since, Payer(*values)))

    def knows(self, conversation_id: str) -> bool:
        return conversation_id in self._timelines

    def of(self, piece: Priced) -> Payer | None:
        """The payer of a slice that `divided` gave. None if no session held its conversation then."""
        return self._at(piece.claude_session_id, piece.start)[1]

    def _at(self, conversation_id: str, moment: int) -> tuple[int, Payer | None]:
        for since, payer in reversed(self._timelines.get(conversation_id, ())):
            if since <= moment:
                return since, payer
        return 0, None

    def divided(
        self,
        pieces: list[Priced],
        pricer: Pricer,
        responses_of: Callable[[Collection[str]], Iterable[Response]] = _in_ledger,
    ) -> list[Priced]:
        """Splits each slice in which the payer changed. Its later part starts at the change."""
        changed = {
            (name, since - since % SLICE_S)
            for name, timeline in self._timelines.items()
            for since, _ in timeline
            if since % SLICE_S
        }
        whole = [piece for piece in pieces if (piece.claude_session_id, piece.start) not in changed]
        if len(whole) == len(pieces):
            return pieces
        split = {
            (piece.claude_session_id, piece.start, piece.account_id)
            for piece in pieces
            if (piece.claude_session_id, piece.start) in changed
        }
        parts: dict[int, ledger.Sums] = defaultdict(dict)
        for response in responses_of({name for name, *_ in split}):
            name, start = response.claim.claude_session_id, response.at - response.at % SLICE_S
            if (name, start, response.claim.account_id) in split:
                ledger.tally(parts[max(start, self._at(name, response.at)[0])], [response])
        for start, sums in parts.items():
            whole += [replace(piece, start=start) for piece in totals.priced_sums(sums, pricer)]
        return whole
