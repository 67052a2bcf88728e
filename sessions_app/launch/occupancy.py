"""Keeps two programs from writing one conversation."""

from common.errors import Conflict
from sessions_app.launch.context import LaunchContext
from sessions_app.models import LaunchMode, Session


def require_free(context: LaunchContext) -> None:
    """Refuses a launch whose conversation is open elsewhere.

    A fork or a brief only reads, so it may start while the conversation is open.
    """
    options, conversation_id = context.options, context.conversation_id
    if not (options.mode.is_in_place or options.mode == LaunchMode.ATTACH):
        return
    running = Session.objects.filter(claude_session_id=conversation_id, status=Session.Status.RUNNING)
    if other := running.exclude(launch__mode=LaunchMode.SHELL).first():
        raise Conflict(
            f"The session {other} has this conversation open. Go there, or fork it.",
            code="ALREADY_RUNNING",
            session_id=other.pk,
        )
    if not options.mode.is_in_place or options.force:
        return
    if worker := context.worker:
        raise Conflict(
            "Claude Code is running this conversation in the background. Attach to it, fork it, "
            f"or end it with `claude stop {worker.short}`.",
            code="DAEMON_HELD",
            short=worker.short,
        )
    for status in context.node.observing.live_agents(context.account.config_dir):
        if status.conversation_id == conversation_id:
            raise Conflict(
                f"This conversation is still open in another Claude Code (process {status.pid}), and two "
                "would write over each other. Close that one, fork it, or pass force.",
                code="OPEN_ELSEWHERE",
                pid=status.pid,
            )
