"""What a terminal socket tells its client about a session, as frames."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from claude_code.config_folder import daemon
from sessions_app.models import QueuedPrompt, Session


@dataclass(frozen=True)
class TerminalState:
    launch_id: UUID | None
    is_live: bool
    is_dead: bool
    frames: dict[str, dict[str, Any]]  # by type; each is sent when it changes
    obituary: dict[str, Any]


def held_by_daemon(short: str) -> dict[str, Any]:
    message = "Claude Code is running this conversation in the background. Attach to it, or fork it."
    return {"id": daemon.REFUSAL_WATCH, "short": short, "message": message}


def read(session_id: int, *, can_type: bool) -> TerminalState | None:
    session = (
        Session.objects.filter(pk=session_id)
        .select_related("launch")
        .defer("launch__command", "launch__task", "launch__receipt", "persona_prompt")
        .first()
    )
    if session is None:
        return None
    frames: dict[str, dict[str, Any]] = {
        "status": {
            "status": session.status,
            "activity": session.activity or None,
            "waiting_for": session.waiting_for or None,
            "can_type": can_type,
        }
    }
    kinds, states = QueuedPrompt.Kind, QueuedPrompt.State
    steps = list(
        session.prompts.filter(kind__in=[kinds.COMMAND, kinds.BOOT]).values("kind", "state", "label")
    )
    if steps:
        pending = (step for step in steps if step["state"] in (states.QUEUED, states.SENDING))
        frames["boot"] = dict(next(pending, steps[-1]))
    if session.model:
        frames["model"] = {"model": session.model}
    if not session.is_running and (short := daemon.refused_short(session.last_launch.exit_message)):
        frames["cc-watch"] = held_by_daemon(short)
    return TerminalState(
        launch_id=session.launch_id,
        is_live=session.is_running and session.last_launch.pid is not None,
        is_dead=not session.is_running and session.launch_id is not None,
        frames=frames,
        obituary={"exit_code": session.last_launch.exit_code, "message": session.last_launch.exit_message},
    )
