"""What the wall shows of each session beyond its row: its branch, its cost and more of its answer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models.functions import Left

from claude_code.transcript.messages import MASK_MARGIN, readable
from core import nodes, roles
from core.live_lists import Reader
from sessions_app import listing
from sessions_app.models import Session
from usage import reports
from usage.totals import Totals

ANSWER_CHARS = 1500


@dataclass(frozen=True)
class TileFacts:
    session_id: int
    branch: str | None
    totals: Totals
    turn_id: int | None
    answer: str


def facts(reader: User) -> list[TileFacts]:
    """Covers the sessions that the reader's console lists, in a fixed number of queries."""
    (at_hand,) = listing.at_hand_for([Reader(reader)])
    return facts_of(at_hand.session_ids, with_branches=reader.has_perm(roles.OPERATE))


def facts_of(session_ids: Collection[int], *, with_branches: bool) -> list[TileFacts]:
    sessions = Session.objects.filter(pk__in=session_ids)
    rows = sessions.annotate(answer=Left("last_turn__answer", ANSWER_CHARS + MASK_MARGIN)).values_list(
        "pk", "launch__host", "launch__current_cwd", "launch__cwd", "last_turn_id", "answer", named=True
    )
    folders = {row.pk: row.launch__current_cwd or row.launch__cwd or "" for row in rows}
    hosts = {row.pk: row.launch__host for row in rows}

    def ask(host_id: int | None) -> Mapping[str, str | None]:
        asked = {folder for pk, folder in folders.items() if folder and hosts[pk] == host_id}
        return nodes.of(host_id).git.branches(sorted(asked))

    branches = nodes.ask_each(hosts.values(), ask) if with_branches else {}
    spent = reports.totals_of_sessions(list(folders))
    return [
        TileFacts(
            session_id=row.pk,
            branch=branches.get(row.launch__host, {}).get(folders[row.pk]),
            totals=spent.get(row.pk, Totals()),
            turn_id=row.last_turn_id,
            answer=_start_of(row.answer or ""),
        )
        for row in rows
    ]


def _start_of(answer: str) -> str:
    return readable(answer, ANSWER_CHARS) + ("…" if len(answer) > ANSWER_CHARS else "")
