"""The full-text index of screenshots."""

from artifacts.models import Screenshot
from core.fulltext import Document, FullTextIndex

INDEX = FullTextIndex("screenshot_text")


def add(screenshot: Screenshot) -> None:
    texts = (screenshot.ai_description, screenshot.note, screenshot.visible_text, screenshot.category)
    INDEX.add([Document(screenshot.pk, "\n".join([*texts, screenshot.context, *screenshot.ai_tags]))])
