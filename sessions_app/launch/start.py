"""Carries out a plan."""

import dataclasses
import uuid

from django.db import transaction
from django.utils import timezone

from core import audit, changes
from core.errors import Conflict, Refusal
from sessions_app import conversations, ending, locks, prompt_queue
from sessions_app.holder import client as holder
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.plan import LaunchPlan, plan
from sessions_app.models import SESSIONS_TOPIC, Session
from sessions_app.places import Places
from transcripts.keeping import trash


class LaunchFailed(Refusal):
    status = 409
    code = "LAUNCH_FAILED"


def launch(*, actor: audit.Actor, session_id: int, options: LaunchOptions) -> LaunchPlan:
    with locks.holding(session_id) as session:
        if session.is_running:
            raise Conflict(
                "This session is already running. Open it, or stop it first.", code="ALREADY_RUNNING"
            )
        launch_plan = plan(session, options)
        if launch_plan.context.restores:
            trash.restore(actor=actor, conversation_id=launch_plan.context.conversation_id)
        previous_launch = session.launch_id
        _record(actor, session, launch_plan)
        if previous_launch:
            Places(previous_launch).remove_terminal()
        places = launch_plan.context.places
        try:
            places.write_runtime(launch_plan.parts.files)
            started = holder.start(
                argv=["/bin/sh", "-c", launch_plan.command],
                env=launch_plan.environment,
                socket_path=places.socket,
                state_dir=places.terminal,
            )
        except (holder.HolderStartError, OSError) as error:
            message = f"The session could not start: {error}"
            ending.finish(session, message)
            raise LaunchFailed(message) from error
        Session.objects.filter(pk=session.pk).update(pid=started.pid, holder_pid=started.holder_pid)
        changes.announce(SESSIONS_TOPIC)
    return launch_plan


@transaction.atomic
def _record(actor: audit.Actor, session: Session, launch_plan: LaunchPlan) -> None:
    """Before anything spawns, so that no process exists which a restarted server would not know of."""
    context, options = launch_plan.context, launch_plan.context.options
    task = prompt_queue.prepare_for_launch(session, options, launch_plan.briefing)
    if options.mode == "new":
        prompt_queue.queue_startup_commands(session, launch_plan.parts.commands)
    session.status = Session.Status.RUNNING
    session.mode = options.mode
    session.activity = Session.Activity.IDLE if session.is_shell else Session.Activity.STARTING
    session.activity_since = session.launched_at = timezone.now()
    session.launch_id, session.next_launch_id = context.places.launch_id, uuid.uuid4()
    session.options = dataclasses.asdict(options) | {"task": task}
    session.resolved_account, session.config_dir = context.account, context.account.config_dir
    session.cwd, session.command, session.warnings = context.cwd, launch_plan.command, launch_plan.warnings
    session.receipt = launch_plan.receipt
    if not session.is_shell:
        context.recipe.store_on(session)
    session.undo = [dataclasses.asdict(step) for step in launch_plan.parts.undo]
    session.exit_code = session.stopped_at = None
    session.exit_message = ""
    if not context.resumes:
        session.model = ""
    if context.conversation_id:
        session.claude_session_id = context.conversation_id
        conversations.link(session, context.conversation_id)
    session.save()
    audit.record(actor, "session.launch", session, mode=options.mode, command=launch_plan.command)
    changes.announce(SESSIONS_TOPIC)
