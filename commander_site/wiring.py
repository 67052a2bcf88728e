"""How the apps fit together: what a launch consists of, what answers an agent, and what runs in the server.

An app imports only from those below it. Where a lower app needs a higher one, it has a module variable, and
this file fills it in. Every list is in the order in which it is used.
"""

from django.contrib.auth.models import User

import accounts_app.deletions
import artifacts.deletions
import artifacts.options
import automation.budgets.deletions
import automation.budgets.services
import automation.caps.launching
import automation.delegation.deletions
import automation.delegation.options
import automation.deletions
import core.deletions
import evaluations.command_line
import evaluations.deletions
import evaluations.exchange
import evaluations.options
import evaluations.running.checkouts
import evaluations.running.confinement
import evaluations.running.records
import evaluations.services
import hosts.deletions
import hosts.pools.deletions
import hosts.pools.services
import hosts.services
import inbox.api.live_lists
import inbox.deletions
import landing.deletions
import landing.options
import mcp.bindings
import mcp.deletions
import mcp.launching
import mcp.options
import operations.deletions
import operations.options
import operations.purge.sweeps
import personas.bindings
import personas.deletions
import personas.governance.deletions
import personas.governance.options
import personas.governance.sections
import personas.models
import personas.options
import personas.sections
import personas.verbs
import prompts.deletions
import review.api.live_lists
import review.checks.running
import review.deletions
import review.options
import review.publishing
import scorecards.deletions
import scorecards.pages
import scorecards.recording
import sessions_app.api.live_lists
import sessions_app.deletions
import sessions_app.options
import sessions_app.services
import starters.deletions
import transcripts.deletions
import transcripts.options
import usage.deletions
import usage.options
import vault.deletions
import vault.options
import workflows.controls
import workflows.deletions
import workflows.endings
import workflows.exchange
import workflows.options
import workflows.permissions
import workflows.questions
import workflows.reviews
import workflows.services
import workflows.work
import worktrees.deletions
import worktrees.landed
import worktrees.options
from accounts_app import account_cards, quota, stalls
from accounts_app.monitor import AccountMonitor
from artifacts import capture, copies
from artifacts.models import Screenshot
from artifacts.screenshots import messages, tagger
from automation import failures, local_access, meters, polling, unattended
from automation.budgets import admission, budget_cards, raising, reach
from automation.caps import cap_cards, pauses
from automation.caps.monitor import SpendLimitMonitor
from automation.delegation import leading
from automation.delegation import server as own_tools
from automation.launching.dispatcher import TaskDispatcher
from automation.monitor import WorkMonitor
from claude_code.hooks import approvals, pausing, status_line
from claude_code.launching.mcp import HEADERS_EVENT
from commander_site.ledger.wiring import readers_of_usage
from commander_site.sqlite.base import keeping_spares
from core import (
    accounts,
    background,
    changes,
    cli_program,
    deletion,
    live_lists,
    options,
    projects,
    roles,
    startup,
)
from core.models import Account, Conversation, Host, Pool, Project
from evaluations.models import Evaluation
from evaluations.running.monitor import EvaluationMonitor
from hosts import links, returning
from hosts.pools.upkeep import PoolUpkeep
from inbox import cards, connection_cards, held_requests, rule_answers, trust_cards, turn_cards
from inbox.notifications import dispatch
from inbox.reconciler import InboxReconciler
from landing.pull_requests.follower import PullRequestFollower
from landing.queue.runner import LandingRunner
from landing.queue.services import release_worktree
from mcp import entitlements, relay, servers, tokens
from mcp.admin.bindings import BindingsInline
from mcp.connections import leases, renewal
from operations import ownership
from operations.doctor import versions
from people.sign_on import rechecking
from personas import factory, layers
from personas.admin import editor, inlines
from personas.exchange import companions
from personas.governance import subscriptions
from review import moved_projects, removal
from review.checks import rounds
from review.checks.monitor import CheckMonitor
from review.conflicts import watching
from review.work import follow_branch
from scorecards.blame import tracing
from sessions_app import archiving, hook_server, scanned_titles, turns
from sessions_app.launch import (
    abandoned,
    briefs,
    confining,
    ending,
    managed_settings,
    mcp_access,
    mcp_gate,
    parts,
    sandboxing,
    telemetry,
    undoing,
    vault_access,
)
from sessions_app.models import SESSIONS_TOPIC
from sessions_app.monitoring import outside, recording
from sessions_app.monitoring.monitor import LaunchMonitor
from sessions_app.queue import prompt_queue, sender
from sessions_app.terminal import terminal_state
from starters.monitor import DeliveryScreener, ScheduleClock
from starters.triggers import fork_cards
from transcripts import stored_secrets
from transcripts.scanning import indexer, readers
from transcripts.search import indexing, reindexing
from transcripts.storage import archive, exclusions, old_mirrors, sweeps
from usage import price_list
from vault.integrations import health
from vault.models import Integration, VaultEntry
from workflows.models import QUESTION_CARD, REVIEW_CARD, Workflow, WorkflowRun
from workflows.monitor import WorkflowMonitor
from worktrees import fetching


