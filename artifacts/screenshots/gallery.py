"""Searches screenshots."""

import re

from django.db.models import Q, QuerySet

from artifacts.models import Screenshot
from artifacts.screenshots import messages
from artifacts.screenshots.text_index import INDEX
from core.fulltext import Query
from core.fulltext.tags import HasTag

FILE_NAME_PART = re.compile(r"[\w.-]{4,}", re.ASCII)  # a shorter one is in most of the names


def matching(
    *, q: str = "", tag: str = "", project: int | None = None, session: int | None = None
) -> QuerySet[Screenshot]:
    """The screenshots that match, newest first. Tags are kept in lower case."""
    screenshots = Screenshot.objects.all()
    if q:
        screenshots = screenshots.filter(_found_by(q))
    if tag:
        screenshots = screenshots.filter(HasTag("ai_tags", tag.lower()))
    if project is not None:
        screenshots = screenshots.filter(project=project)
    if session is not None:
        screenshots = screenshots.filter(session_id=session)
    return screenshots


def _found_by(typed: str) -> Q:
    """Finds a screenshot by its words, a whole tag, its file's name, or a message that carried it."""
    query = Query.parse(typed)
    sent = Q(filename__in=messages.sent_with(query))
    is_file_name = FILE_NAME_PART.fullmatch(name := typed.strip().rpartition("/")[2])
    named = Q(filename__icontains=name) if is_file_name else Q(pk__in=[])
    return INDEX.matches(query) | Q(HasTag("ai_tags", typed.lower())) | sent | named
