"""Takes from a host all that Commander keeps, before the host is destroyed."""

from artifacts import upkeep
from common.errors import Conflict
from transcripts.mirror import copying, fetching, places
from transcripts.models import TranscriptFile
from transcripts.scanning import jobs, scanner

LIMIT_S = 1800


@jobs.in_indexer(LIMIT_S)
def drain(host_id: int) -> None:
    """Fetches and indexes a host's transcripts, spools and artifacts. It refuses if any is missing."""
    fetching.fetch_all(host_id)
    mirror = copying.of(host_id)
    with mirror.locked():
        conversation_ids = set(map(places.conversation_of, mirror.files.names())) - {""}
    scanner.scan(conversations=conversation_ids)
    own = TranscriptFile.objects.filter(path__startswith=f"{mirror.folder}/", is_gone=False)
    if failed := own.exclude(error="").first():
        raise Conflict(f"{failed.path} could not be read: {failed.error}", code="NOT_MIRRORED")
    upkeep.copy_latest(host_id)
