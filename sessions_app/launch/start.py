"""Carries out a plan."""

import dataclasses
import logging
import threading
import uuid

from django.db import transaction
from django.utils import timezone

from common.errors import Conflict
from core import audit, changes, nodes, roles
from node.launches.data import LaunchFailed
from sessions_app import archiving, conversations, locks
from sessions_app.launch import briefs, ending, mcp_access, occupancy, parts, workplace
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.plan import LaunchPlan, plan
from sessions_app.models import SESSIONS_TOPIC, Launch, LaunchMode, Session
from sessions_app.queue import prompt_queue
from transcripts.keeping import trash

logger = logging.getLogger(__name__)


_claiming = threading.Lock()  # two sessions may want one conversation at the same moment


def launch(*, actor: audit.Actor, session_id: int, options: LaunchOptions) -> LaunchPlan:
    if options.mode.is_resume:
        roles.require(actor, roles.REJOIN, "resume a conversation")
    with changes.together(), locks.holding(session_id) as session:
        if session.is_running:
            raise Conflict(
                "This session is already running. Open it, or stop it first.",
                code="ALREADY_RUNNING",
                session_id=session_id,
            )
        archiving.unarchive(actor, session)
        mcp_access.refresh_tools(actor, session, options)
        launch_plan = plan(session, options)
        workplace.provider.prepare(actor, launch_plan.context)
        if not launch_plan.context.cwd_is_ready:  # the folder's own files have a say
            launch_plan = plan(session, options)
        if launch_plan.context.restores:
            trash.restore(actor=actor, conversation_id=launch_plan.context.source_id)
        if options.mode == LaunchMode.BRIEF:
            launch_plan = _with_brief(actor, launch_plan)
        previous_launch = session.launch_id
        with _claiming:
            occupancy.require_free(launch_plan.context)
            _record(actor, session, launch_plan)
        if previous_launch:
            nodes.local().launches.remove_screens(str(previous_launch))
        launch_plan = mcp_access.with_credentials(actor, launch_plan)
        try:
            pid = nodes.local().launches.start(launch_plan.order)
        except LaunchFailed as error:
            ending.finish(session, str(error))
            raise
        Launch.objects.filter(pk=session.launch_id).update(state=Launch.State.RUNNING, pid=pid)
        changes.announce(SESSIONS_TOPIC)
    for item in launch_plan.receipt.get("dropped", []):
        logger.warning("Session %s launched without %r: %s", session_id, item["key"], item["reason"])
    return launch_plan


def _with_brief(actor: audit.Actor, launch_plan: LaunchPlan) -> LaunchPlan:
    """The one step that a preview leaves out, since it costs money."""
    context = launch_plan.context
    brief = briefs.distil(
        actor=actor,
        conversation_id=context.source_id,
        account=context.account,
        instead=parts.provider_routing(context.session.provider_override),
    )
    paragraphs = [launch_plan.briefing, brief.as_briefing(has_task=bool(context.options.task))]
    return dataclasses.replace(launch_plan, briefing="\n\n".join(filter(None, paragraphs)))


@transaction.atomic
def _record(actor: audit.Actor, session: Session, launch_plan: LaunchPlan) -> None:
    """Before anything spawns, so that no process exists which a restarted server would not know of."""
    context, options = launch_plan.context, launch_plan.context.options
    task = prompt_queue.prepare_for_launch(session, options, launch_plan.briefing)
    if options.mode.has_boot_prompt:
        prompt_queue.queue_startup_commands(session, launch_plan.parts.commands)
    prompt_queue.set_compaction(session, is_wanted=options.mode == LaunchMode.COMPACT and context.resumes)
    now = timezone.now()
    session.launches.update(task="", exit_message="")  # a purge looks only at the latest launch
    session.launch = Launch.objects.create(
        id=context.launch_id,
        session=session,
        mode=options.mode,
        asked_permission_mode=options.permission_mode or "",
        dangerous=bool(options.dangerous),
        sandbox=bool(options.sandbox),
        task=task,
        conversation_id=context.conversation_id,
        forked_from=context.source_id if context.forks else "",
        daemon_short=context.worker.short if context.worker and options.mode == LaunchMode.ATTACH else "",
        permission_mode=launch_plan.parts.permission_mode,
        can_pause=launch_plan.parts.can_pause,
        hook_token_hash=Launch.hash_of(context.hook_token),
        config_dir=context.account.config_dir,
        cwd=context.cwd,
        command=launch_plan.command,
        warnings=launch_plan.warnings,
        receipt=launch_plan.receipt,
        undo=[dataclasses.asdict(step) for step in launch_plan.parts.undo],
        started_at=now,
    )
    session.next_launch_id = uuid.uuid4()
    session.status, session.interrupted = Session.Status.RUNNING, False
    session.activity = Session.Activity.IDLE if session.is_shell else Session.Activity.STARTING
    session.activity_since, session.resolved_account = now, context.account
    if options.mode.starts_agent:
        context.recipe.store_on(session)
        session.polling = options.polling
    if not context.resumes:
        session.model = ""
    if context.conversation_id:
        session.claude_session_id = context.conversation_id
        conversations.link(session, context.conversation_id, since=now)
    session.save()
    audit.record(actor, "session.launch", session, mode=options.mode, command=launch_plan.command)
    changes.announce(SESSIONS_TOPIC)
