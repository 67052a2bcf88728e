"""Searches screenshots."""

from django.db.models import Q, QuerySet

from artifacts.models import Screenshot
from core.fulltext import Document, FullTextIndex, Query
from core.fulltext.tags import HasTag

INDEX = FullTextIndex("screenshot_text")


def index(screenshot: Screenshot) -> None:
    texts = (screenshot.ai_description, screenshot.note, screenshot.visible_text, screenshot.category)
    INDEX.add([Document(screenshot.pk, "\n".join(texts))])


def matching(
    *, q: str = "", tag: str = "", project: int | None = None, session: int | None = None
) -> QuerySet[Screenshot]:
    """Newest first. Tags are kept in lower case."""
    screenshots = Screenshot.objects.all()
    if q:
        screenshots = screenshots.filter(INDEX.matches(Query.parse(q)) | Q(HasTag("ai_tags", q.lower())))
    if tag:
        screenshots = screenshots.filter(HasTag("ai_tags", tag.lower()))
    if project is not None:
        screenshots = screenshots.filter(project=project)
    if session is not None:
        screenshots = screenshots.filter(session_id=session)
    return screenshots