def install() -> None:
    """Runs once, when Django has loaded the apps."""
    _launch()
    _hooks()
    _turns()
    _records()
    _inbox()
    _server()
    _scanner()
    _personas()
    _settings_and_seeds()
    _changes_and_deletions()


def _launch() -> None:
    """What a launch consists of. Where two parts set one variable, file or setting, the later one wins."""
    parts.makers = [
        parts.conversation,
        parts.model,
        parts.permissions,
        parts.tuning,
        parts.role,
        confining.part,
        parts.billing,
        parts.callbacks,
        parts.program,
        vault_access.part,
        mcp_access.part,
        held_requests.launch_part,
        quota.launch_part,
        polling.launch_part,
        evaluations.running.confinement.launch_part,
        unattended.launch_part,
    ]
    parts.finishers = [
        own_tools.launch_part,
        rule_answers.launch_part,
        automation.caps.launching.part,
        telemetry.part,
        managed_settings.part,
        sandboxing.part,
    ]
    sender.localisers = [messages.with_screenshots_on]
    briefs.guards = [admission.require_for_brief]
    undoing.handlers = {
        mcp.launching.UNDO: mcp.launching.release,
        polling.UNDO: polling.take_back,
    }


def _hooks() -> None:
    """What answers each event that an agent sends."""
    unattended.deniers = [
        unattended.runs_of,
        unattended.tasks_of,
        workflows.permissions.denying,
        evaluations.running.confinement.denying,
    ]
    hook_server.handlers = {
        "UserPromptSubmit": [prompt_queue.on_prompt_submitted],
        approvals.EVENT: [unattended.on_request],
        approvals.EARLY_EVENT: [rule_answers.on_tool_use],
        status_line.EVENT: [quota.on_status_line, meters.on_status_line],
        pausing.EVENT: [pauses.on_checkpoint],
        own_tools.EVENT: [own_tools.answer],
        "Vault": [vault_access.answer],
        HEADERS_EVENT: [mcp_access.headers],
        leases.GATE_EVENT: [mcp_gate.answer],
        relay.TOKEN_EVENT: [mcp_access.relay_token],
        relay.IN_USE_EVENT: [mcp_access.relay_token_in_use],
    }


def _turns() -> None:
    """What follows from a turn's end, after one that failed or was interrupted has paused its queue."""
    turns.listeners = [
        stalls.on_turn_ended,
        polling.on_turn_ended,
        leading.on_turn_ended,
        workflows.endings.on_turn_ended,
        follow_branch,
        watching.watcher.on_turn_ended,
        rounds.on_turn_ended,
        evaluations.running.records.on_turn_ended,
    ]
    rounds.leaders = [workflows.controls.leads]


