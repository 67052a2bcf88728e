"""The archive and the trash mirror the originals' paths, so they move when an account's folder does."""

from pathlib import Path

from core import nodes
from transcripts.keeping import archive
from transcripts.models import ArchivedFile, Trashed
from transcripts.scanning.readers import Destinations, Follower


def _move_copies(destinations: Destinations) -> None:
    archived = set(map(Path, ArchivedFile.objects.values_list("path", flat=True)))
    for original, moved in destinations(archived).items():
        if moved not in archived:
            archive.rename(original, moved)
    live = nodes.local().transcripts
    for conversation_id in list(Trashed.objects.values_list("pk", flat=True)):
        trashed = destinations(map(Path, live.trashed(conversation_id)))
        live.follow_in_trash(conversation_id, {str(old): str(new) for old, new in trashed.items()})


COPIES = Follower(_move_copies)
