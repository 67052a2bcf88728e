"""Sends screenshots to an agent, and finds the messages that carried them."""

import re
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from artifacts.models import Screenshot
from artifacts.screenshots import services
from claude_code.terminal import paste
from common.errors import Conflict
from core import audit
from core.fulltext import Query
from core.models.projects import MAX_PATH
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue

# A mention of a screenshot or of its smaller copy, and the note that names it at full size.
MENTION = re.compile(r'(?<!\\)@"[^"]*/screenshots/([^"/]+?)(?:\.sent\.webp)?"')
FULL_SIZE_NOTE = re.compile(r" \(At full size: .*\)$")


def send(
    *, actor: audit.Actor, session: Session, screenshots: Sequence[Screenshot], text: str
) -> QueuedPrompt:
    """Queues one message with the screenshots. It names the server's files until it is typed."""
    attached = dict.fromkeys(services.attach(screenshot) for screenshot in screenshots)
    mentions = " ".join(paste.attachment(Path(image.sent)) for image in attached)
    if reduced := [f'"{image.whole}"' for image in attached if image.sent != image.whole]:
        mentions += f" (At full size: {', '.join(reduced)}.)"
    with transaction.atomic():
        services.hold(screenshots)
        return prompt_queue.enqueue(actor=actor, session=session, text=f"{text}\n{mentions}".lstrip())


def with_screenshots_on(text: str, host_id: int | None) -> str:
    """Puts a message's screenshots on the machine where it is about to be typed, and names them there."""
    for screenshot in Screenshot.objects.filter(filename__in=MENTION.findall(text)):
        if host_id is not None or f'"{screenshot.path}"' not in text:
            text = _naming(text, screenshot.filename, services.attach(screenshot, host_id))
    return text


def _naming(text: str, filename: str, image: services.AttachedImage) -> str:
    for path in (image.whole, image.sent):
        if len(path) > MAX_PATH or not path.isprintable() or '"' in path:
            raise Conflict("The screenshot was put at a path that a message cannot name.")
    anywhere = rf'(@?)"[^"]*/screenshots/{re.escape(filename)}(?:\.sent\.webp)?"'
    return re.sub(anywhere, lambda old: f'{old[1]}"{image.sent if old[1] else image.whole}"', text)


def sent_with(query: Query) -> set[str]:
    """The file names of the screenshots whose message the query finds."""
    found: set[str] = set()
    for text in QueuedPrompt.objects.filter(text__contains="/screenshots/").values_list("text", flat=True):
        if query.finds(MENTION.sub("", FULL_SIZE_NOTE.sub("", text))):
            found.update(MENTION.findall(text))
    return found


def require_no_waiting_message(screenshot: Screenshot) -> None:
    """Refuses to delete a screenshot of a queued message: the CLI reads it only when that is typed."""
    waiting = QueuedPrompt.objects.exclude(state=QueuedPrompt.State.CONFIRMED)
    if prompt := waiting.filter(text__contains=screenshot.filename).select_related("session").first():
        raise Conflict(
            f"A message with this screenshot has yet to reach the session {prompt.session}. "
            "Wait until it is sent, or remove it from that session's queue.",
            code="IN_USE",
            session_id=prompt.session_id,
            prompt_id=prompt.pk,
        )