def _records() -> None:
    """What scorecards and blame are told of."""
    turns.recorders = [scorecards.recording.on_turn_stored]
    cards.answer_listeners = [scorecards.recording.on_card_answered]
    review.checks.running.listeners = [scorecards.recording.on_checked]
    review.publishing.commit_listeners = [scorecards.recording.on_commit_made]
    worktrees.landed.listeners = [scorecards.recording.on_landed]
    worktrees.landed.undo_listeners = [scorecards.recording.on_landing_undone]
    removal.last_readers = [tracing.before_removal]


def _inbox() -> None:
    """The kinds of card, and what holds a session. The later hold's reason is the one that is shown."""
    kinds = [
        *(cards.Kind(name, held_requests.act, held_requests.check) for name in held_requests.KINDS),
        cards.Kind(account_cards.LIMIT, account_cards.answer_limit, account_cards.check_limit),
        cards.Kind(account_cards.LOGIN, account_cards.answer_login),
        cards.Kind(turn_cards.KIND, turn_cards.act, turn_cards.check),
        cards.Kind(trust_cards.KIND, trust_cards.act, trust_cards.check),
        cards.Kind(connection_cards.KIND, connection_cards.act),
        cards.Kind(cap_cards.KIND, cap_cards.act, cap_cards.check),
        cards.Kind(fork_cards.KIND, fork_cards.act),
        cards.Kind(budget_cards.KIND, budget_cards.act, budget_cards.check),
        cards.Kind(QUESTION_CARD, workflows.questions.act, workflows.questions.check),
        cards.Kind(REVIEW_CARD, check=workflows.reviews.check),
    ]
    cards.kinds = {kind.name: kind for kind in kinds}
    dispatch.precede_notices = [failures.may_replace, workflows.endings.may_replace]
    recording.hold_sources = [cards.holds, stalls.holds]


def _server() -> None:
    """What runs while the server does. They start in this order, and stop in the reverse."""
    returning.awaited_jobs = [workflows.work.jobs_under_way, evaluations.running.checkouts.jobs_under_way]
    pushed = [
        sessions_app.api.live_lists.SESSIONS,
        sessions_app.api.live_lists.PROMPTS,
        inbox.api.live_lists.APPROVALS,
        review.api.live_lists.WALL,
    ]
    live_lists.lists = {live_list.name: live_list for live_list in pushed}
    background.services = [
        keeping_spares,
        indexer.running,
        changes.feed.running,
        cli_program.warmed_up,
        health.refresher.running,
        subscriptions.follower.running,
        tokens.revoker.running,
        renewal.ConnectionRevoker().running,
        connection_cards.ConnectionMonitor().running,
        stored_secrets.SecretsReloader().running,
        tagger.loop.running,
        telemetry.receiving,
        hook_server.running,
        returning.with_local_steps,
        links.HostLinks().running,
        abandoned.sweeper.running,
        LaunchMonitor().running,
        terminal_state.feed.running,
        live_lists.running,
        archiving.SessionParker().running,
        outside.OutsideAgentMonitor().running,
        InboxReconciler(account_cards.explained_sessions).running,
        dispatch.NotificationSender().running,
        AccountMonitor().running,
        local_access.running,
        SpendLimitMonitor().running,
        LandingRunner().running,
        WorkMonitor().running,
        WorkflowMonitor().running,
        EvaluationMonitor().running,
        TaskDispatcher().running,
        PoolUpkeep().running,
        watching.watcher.running,
        watching.fetcher.running,
        CheckMonitor().running,
        tracing.tracer.running,
        PullRequestFollower().running,
        ScheduleClock().running,
        DeliveryScreener().running,
        rechecking.running,
        ownership.heartbeat,
        versions.running,
    ]


def _scanner() -> None:
    """What the indexer and `commander scan` run."""
    for work in (
        scanned_titles.TitleExtractor(),
        indexing.SearchExtractor(),
        *readers_of_usage(),
        capture.ArtifactExtractor(),
        archive.Archiver(),
        reindexing.COPIES_SWEEP,
        scanned_titles.MASKING_SWEEP,
        sweeps.SWEEP,
        old_mirrors.SWEEP,
        *operations.purge.sweeps.SWEEPS,  # the last one scrubs what the others deleted
        readers.Sweep("artifacts", copies.RootsSweep(), lambda: copies.CHECK_ROOTS_EVERY_S),
        indexing.MERGING_SWEEP,
    ):
        readers.register(work)


