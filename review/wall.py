"""What the wall shows of each session beyond its row: its branch, its cost and more of its answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models.functions import Left

from claude_code.transcript.messages import MASK_MARGIN, readable
from core import nodes, roles
from sessions_app import listing
from usage import reports
from usage.totals import Totals

RECENT_SESSIONS = 50  # as many as the console lists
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
    sessions = listing.narrowed(listing.listed_sessions(reader), recent=RECENT_SESSIONS)
    rows = sessions.annotate(answer=Left("last_turn__answer", ANSWER_CHARS + MASK_MARGIN)).values_list(
        "pk", "launch__host", "launch__current_cwd", "launch__cwd", "last_turn_id", "answer", named=True
    )
    folders = {row.pk: row.launch__current_cwd or row.launch__cwd or "" for row in rows}
    hosts = {row.pk: row.launch__host for row in rows}

    def ask(host_id: int | None) -> Mapping[str, str | None]:
        asked = {folder for pk, folder in folders.items() if folder and hosts[pk] == host_id}
        return nodes.of(host_id).git.branches(sorted(asked))

    branches = nodes.ask_each(hosts.values(), ask) if reader.has_perm(roles.OPERATE) else {}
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
