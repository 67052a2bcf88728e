"""Waits until a mirror has what its host has at this moment. Each function refuses if it cannot."""

from collections.abc import Collection

from claude_code.transcript.records import storable
from common.errors import Conflict
from node.mirror.data import Folders, Listing
from transcripts.mirror import copying, limits, unwanted
from transcripts.mirror.copying import Backlog, HostMirror
from transcripts.scanning import jobs

LIMIT_S = 20.0  # what was copied stays, so asking again goes further


@jobs.in_indexer(LIMIT_S)
def fetch(host_id: int, conversation_ids: list[str], launch_id: str = "") -> None:
    """Fetches the files of some conversations, and a launch's spool."""
    fetch_here(host_id, conversation_ids, launch_id)


def fetch_here(host_id: int, conversation_ids: list[str], launch_id: str = "") -> None:
    """As `fetch`, for a job or a sweep."""
    folders = copying.folders_of(host_id)
    with limits.answering(host_id) as node:
        listing = node.mirror.list_some(folders, conversation_ids, launch_id)
    _copy(copying.of(host_id), folders, listing, all_of=conversation_ids)


def fetch_all(host_id: int) -> None:
    """Fetches everything of a host that is about to go. It is for a job."""
    mirror, folders = copying.of(host_id), copying.folders_of(host_id)
    unwanted.remove_from_host(mirror, folders)
    with limits.answering(host_id) as node:
        listing = node.mirror.list_all(folders)
    mirror.end_spools(_copy(mirror, folders, listing))


def _copy(mirror: HostMirror, folders: Folders, listing: Listing, *, all_of: Collection[str] = ()) -> Backlog:
    backlog = Backlog(folders)
    mirror.take(listing, backlog, all_of=all_of)
    while backlog.stamps:
        jobs.require_asker()
        mirror.step(backlog)
    for name, reason in (listing.unreadable | backlog.failed).items():
        problem = f"{name[:300]} could not be copied from the host: {reason[:300].rstrip('.')}."
        raise Conflict(storable(problem), code="NOT_MIRRORED")
    return backlog
