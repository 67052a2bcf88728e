"""Finds a conversation and its transcripts, even one that the scanner has not reached yet."""

import contextlib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db.models import F

from claude_code.transcript import side_files
from claude_code.transcript.messages import readable
from common.errors import Conflict, NotFound
from core import nodes
from core.models import Conversation
from transcripts import stored_secrets
from transcripts.mirror import originals
from transcripts.mirror import places as mirror_places
from transcripts.models import Outline, TranscriptFile
from transcripts.reading.transcript import Transcript
from transcripts.scanning import scanner, survey
from transcripts.storage import places

NAME_CHARS = 200
OPENING_CHARS = 60
OPENING_LINES = 5


@dataclass(frozen=True)
class SubAgent:
    agent_id: str
    name: str
    tool_id: str  # of the call that started it, where the CLI noted that
    transcript: Transcript


def get(conversation_id: str) -> Conversation:
    """Gives a conversation's row. It is unsaved if only its file is known so far."""
    known = Conversation.objects.filter(pk=conversation_id).first()
    if known is None and not _on_disk(conversation_id):
        raise _missing(conversation_id)
    return known or Conversation(pk=conversation_id, name="")


def require_kept(conversation_id: str) -> None:
    """Raises NotFound for a conversation that had messages, of which nothing is left."""
    emptied = Conversation.objects.filter(pk=conversation_id, has_messages=True, outline=None, trashed=None)
    if emptied.exists() and place(conversation_id) is None:
        raise NotFound("This conversation has been purged, or its transcript is gone.")


def require_anywhere(conversation_id: str) -> None:
    """Raises NotFound unless a conversation has a file, in any place, or an outline."""
    has_file = any(places.place_of(Path(path), conversation_id) for path in transcript_paths(conversation_id))
    if not has_file and not Outline.objects.filter(pk=conversation_id).exists():
        raise _missing(conversation_id)


def counted(conversation_id: str) -> Conversation:
    """Gives a conversation once its tokens are in the ledger, so that its files may go. It is for a job."""
    originals.fetch(conversation_id)
    scanner.scan(first_only=True, conversations={conversation_id})
    return get(conversation_id)


def transcript_paths(conversation_id: str) -> list[str]:
    """A conversation's transcripts and its sub-agents', under every account, even those that are gone."""
    # A file of no known kind may be someone's own copy.
    files = TranscriptFile.objects.exclude(kind=TranscriptFile.Kind.UNKNOWN)
    known = files.filter(claude_session_id=conversation_id).values_list("path", flat=True)
    return list(known) or _on_disk(conversation_id)


def transcript(conversation_id: str, agent_id: str = "") -> Transcript:
    """Gives a conversation's or a sub-agent's transcript: of several copies, the one that went on longest."""
    stored_secrets.load()  # whoever asks is about to show its text
    kind = TranscriptFile.Kind.SUBAGENT if agent_id else TranscriptFile.Kind.PRIMARY
    files = TranscriptFile.objects.filter(claude_session_id=conversation_id, kind=kind, agent_id=agent_id)
    for path in map(Path, files.order_by(F("size").desc(), "pk").values_list("path", flat=True)):
        if places.place_of(path, conversation_id):
            return Transcript(path, conversation_id)
    if not agent_id and (found := _on_disk(conversation_id)):
        return Transcript(Path(found[0]), conversation_id)
    raise _missing(f"{conversation_id}'s sub-agent {agent_id}" if agent_id else conversation_id)


def place(conversation_id: str) -> places.StoragePlace | None:
    with contextlib.suppress(NotFound):
        return places.place_of(transcript(conversation_id).path, conversation_id)
    return None


def sub_agents(conversation_id: str) -> list[SubAgent]:
    files = TranscriptFile.objects.filter(claude_session_id=conversation_id).exclude(agent_id="")
    agents = {}
    for agent_id, name in files.order_by("mtime_ns").values_list("agent_id", "path"):
        path = Path(name)
        if not places.place_of(path, conversation_id):
            continue
        notes = side_files.AgentNotes()
        with (
            contextlib.suppress(OSError),
            places.opened(side_files.agent_notes(path), conversation_id) as file,
        ):
            notes = side_files.AgentNotes.parse(file.read(places.BLOCK))
        own = Transcript(path, conversation_id)
        label = notes.description or _opening(own) or notes.agent_type or agent_id
        tool_id = readable(notes.tool_id, NAME_CHARS)
        agents[agent_id] = SubAgent(agent_id, readable(label, NAME_CHARS), tool_id, own)
    return list(agents.values())


def _opening(agent: Transcript) -> str:
    """A sub-agent's first words, to name one of which the CLI noted no description."""
    with contextlib.suppress(NotFound, Conflict):
        for line in islice(agent.lines(), OPENING_LINES):
            for message in line.messages:
                if text := " ".join(readable(message.text, OPENING_CHARS + 1).split()):
                    return text if len(message.text) <= OPENING_CHARS else f"{text[:OPENING_CHARS]}…"
    return ""


def _on_disk(conversation_id: str) -> list[str]:
    find = nodes.local().transcripts.find
    # A mirror is looked in only for a conversation that is known to be its host's.
    machines = {None, *Conversation.objects.filter(pk=conversation_id).values_list("host_id", flat=True)}
    owners = [accounts[0] for accounts in survey.roots().values() if accounts[0].host_id in machines]
    found = (find(mirror_places.readable_config_dir(account), conversation_id) for account in owners)
    return [path for path in found if path]


def _missing(what: str) -> NotFound:
    return NotFound(f"No account, and neither the trash nor the archive, has a transcript of {what}.")
