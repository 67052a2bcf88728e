"""Brings text that is already indexed in line with new rules and new secrets."""

import logging
import time
from dataclasses import replace
from pathlib import Path

from django.db import transaction

from claude_code.transcript.masking import mask_all
from common.errors import Refusal
from core import changes, scrubbing
from core.fulltext.index import MAX_KEY
from transcripts import outlines, stored_secrets
from transcripts.models import MaskingPass, ScanCursor, TranscriptFile
from transcripts.reading.transcript import Transcript
from transcripts.scanning import lock
from transcripts.scanning.catalogue import SOURCE_COLUMNS
from transcripts.scanning.readers import UNFINISHED, Found, Source, Sweep
from transcripts.search import titles
from transcripts.search.indexing import INDEX, TOPIC, SearchExtractor

logger = logging.getLogger(__name__)

COPIES_EVERY_S = 3600.0
SLICE_S = 0.3  # live turns wait while a sweep runs
TEXTS_AT_ONCE = 200


def mask_again(follow: outlines.TitleFollower) -> object:
    """Goes through the whole index, newest first, whenever the secrets or the rules have changed."""
    fingerprint = stored_secrets.load()
    state = MaskingPass.objects.first() or MaskingPass()
    if state.fingerprint != fingerprint:
        # Without a row, the index is from before these rules, and what was replaced in it held secrets too.
        if any([outlines.mask_again(follow), titles.mask_again(), state.pk is None]):
            scrubbing.mark_due()
        state.fingerprint, state.below = fingerprint, MAX_KEY
    deadline = time.monotonic() + SLICE_S
    while state.below:
        if time.monotonic() > deadline:
            return UNFINISHED
        _mask_some(state)
    return None


def _mask_some(state: MaskingPass) -> None:
    documents = INDEX.documents(below=state.below, limit=TEXTS_AT_ONCE)
    masked = [replace(old, text=text) for old in documents if (text := mask_all(old.text)) != old.text]
    state.below = documents[-1].key if documents else 0
    with transaction.atomic():
        if masked:
            scrubbing.mark_due()
            INDEX.add(masked)
            changes.announce(TOPIC)
        state.save()


def index_copies_again() -> object:
    """After a new version of the index, reads the transcripts that only the archive or the trash still has.

    The scanner reads the others again by itself.
    """
    indexer = SearchExtractor()
    outdated = ScanCursor.objects.filter(reader=indexer.name, file__is_gone=True).exclude(
        version=indexer.version
    )
    files = TranscriptFile.objects.filter(pk__in=outdated.values("file")).order_by("-mtime_ns")
    deadline = time.monotonic() + SLICE_S
    stored_secrets.load()
    while row := files.values_list(*SOURCE_COLUMNS).first():
        source = Source(*row)
        with lock.exclusive():
            try:
                _index_copy(indexer, source)
            except Refusal as error:
                logger.warning("The copy of %s could not be indexed again: %s", source.path, error)
            # With no fingerprint, a file that comes back is read from its start.
            outdated.filter(file=source.id).update(version=indexer.version, fingerprint="", stamp="")
        if time.monotonic() > deadline:
            return UNFINISHED
    return None


def _index_copy(indexer: SearchExtractor, source: Source) -> None:
    """Indexes a copy again. Its old entries go as the first new ones come, so a damaged copy keeps them."""
    for chunk in Transcript(Path(source.path), source.claude_session_id).chunks():
        texts = indexer.parse(source, chunk, {})
        with transaction.atomic():
            if chunk.offset == 0:
                indexer.reset(source)
            indexer.store([Found(source, texts)])


COPIES_SWEEP = Sweep("copies' index", index_copies_again, lambda: COPIES_EVERY_S)
