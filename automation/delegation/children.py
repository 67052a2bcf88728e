"""Starts a child: within the limits, for its parent's owner, and never less confined than its parent."""

import contextlib
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from automation import leftovers
from automation.delegation.models import ParentCall
from automation.delegation.options import MAX_A_DAY, MAX_DEPTH, MAX_RUNNING
from claude_code.terminal import paste
from common.errors import Conflict, Forbidden, Refusal
from common.locks import KeyedLocks
from core import people
from mcp import policy
from personas import layers
from personas.models import Persona
from review import work
from sessions_app import family, services
from sessions_app.launch import abandoned, confining, ending, preparation
from sessions_app.launch.confinement import BYPASS, Confinement
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.launch.start import launch
from sessions_app.models import Baseline, LaunchMode, Session
from sessions_app.queue import prompt_queue

SWEPT_WITHIN_S = 30

Around = Callable[[Session], contextlib.AbstractContextManager[object]]

_calls = KeyedLocks()  # by key: a host repeats a call when its link is cut, while the first may go on
_families = KeyedLocks()  # by root, held while its children are counted
_starting: set[int] = set()  # children that count as running, though their launch has no row yet


def actor_of(session: Session) -> str:
    return f"(session {session.pk})"


def rights_of(session: Session) -> Confinement:
    """What a running agent may do. A launch of an earlier release counts as what its resume would be."""
    return confining.of_session(session) or confining.of(resolve(session, LaunchOptions(LaunchMode.FULL)))


def create_and_launch(
    *,
    parent: Session,
    options: LaunchOptions,
    around: Around = contextlib.nullcontext,
    key: str = "",
    **fields: Any,
) -> Session:
    """Returns the running child. A refused launch leaves none behind, and the same `key` gives the same one.

    With `options.worktree` it has a worktree of its own, which begins with the parent's work unless the
    options name another start. Otherwise it shares the parent's folder.
    """
    prompt_queue.check_text(options.task)
    key = key or uuid.uuid4().hex
    with _calls[key]:
        child = _started_before(key)
        if child and (child.is_running or child.turns.exists()):
            return child
        _require_own_branch(parent, options.branch)
        ceiling = rights_of(parent)
        options = _inheriting(options, ceiling, fields.get("persona"))
        shared = None if options.worktree else work.baseline_of(parent)
        with _families[family.root_of(parent).pk]:
            _require_room(parent, besides=child)
            child = child or _create(parent, key, ceiling, shared, fields)
            _starting.add(child.pk)
        try:
            return _launch(parent, child, options, around)
        finally:
            _starting.discard(child.pk)


def _started_before(key: str) -> Session | None:
    """The child of a call that a restart cut short, once the sweeper has ended a launch that it left."""
    call = ParentCall.objects.filter(key=key).first()
    if call is None:
        return None
    deadline = time.monotonic() + SWEPT_WITHIN_S
    while any(left.session_id == call.child_id for left in preparation.abandoned()):
        if time.monotonic() > deadline:
            break
        abandoned.sweeper.wake()
        time.sleep(0.2)
    return Session.objects.filter(pk=call.child_id).first()


def _require_own_branch(parent: Session, branch: str | None) -> None:
    """A launch that names a worktree's branch goes on in that worktree, which may be anybody's."""
    for worktree in parent.project.worktrees.filter(branch=branch, removed_at=None) if branch else ():
        if not worktree.baselines.filter(session__parent=parent).exists():
            raise Conflict(
                f"{branch} has a worktree that is no child's of yours. Give that branch as the base.",
                code="BRANCH_IN_USE",
            )


