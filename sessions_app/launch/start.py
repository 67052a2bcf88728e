"""Launches a session."""

import contextlib
import dataclasses
import functools
import logging
import uuid

from django.db import transaction
from django.utils import timezone

from common.errors import Conflict, Refusal
from common.locks import KeyedLocks
from core import accounts, audit, changes, nodes, roles
from node.wire.data import HostSilent, HostUnreachable
from sessions_app import archiving, conversations, locks, spent_budgets
from sessions_app.launch import (
    abandoned,
    briefs,
    ending,
    occupancy,
    parts,
    plan,
    pool_network,
    preparation,
    undoing,
)
from sessions_app.launch.context import LaunchContext, LaunchOptions
from sessions_app.launch.plan import LaunchPlan
from sessions_app.launch.resolving import resolve
from sessions_app.models import SESSIONS_TOPIC, Launch, LaunchMode, Session
from sessions_app.queue import prompt_queue
from transcripts.storage import trash
from worktrees.models import REVIEW_TOPIC

logger = logging.getLogger(__name__)


_claiming = KeyedLocks()  # by conversation, since two sessions may want one at the same moment


def launch(*, actor: audit.Actor, session_id: int, options: LaunchOptions) -> LaunchPlan:
    """Prepares a launch, plans it, records it and starts its program. A stop ends it at any step."""
    if options.mode.is_resume:
        roles.require(actor, roles.REJOIN, "resume a conversation")
    with contextlib.ExitStack() as stack:
        with locks.holding(session_id) as session:
            context = _accept(actor, session, options)
            if context.host_id is None:  # a round trip to a host could cost more than this saves
                context.node.launches.expect_start()
            stack.enter_context(preparation.of(context))
        with nodes.outlasting_cuts(functools.partial(preparation.require_not_stopped, context)):
            context = preparation.make_folder_ready(actor, context)
            pool_network.open_for(actor, context)
            launch_plan = _complete(actor, plan.of(dataclasses.replace(context, launcher=actor)))
        try:
            _start_once_online(actor, launch_plan)
        except Refusal:
            if not Launch.objects.filter(pk=context.launch_id).exists():
                undoing.run(launch_plan.undo)  # the stop may have come before a token was minted
            raise
    if session.last_launch.state == Launch.State.PREPARING:  # its link was cut, and may be back already
        abandoned.sweeper.wake()
    for item in launch_plan.receipt.get("dropped", []):
        logger.warning("Session %s launched without %r: %s", session_id, item["key"], item["reason"])
    return launch_plan


def _accept(actor: audit.Actor, session: Session, options: LaunchOptions) -> LaunchContext:
    """Refuses what it can before any slow work is done."""
    if session.is_running or session.is_preparing():
        raise Conflict(
            f"This session is already {'running' if session.is_running else 'being prepared'}. "
            "Open it, or stop it first.",
            code="ALREADY_RUNNING",
            session_id=session.pk,
        )
    if options.task or options.mode not in (LaunchMode.FULL, LaunchMode.ATTACH, LaunchMode.SHELL):
        spent_budgets.require_may_prompt(actor, session.owner_id)
    archiving.unarchive(actor, session)
    context = resolve(session, options)
    accounts.require_usable(context.account, actor, session.owner)
    occupancy.require_free(context)
    if not context.cwd_is_ready:
        plan.check_before_set_up(context)
    return context


def _complete(actor: audit.Actor, launch_plan: LaunchPlan) -> LaunchPlan:
    """Takes the steps that a preview leaves out, since they move files, cost money or mint secrets."""
    context = launch_plan.context
    if context.restores:
        trash.restore(actor=actor, conversation_id=context.source_id)
    if context.options.mode == LaunchMode.BRIEF:
        preparation.require_not_stopped(context)
        launch_plan = _with_brief(actor, launch_plan)
    if not launch_plan.parts.secret_steps:
        return launch_plan
    # Saved first, so that a token is revoked even if the server dies just after minting it.
    preparation.row_of(context).update(undo=launch_plan.undo)
    preparation.require_not_stopped(context)
    total = launch_plan.parts
    for add_secrets in total.secret_steps:
        total = add_secrets(total)
    return dataclasses.replace(launch_plan, parts=total)


