"""What a launch needs of the archive, to resume a conversation that the CLI has deleted."""

from pathlib import Path

from claude_code.transcript import layout
from common.errors import Conflict
from core import nodes
from transcripts.mirror import places as mirror_places
from transcripts.models import ArchivedFile
from transcripts.storage import places, trash


def can_put_back(conversation_id: str, config_dir: Path) -> bool:
    """Whether the archive or a mirror has the transcript for this folder. It changes nothing."""
    if trash.is_trashed(conversation_id):
        raise Conflict(
            f"The conversation {conversation_id} is in the trash. Restore it from History, or launch the "
            "session as new.",
            code="TRANSCRIPT_GONE",
        )
    is_mirror = mirror_places.host_of(layout.root_of(config_dir)) is not None
    if is_mirror and nodes.local().transcripts.find(str(config_dir), conversation_id):
        return True
    copies = ArchivedFile.objects.filter(claude_session_id=conversation_id)
    return any(
        path.stem == conversation_id
        and path.is_relative_to(nodes.local().transcripts.root(str(config_dir)))
        and places.in_archive(path).is_file()
        for path in map(Path, copies.values_list("path", flat=True))
    )