def _inheriting(options: LaunchOptions, ceiling: Confinement, persona: Persona | None) -> LaunchOptions:
    """The options, with the parent's where neither they nor the persona choose. The launch narrows them."""
    own_mode = layers.of_persona(persona).get("permission_mode") if persona else None
    mode = BYPASS if options.dangerous else options.permission_mode or own_mode or ceiling.permission_mode
    if mode == BYPASS and persona and (persona.default_dangerous is False or policy.of(persona).asking):
        mode = "acceptEdits"
    has_own_worktree = bool(options.worktree or options.wish)
    pool_id = (options.pool_id or ceiling.pool_id) if has_own_worktree else None
    is_pooled = pool_id or ceiling.pool_id or (persona and persona.requires_pool)
    sandbox = bool(options.sandbox) if is_pooled else options.sandbox  # a persona's default fails in a pool
    auto_allow = (
        ceiling.sandbox_auto_allow if options.sandbox_auto_allow is None else options.sandbox_auto_allow
    )
    return replace(
        options,
        mode=LaunchMode.NEW,
        task=paste.inert(options.task),  # a mention would attach a file that the parent may not read
        permission_mode=mode,
        dangerous=mode == BYPASS,
        sandbox=True if auto_allow or ceiling.sandbox else sandbox,
        sandbox_auto_allow=auto_allow,
        polling=False,
        worktree=has_own_worktree or None,
        pool_id=pool_id,
        confirm=None,  # only a person vouches for a fork's commit
        from_parent=has_own_worktree and not (options.base or options.branch or options.pull_request),
    )


def _require_room(parent: Session, *, besides: Session | None) -> None:
    if len(family.ancestors(parent)) >= (depth := MAX_DEPTH.get()):
        raise Conflict(
            f"Children may go {depth} deep ({MAX_DEPTH.key}), so this session can have none. Do it yourself.",
            code="TOO_DEEP",
        )
    members = set(family.descendant_ids(family.root_of(parent).pk)) - {besides and besides.pk}
    starting = members & _starting.copy()  # read first: a child leaves it only once its row says that it runs
    running = starting | set(Session.in_use().filter(pk__in=members).values_list("pk", flat=True))
    if len(running) >= (limit := MAX_RUNNING.get()):
        raise Conflict(
            f"{len(running)} children are running, and the limit is {limit} ({MAX_RUNNING.key}). "
            "Send the task to one that is idle, or stop one that has finished.",
            code="TOO_MANY_CHILDREN",
        )
    recent = Session.objects.filter(pk__in=members, created_at__gt=timezone.now() - timedelta(days=1))
    if recent.count() >= (limit := MAX_A_DAY.get()):
        raise Conflict(
            f"{limit} children have been started in 24 hours, which is the limit ({MAX_A_DAY.key}). "
            "Send the task to one that runs, or do it yourself.",
            code="TOO_MANY_CHILDREN",
        )


@transaction.atomic
def _create(
    parent: Session, key: str, ceiling: Confinement, shared: Baseline | None, fields: dict[str, Any]
) -> Session:
    if parent.owner and not people.may_operate(parent.owner):
        raise Forbidden(f"{parent.owner}, who owns this session, may no longer start sessions.")
    billing = {"account": parent.resolved_account, "provider_override": parent.provider_override}
    if any(fields.get(name) and fields[name] != value for name, value in billing.items()):
        raise Conflict("A child is billed as its parent is. Leave the account out.", code="OTHER_ACCOUNT")
    lists = (confining.UNASKED_TOOLS, confining.OTHER_FOLDERS)
    layer = {name: parent.cc_config[name] for name in lists if name in parent.cc_config}
    given = {
        "parent": parent,
        "owner": parent.owner,
        "ceiling": ceiling.stored,
        "cc_config": layer | fields.get("cc_config", {}),
    }
    fields = {"env_name": parent.env_name, **fields, **billing, **given}
    child = services.create(actor=actor_of(parent), project=parent.project, **fields)
    ParentCall.objects.create(key=key, child=child)
    if shared:
        shared.session, shared.is_handed_over, shared.parents_commit = child, True, ""
        shared.save(force_insert=True)
    return child


def _launch(parent: Session, child: Session, options: LaunchOptions, around: Around) -> Session:
    actor = actor_of(parent)
    try:
        with around(child):
            child = launch(actor=actor, session_id=child.pk, options=options).context.session
    except preparation.LaunchStopped:
        raise
    except Refusal:
        leftovers.remove_worktrees(actor, child)
        with contextlib.suppress(Refusal):
            services.delete(actor=actor, session_id=child.pk)
        raise
    still_there = Session.objects.filter(pk=parent.pk, status=Session.Status.RUNNING, launch=parent.launch_id)
    if not still_there.exists():
        ending.stop(actor=actor, session_id=child.pk)
        raise Conflict("The parent ended while its child was starting.", code="NOT_RUNNING")
    return child