def _personas() -> None:
    """What is saved with a persona, shown in its editor and published in a manifest."""
    sections = [
        layers.SECTION,
        personas.bindings.SKILLS,
        personas.bindings.FLEET,
        mcp.bindings.SECTION,
        evaluations.exchange.SECTION,
    ]
    personas.sections.registered = {section.key: section for section in sections}
    inlines.tabs = [inlines.SkillsInline, inlines.FleetInline, inlines.ConfigInline, BindingsInline]
    editor.panels = [scorecards.pages.panel]
    editor.closing_panels = ["admin/evaluations/editor_panel.html"]
    personas.verbs.registered = {"evaluate": evaluations.command_line.VERB}
    companions.registered = [workflows.exchange.COMPANION]
    personas.governance.sections.registered = [entitlements.SECTION]


def _settings_and_seeds() -> None:
    options.declared = options.found_in(
        options,
        vault.options,
        personas.options,
        personas.governance.options,
        mcp.options,
        transcripts.options,
        usage.options,
        sessions_app.options,
        artifacts.options,
        worktrees.options,
        review.options,
        landing.options,
        workflows.options,
        evaluations.options,
        automation.delegation.options,
        operations.options,
    )
    startup.seeds = [
        roles.seed,
        options.seed,
        accounts.seed,
        factory.seed,
        workflows.services.seed,
        price_list.load,
    ]


def _changes_and_deletions() -> None:
    """What else happens when a row changes or is deleted."""
    changes.shown_in = dict.fromkeys([projects.TOPIC, accounts.TOPIC, personas.models.TOPIC], SESSIONS_TOPIC)
    sessions_app.services.cap_guards = [raising.require_for_cap]
    sessions_app.services.cap_listeners = [reach.update]
    removal.guards = [release_worktree, workflows.controls.release_worktree]
    roles.loss_listeners = [ending.stop_owned_by]
    fetching.listeners = [watching.watcher.on_fetch]
    projects.move_handlers = [exclusions.follow_move, moved_projects.follow]
    for app in (
        core.deletions,
        vault.deletions,
        personas.deletions,
        personas.governance.deletions,
        mcp.deletions,
        transcripts.deletions,
        usage.deletions,
        artifacts.deletions,
        prompts.deletions,
        worktrees.deletions,
        sessions_app.deletions,
        inbox.deletions,
        review.deletions,
        landing.deletions,
        accounts_app.deletions,
        automation.deletions,
        automation.budgets.deletions,
        workflows.deletions,
        evaluations.deletions,
        automation.delegation.deletions,
        starters.deletions,
        scorecards.deletions,
        hosts.deletions,
        hosts.pools.deletions,
        operations.deletions,
    ):
        deletion.declare(app.DECLARATIONS)
    deletion.guards = {
        Project: [
            automation.budgets.services.release_project,
            sessions_app.services.release_project,
            workflows.controls.release_project,
            evaluations.services.release_project,
            removal.release_project,
        ],
        Account: [
            sessions_app.services.release_account,
            workflows.controls.release_account,
            evaluations.services.release_account,
        ],
        User: [accounts.release_owner],
        Conversation: [sessions_app.services.release_conversation],
        Host: [hosts.services.require_unused],
        Pool: [hosts.pools.services.require_empty, evaluations.services.release_pool],
        personas.models.Persona: [evaluations.services.release_persona],
        Evaluation: [evaluations.services.require_ended],
        WorkflowRun: [workflows.controls.require_ended],
        Workflow: [workflows.services.require_own],
        Screenshot: [messages.require_no_waiting_message],
        VaultEntry: [servers.release_credential],
        Integration: [subscriptions.release_integration, servers.release_credential],
    }
