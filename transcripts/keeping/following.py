"""The archive and the trash mirror the originals' paths, so they move when an account's folder does."""

import os
from pathlib import Path

from transcripts.keeping import archive, places, trash
from transcripts.models import ArchivedFile, Trashed
from transcripts.scanning.readers import Destinations, Follower


def _move_copies(destinations: Destinations) -> None:
    archived = set(map(Path, ArchivedFile.objects.values_list("path", flat=True)))
    for original, moved in destinations(archived).items():
        if moved not in archived:
            archive.rename(original, moved)
    for conversation_id in list(Trashed.objects.values_list("pk", flat=True)):
        for original, moved in destinations(trash.originals(conversation_id)).items():
            if not (target := places.in_trash(moved, conversation_id)).exists():
                os.renames(places.in_trash(original, conversation_id), target)


COPIES = Follower(_move_copies)
