"""What Claude Code denied a session without asking, read from its transcripts once its work is done."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from automation import unattended
from automation.unattended import Denial
from claude_code.hooks.approvals import Request
from claude_code.transcript import denials, layout
from claude_code.transcript.lines import GrowingFile
from core import nodes
from sessions_app import family
from sessions_app.models import Session
from transcripts.mirror import places


def unasked(session: Session, *, by_hooks_too: bool) -> list[Denial]:
    """With those of its sub-agents and its children. A person's answer in the inbox comes through a hook."""
    found = []
    for member in (session, *Session.objects.filter(pk__in=family.descendant_ids(session.pk))):
        for path in _transcripts(member):
            with contextlib.suppress(FileNotFoundError):
                chunks = GrowingFile(path).new_chunks()
                for call, cwd in denials.refused_calls(chunks, by_hooks_too=by_hooks_too):
                    request = Request.parse({"tool_name": call.tool, "tool_input": call.details, "cwd": cwd})
                    found.append(unattended.denial_of(request))
    return found


def _transcripts(session: Session) -> Iterator[str]:
    launch = session.last_launch
    folder = launch.config_dir
    if launch.host_id is not None:
        folder = places.config_dir(launch.host_id, session.resolved_account_id or 0)
    if folder and (own := nodes.local().transcripts.find(folder, session.claude_session_id)):
        yield own
        yield from (path for path, _ in layout.walk(str(Path(own).with_suffix("")), {}))
