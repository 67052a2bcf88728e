"""What is different about a launch whose worktree is in a pool."""

import contextlib
from dataclasses import replace

from common.errors import Conflict
from core import audit
from core.models import Account, Host, Pool
from node.git.data import Cancelled
from sessions_app.launch import pool_hosts
from sessions_app.launch.context import LaunchContext, LaunchOptions
from sessions_app.models import Baseline, Launch, LaunchMode, Session
from worktrees.models import Worktree
from worktrees.pooled import borrowing


def with_required_pool(session: Session, options: LaunchOptions) -> LaunchOptions:
    """Gives a new session of a persona that requires a pool the only one that there is."""
    is_open = options.mode == LaunchMode.NEW and options.pool_id is None and options.worktree is not False
    if not (is_open and session.persona and session.persona.requires_pool):
        return options
    earlier = Baseline.objects.filter(session=session.pk or 0).select_related("worktree").first()
    if earlier and (earlier.is_handed_over or (earlier.worktree and earlier.worktree.is_pooled)):
        return options
    pool_ids = list(Pool.objects.values_list("pk", flat=True)[:2])
    return replace(options, pool_id=pool_ids[0]) if len(pool_ids) == 1 else options


def place(context: LaunchContext) -> LaunchContext:
    """Checks a launch whose folder is chosen. Until its pool's host is made, its project's stands in."""
    session, worktree, options = context.session, context.worktree, context.options
    if not (worktree and worktree.is_pooled):
        _require_no_pool_needed(context)
        return context
    if options.sandbox:
        raise Conflict(
            "A pool's container takes the place of the sandbox, which cannot run in one. "
            "Launch with the sandbox off.",
            code="NO_SANDBOX",
        )
    lender = Account.objects.get(pk=context.account.pk)
    if options.mode.starts_agent and not session.provider_override:
        borrowing.require_token(lender)
    account = lender.on(worktree.host_id) if worktree.lives_in_pool else lender
    return replace(context, account=account, host_id=worktree.host_id)


def _require_no_pool_needed(context: LaunchContext) -> None:
    persona = context.session.persona
    if persona and persona.requires_pool and context.options.mode != LaunchMode.SHELL:
        names = ", ".join(Pool.objects.values_list("name", flat=True))
        advice = f"Launch a new session in one of these: {names}." if names else "Ask an admin to add one."
        raise Conflict(f"The persona {persona} runs only in a pool. {advice}", code="POOL_REQUIRED")


def host_for(
    actor: audit.Actor, context: LaunchContext, worktree: Worktree
) -> contextlib.AbstractContextManager[None]:
    """Makes the worktree's host if it needs one. The block must save the worktree, as not removed."""

    def check_in(host: Host) -> None:
        if not Launch.objects.filter(Launch.UNSTARTED, pk=context.launch_id).update(host=host):
            raise Cancelled("The launch was stopped.")

    if worktree.pool_host is None or worktree.lives_in_pool:
        return contextlib.nullcontext()
    return pool_hosts.providing(actor, worktree.pool_host, check_in)


def arrive(context: LaunchContext) -> LaunchContext:
    """Moves a launch whose folder is ready to that folder's host."""
    worktree = context.worktree
    if not (worktree and worktree.is_pooled):
        return context
    Launch.objects.filter(pk=context.launch_id).update(host=worktree.host_id)
    lender = Account.objects.get(pk=context.account.pk)
    if context.options.mode.starts_agent:
        borrowing.lend(lender, worktree, is_billed=not context.session.provider_override)
    return replace(context, account=lender.on(worktree.host_id), host_id=worktree.host_id)
