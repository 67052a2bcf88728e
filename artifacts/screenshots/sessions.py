"""What a screenshot needs to know of its session, which belongs to an app above this one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from core.fulltext import Query
from core.models import Account


@dataclass(frozen=True)
class Owner:
    project_id: int
    account: Account | None
    conversation_id: str
    routing: Callable[[], Mapping[str, str] | None]  # what replaces the account's, if anything


Lookup = Callable[[int], Owner | None]

_lookups: list[Lookup] = []
_message_searches: list[Callable[[Query], set[str]]] = []


def register(lookup: Lookup) -> None:
    _lookups.append(lookup)


def owner(session_id: int | None) -> Owner | None:
    return next((lookup(session_id) for lookup in _lookups), None) if session_id is not None else None


def register_message_search(search: Callable[[Query], set[str]]) -> None:
    _message_searches.append(search)


def sent_with(query: Query) -> set[str]:
    """The file names of the screenshots that were sent with a message that the query finds."""
    return {name for search in _message_searches for name in search(query)}
