"""The lists of sessions and of prompts that /ws/events pushes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet, Value

from claude_code.transcript import masking
from core import kept_queries
from core.live_lists import LiveList, Reader, Row
from sessions_app import listing
from sessions_app.api.serializers.sessions import PromptSerializer, SessionSerializer
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, QueuedPrompt


@dataclass(frozen=True)
class MadeRow:
    """A session's row, and the values that the database had just before it was made."""

    source: object
    row: Row
    is_settled: bool  # made twice alike, so no write came between the values and the row


class SessionRows:
    """`GET /api/sessions?recent=50&include=<session>`. Only `unread` is personal, so all share each row."""

    def __init__(self) -> None:
        self._made: dict[int, MadeRow] = {}
        self._serializer = SessionSerializer()  # its fields take longer to make than many rows do

    def __call__(self, readers: Sequence[Reader]) -> list[list[Row]]:
        views = listing.at_hand_for(readers)
        self._catch_up(frozenset(session_id for view in views for session_id in view.session_ids))
        rows = [self._made[session_id].row for session_id in sorted(self._made, reverse=True)]
        return [
            [row | {"unread": _is_unread(row, view)} for row in rows if row["id"] in view.session_ids]
            for view in views
        ]

    def _catch_up(self, session_ids: frozenset[int]) -> None:
        """Makes only the rows whose values have changed, since that is most of the work."""
        secrets = masking.stored_secrets_mark()
        sources = {pk: (values, secrets) for pk, values in listing.raw_rows(session_ids).items()}
        alike = {pk: made for pk, made in self._made.items() if made.source == sources.get(pk)}
        self._made = {pk: made for pk, made in alike.items() if made.is_settled}
        if outdated := sources.keys() - self._made.keys():
            sessions = listing.described_sessions().filter(pk__in=outdated).annotate(unread=Value(False))
            for session in sessions.order_by():
                pk, row = session.pk, self._serializer.to_representation(session)
                self._made[pk] = MadeRow(sources[pk], row, is_settled=pk in alike and alike[pk].row == row)


def _is_unread(row: Row, view: listing.AtHand) -> bool:
    return bool(row["last_turn"]) and row["last_turn"]["id"] in view.unread_turn_ids


def _prompts_of(session_ids: frozenset[int]) -> QuerySet[QueuedPrompt]:
    return QueuedPrompt.objects.filter(session__in=session_ids)


class PromptRows:
    """`GET /api/sessions/<session>/prompts`. Most changes are to the prompts of other sessions."""

    def __init__(self) -> None:
        self._by_session = kept_queries.Derived(kept_queries.rows_of(_prompts_of), self._make)

    def __call__(self, readers: Sequence[Reader]) -> list[list[Row]]:
        by_session = self._by_session.get(frozenset(reader.session_id or 0 for reader in readers))
        return [by_session.get(reader.session_id or 0, []) for reader in readers]

    def _make(self, session_ids: frozenset[int]) -> dict[int, list[Row]]:
        prompts, by_session = _prompts_of(session_ids), defaultdict(list)
        for prompt, row in zip(prompts, PromptSerializer(prompts, many=True).data, strict=True):
            by_session[prompt.session_id].append(row)
        return by_session


SESSIONS = LiveList("sessions", SessionRows(), {SESSIONS_TOPIC, PROMPTS_TOPIC})
PROMPTS = LiveList("prompts", PromptRows(), {PROMPTS_TOPIC})
