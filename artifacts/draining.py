"""Takes from a host all that Commander keeps, before the host is destroyed."""

import contextlib
from collections.abc import Iterator

from artifacts.capture import ArtifactExtractor
from artifacts.copies import CopyRound
from common.errors import Conflict
from common.files import writing
from transcripts.mirror import copying, fetching, places
from transcripts.models import TranscriptFile
from transcripts.scanning import jobs, lock, readers, scanner

LIMIT_S = 1800


@jobs.in_indexer(LIMIT_S)
def drain(host_id: int) -> None:
    """Fetches and indexes a host's transcripts, spools and artifacts.

    If any is missing, it takes all the others, and then raises a Conflict.
    """
    failures: list[Conflict] = []
    with _noting(failures):
        fetching.fetch_all(host_id)
    mirror = copying.of(host_id)
    with mirror.locked():
        conversation_ids = set(map(places.conversation_of, mirror.files.names())) - {""}
    if isinstance(extractor := readers.extractors[ArtifactExtractor.name], ArtifactExtractor):
        extractor.end_rest(host_id)
    scanner.scan(conversations=conversation_ids)
    with _noting(failures), lock.exclusive(), writing():
        CopyRound(host_id, again=True).run()
    if failures:
        raise failures[0]
    own = TranscriptFile.objects.filter(path__startswith=f"{mirror.folder}/", is_gone=False)
    if failed := own.exclude(error="").first():
        raise Conflict(f"{failed.path} could not be read: {failed.error}", code="NOT_MIRRORED")


@contextlib.contextmanager
def _noting(failures: list[Conflict]) -> Iterator[None]:
    try:
        yield
    except Conflict as failure:
        failures.append(failure)
