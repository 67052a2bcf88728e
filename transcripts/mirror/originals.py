"""A conversation's files on its host, for whoever moves or deletes them there and in the mirror."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import zstandard

from core import nodes
from core.models import Conversation, Host
from node.mirror.data import Folders
from transcripts.mirror import copying, fetching, limits, places
from transcripts.models import TranscriptFile
from transcripts.scanning import jobs


@dataclass(frozen=True)
class Originals:
    """One host's part in a change."""

    host_id: int
    node: "nodes.Node"
    folders: Folders

    def paths(self, copies: Iterable[str]) -> list[str]:
        """The host's paths of those of these files that are in its mirror."""
        own = (Path(path) for path in copies if places.host_of(path) == self.host_id)
        names = [path.relative_to(places.folder(self.host_id)).parts for path in own]
        return [str(Path(self.folders[label], *rest)) for label, *rest in names if label in self.folders]


def hosts_of(conversation_id: str) -> set[int]:
    """The hosts that have had a conversation."""
    paths = TranscriptFile.objects.filter(claude_session_id=conversation_id).values_list("path", flat=True)
    named = Conversation.objects.filter(pk=conversation_id).values_list("host_id", flat=True)
    return {host_id for host_id in (*named, *map(places.host_of, paths)) if host_id is not None}


def not_lost(host_ids: set[int]) -> list[int]:
    """Those that must take part in a change. Of the others, only the mirror is left."""
    hosts = Host.objects.filter(pk__in=host_ids).exclude(state=Host.State.LOST)
    return sorted(hosts.values_list("pk", flat=True))


def fetch(conversation_id: str) -> None:
    """Makes the mirror current for a conversation, and refuses while its host is offline. It is for a job."""
    for host_id in not_lost(hosts_of(conversation_id)):
        fetching.fetch_here(host_id, [conversation_id])


@jobs.in_indexer()
def refill(conversation_id: str) -> bool:
    """Gives a host those files of a conversation that only its mirror has. Returns whether there were any."""
    fetch(conversation_id)
    has_written = False
    with changing(conversation_id) as hosts:
        for host in hosts:
            mirror = copying.of(host.host_id)
            own = [name for name in mirror.files.names() if places.conversation_of(name) == conversation_id]
            # The transcript goes last, because it is the sign that the conversation is back.
            for copy in sorted(
                map(mirror.folder.joinpath, own), key=lambda path: path.stem == conversation_id
            ):
                for path in filter(host.node.files.is_gone, host.paths([str(copy)])):
                    host.node.transcripts.put_back(path, zstandard.compress(copy.read_bytes()))
                    has_written = True
    return has_written


@contextlib.contextmanager
def changing(conversation_id: str) -> Iterator[list[Originals]]:
    """Holds the copying while the block does the same to the originals and to the mirror."""
    host_ids = hosts_of(conversation_id)
    with contextlib.ExitStack() as stack:
        for mirror in map(copying.of, sorted(host_ids)):
            stack.enter_context(mirror.locked())
            stack.callback(mirror.files.count)
        yield [
            Originals(host_id, stack.enter_context(limits.answering(host_id)), copying.folders_of(host_id))
            for host_id in not_lost(host_ids)
        ]
