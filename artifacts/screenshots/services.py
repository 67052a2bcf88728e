"""Adds, annotates, edits and deletes screenshots."""

import contextlib
import hashlib
import os
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from artifacts import images, thumbnails
from artifacts.models import SCREENSHOTS_TOPIC, Screenshot
from artifacts.screenshots import data_urls, tagger, text_index
from claude_code.terminal import paste
from common import files, home
from common.errors import NotFound, Refusal
from core import audit, changes, deletion
from core.models import Project
from node.files.data import Gone
from sessions_app.models import Session
from transcripts.mirror import limits, unwanted

SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/webp": "webp", "image/gif": "gif"}


@dataclass(frozen=True)
class AttachedImage:
    """The paths of a screenshot on an agent's machine."""

    whole: str
    sent: str  # the same, or a smaller copy


def add(
    *,
    actor: audit.Actor,
    data_url: str,
    project: Project | None = None,
    session_id: int | None = None,
    **texts: str,
) -> Screenshot:
    """Stores a new screenshot. With no project, it belongs to its session's."""
    owner = Session.objects.filter(pk=session_id).first() if session_id is not None else None
    if session_id is not None and not owner:
        raise Refusal(f"There is no session {session_id}. Name another, or none.")
    picture = images.checked(*data_urls.decode(data_url, accepted=images.FORMATS))
    screenshot = Screenshot(
        project_id=project.pk if project else owner.project_id if owner else None,
        session_id=session_id,
        created_by=audit.name_of(actor),
        filename=f"{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.{SUFFIXES[picture.media_type]}",
        media_type=picture.media_type,
        tag_status=tagger.first_status(),
        **_measures(picture),
        **texts,
    )
    with files.writing():
        files.replace_whole(screenshot.path, picture.content)
    try:
        with transaction.atomic():
            screenshot.save()
            text_index.add(screenshot)
            _record(actor, "screenshot.add", screenshot)
    except BaseException:
        screenshot.path.unlink()
        raise
    tagger.loop.wake()
    return screenshot


def annotate(*, actor: audit.Actor, screenshot: Screenshot, data_url: str) -> Screenshot:
    """Replaces a screenshot's image. It keeps its path and format, since an agent may go by the name."""
    flattened = data_urls.decode(data_url, accepted=["image/png"])
    picture = images.checked(*flattened, save_as=screenshot.media_type)
    with _alone(screenshot):
        # A second name costs no space, and keeps the bytes when the first is replaced.
        with contextlib.suppress(FileExistsError, FileNotFoundError):
            os.link(screenshot.path, screenshot.pristine_path)
        files.replace_whole(screenshot.path, picture.content)
        thumbnails.forget(screenshot.sha256)
        with transaction.atomic():
            _same_row(screenshot).update(annotated_at=timezone.now(), **_measures(picture))
            _record(actor, "screenshot.annotate", screenshot)
        screenshot.refresh_from_db()
        if screenshot.reduced_path.exists():  # a queued message may name it
            _reduce(screenshot, picture.content)
    return screenshot


def attach(screenshot: Screenshot, host_id: int | None = None) -> AttachedImage:
    """Puts the image where an agent can read it, with a smaller copy if the CLI could not attach it."""

    def put(name: str, content: bytes) -> str:
        if host_id is not None:
            unwanted.note_screenshot(host_id, name)
        with limits.answering(host_id) as node:
            return node.files.put_screenshot(name, content)

    with _alone(screenshot):
        whole = content(screenshot)
        path = put(screenshot.filename, whole)
        if len(whole) <= paste.MAX_ATTACHED_BYTES:
            return AttachedImage(path, path)
        return AttachedImage(path, put(screenshot.reduced_path.name, _reduce(screenshot, whole)))


def _reduce(screenshot: Screenshot, whole: bytes) -> bytes:
    side = min(max(screenshot.width, screenshot.height), paste.MAX_ATTACHED_SIDE)
    small = images.fitted(whole, side=side, most_bytes=paste.MAX_ATTACHED_BYTES)
    files.replace_whole(screenshot.reduced_path, small)
    return small


@transaction.atomic
def change(*, actor: audit.Actor, screenshot: Screenshot, **fields: Any) -> Screenshot:
    if fields and not _same_row(screenshot).update(**fields):
        raise NotFound("This screenshot has been deleted.")
    screenshot.refresh_from_db()
    text_index.add(screenshot)
    _record(actor, "screenshot.change", screenshot)
    return screenshot


def hold(screenshots: Sequence[Screenshot]) -> None:
    """Locks the screenshots' rows, so that nobody else deletes them until this transaction ends."""
    ids = {screenshot.pk for screenshot in screenshots}
    if len(Screenshot.objects.select_for_update().filter(pk__in=ids).only("pk")) < len(ids):
        raise NotFound("This screenshot has been deleted.")


def delete(*, actor: audit.Actor, screenshot: Screenshot) -> None:
    with _alone(screenshot):
        with transaction.atomic():
            hold([screenshot])
            deletion.check(screenshot)
            _record(actor, "screenshot.delete", screenshot)
            _same_row(screenshot).delete()
            text_index.INDEX.remove([(screenshot.pk, 0)])
        for path in (screenshot.path, screenshot.pristine_path, screenshot.reduced_path):
            path.unlink(missing_ok=True)
            unwanted.add_screenshot(path.name)
        thumbnails.forget(screenshot.sha256)


def content(screenshot: Screenshot, *, pristine: bool = False) -> bytes:
    for path in (screenshot.pristine_path, screenshot.path) if pristine else (screenshot.path,):
        with contextlib.suppress(FileNotFoundError):
            return path.read_bytes()
    raise Gone(f"{screenshot.path} is gone. Delete this screenshot, and add the image again.")


@contextlib.contextmanager
def _alone(screenshot: Screenshot) -> Iterator[None]:
    """Locks the screenshots, so that after two changes at once the file and the row agree."""
    with files.writing(), home.locked(settings.HOME / "screenshots.lock"):
        if not _same_row(screenshot).exists():
            raise NotFound("This screenshot has been deleted.")
        screenshot.refresh_from_db()
        yield


def _same_row(screenshot: Screenshot) -> QuerySet[Screenshot]:
    return Screenshot.objects.filter(pk=screenshot.pk)


def _measures(picture: images.Picture) -> dict[str, Any]:
    sha256 = hashlib.sha256(picture.content).hexdigest()
    return {"size": len(picture.content), "width": picture.width, "height": picture.height, "sha256": sha256}


def _record(actor: audit.Actor, action: str, screenshot: Screenshot) -> None:
    audit.record(actor, action, screenshot)
    changes.announce(SCREENSHOTS_TOPIC)
