"""Where an earlier conversation was held, which is where it must go on."""

from dataclasses import dataclass
from pathlib import Path

from claude_code.config_folder import daemon
from common.errors import Conflict
from core import nodes
from core.models import Account, Conversation
from transcripts.mirror import places
from transcripts.storage import resuming


@dataclass(frozen=True)
class Origin:
    account: Account
    cwd: str  # empty if nothing says
    has_transcript: bool = False
    is_archived: bool = False  # only the archive has it, so a launch puts it back first
    is_blank: bool = False  # the CLI writes no transcript before the first message
    is_spent: bool = False  # blank, and the CLI will not take its id again
    worker: daemon.Worker | None = None


def locate(conversation_id: str, *, likeliest: Account) -> Origin:
    """Finds a conversation, even one that the scanner has not reached yet. It changes nothing."""
    known = Conversation.objects.filter(pk=conversation_id).select_related("account").first()
    cwd = known.cwd if known else ""
    neighbours = Account.objects.filter(host=likeliest.host_id)
    candidates = [known.account.on(known.host_id)] if known and known.account else [likeliest, *neighbours]
    for account in candidates:
        if account.host and account.host.is_absent:
            continue  # a pool has destroyed it, and the launch makes it again
        found = nodes.of(account.host_id).transcripts.describe(account.config_dir, conversation_id)
        worker = nodes.of(account.host_id).accounts.roster(account.config_dir).holding(conversation_id)
        if found and found.is_stub and not worker:
            return Origin(account, cwd, is_blank=True, is_spent=True)
        if best := worker or found:
            return Origin(account, cwd or best.cwd, has_transcript=found is not None, worker=worker)
    for account in candidates:
        if resuming.can_put_back(conversation_id, Path(places.readable_config_dir(account))):
            return Origin(account, cwd, has_transcript=True, is_archived=True)
    return Origin(candidates[0], cwd, is_blank=known is not None and not known.has_messages)


def gone(conversation_id: str, origin: Origin) -> Conflict:
    if origin.is_blank or origin.worker:
        return Conflict("This conversation has no messages yet. Resume it in full.", code="NO_CONVERSATION")
    return Conflict(
        f"The transcript of {conversation_id} is not in {origin.account.config_dir}, and the archive has "
        "no copy, so it cannot be resumed. Restore the file, or launch the session as new.",
        code="TRANSCRIPT_GONE",
    )