def _start_once_online(actor: audit.Actor, launch_plan: LaunchPlan) -> None:
    """It waits for an offline host without the session's lock."""
    context = launch_plan.context
    while True:
        try:
            with changes.together(), locks.holding(context.session.pk):
                context.session.refresh_from_db()  # it may have been renamed meanwhile
                return _start(actor, launch_plan)
        except HostUnreachable as cut:
            is_over = isinstance(cut, HostSilent) or not preparation.row_of(context).exists()
            if is_over or nodes.is_online(context.host_id):
                raise
        nodes.await_link(context.host_id, functools.partial(preparation.require_not_stopped, context))


def _start(actor: audit.Actor, launch_plan: LaunchPlan) -> None:
    session = launch_plan.context.session
    previous = session.launch
    with _claiming[launch_plan.context.conversation_id or launch_plan.context.launch_id]:
        occupancy.require_free(launch_plan.context)
        _record(actor, launch_plan)
    if previous:
        ending.remove_screens(previous)
    abandoned.start_program(session, launch_plan.order)


def _with_brief(actor: audit.Actor, launch_plan: LaunchPlan) -> LaunchPlan:
    context = launch_plan.context
    brief = briefs.distil(
        actor=actor,
        conversation_id=context.source_id,
        account=context.account,
        instead=parts.provider_routing(context.session.provider_override, host_id=context.host_id),
        job=briefs.job_of(context.launch_id),
    )
    paragraphs = [launch_plan.briefing, brief.as_briefing(has_task=bool(context.options.task))]
    return dataclasses.replace(launch_plan, briefing="\n\n".join(filter(None, paragraphs)))


@transaction.atomic
def _record(actor: audit.Actor, launch_plan: LaunchPlan) -> None:
    """Saves the launch before anything spawns, so that a restarted server knows of every process."""
    context, options = launch_plan.context, launch_plan.context.options
    session, now = context.session, timezone.now()
    if not preparation.row_of(context).update(started_at=now):
        raise preparation.LaunchStopped
    task = prompt_queue.prepare_for_launch(session, options, launch_plan.briefing)
    if options.mode.has_boot_prompt:
        prompt_queue.queue_startup_commands(session, launch_plan.parts.commands)
    prompt_queue.set_compaction(session, is_wanted=options.mode == LaunchMode.COMPACT and context.resumes)
    session.launches.update(task="", exit_message="")  # a purge looks only at the latest launch
    Launch.objects.filter(pk=context.launch_id).update(
        asked_permission_mode=options.permission_mode or "",
        dangerous=bool(options.dangerous),
        sandbox=bool(options.sandbox),
        sandbox_auto_allow=bool(options.sandbox_auto_allow),
        task=task,
        conversation_id=context.conversation_id,
        forked_from=context.source_id if context.forks else "",
        daemon_short=context.worker.short if context.worker and options.mode == LaunchMode.ATTACH else "",
        permission_mode=launch_plan.parts.permission_mode,
        confinement=launch_plan.confinement,
        can_pause=launch_plan.parts.can_pause,
        hook_token_hash=Launch.hash_of(context.hook_token),
        config_dir=context.account.config_dir,
        cwd=context.cwd,
        current_cwd=_expected_folder(context),
        command=launch_plan.command,
        warnings=launch_plan.warnings,
        receipt=launch_plan.receipt,
        undo=launch_plan.undo,
    )
    session.launch = Launch.objects.get(pk=context.launch_id)
    session.archived, session.archived_at, session.dismissed_at = False, None, None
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
    changes.announce(SESSIONS_TOPIC, REVIEW_TOPIC)  # its diff may have a new baseline


def _expected_folder(context: LaunchContext) -> str:
    """Where a resumed agent last was. The CLI enters its worktree again, but only once it has started."""
    earlier = context.session.last_launch
    goes_on = context.resumes and not context.forks and earlier.cwd == context.cwd
    return earlier.current_cwd if goes_on else ""
