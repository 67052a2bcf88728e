"""A run: one task in a new session of its own."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from automation import failures, leftovers
from automation.callers import RunPlace
from automation.delegation import children
from automation.models import TASKS_TOPIC, Run
from automation.unattended import ACTOR
from common.errors import Refusal
from core import audit, changes
from sessions_app import locks
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.new_session import create_and_launch
from sessions_app.launch.preparation import LaunchStopped
from sessions_app.models import Baseline, QueuedPrompt, Session
from sessions_app.queue import prompt_queue
from worktrees.models import Worktree


def start(
    *,
    actor: audit.Actor,
    place: RunPlace,
    options: LaunchOptions,
    parent: Session | None = None,
    unattended: bool = False,
    wait_in_inbox: bool = False,
    tolerate_denials: bool = False,
    timeout_s: float | None = None,
    allowed_tools: Sequence[str] = (),
    **fields: Any,
) -> Run:
    """A launch that is refused leaves no session behind. `parent` is the agent that asks, if one does."""
    prompt_queue.check_text(options.task)
    deadline = None if timeout_s is None else timezone.now() + timedelta(seconds=timeout_s)
    run = Run(
        unattended=unattended,
        wait_in_inbox=wait_in_inbox,
        tolerate_denials=tolerate_denials,
        deadline=deadline,
    )
    fields["title"] = fields.get("title") or prompt_queue.label_of(options.task)
    if allowed_tools:
        fields["cc_config"] = layer_allowing(allowed_tools)
    joined = None if options.worktree or options.wish else place.worktree
    if place.worktree and not (joined or options.base or options.branch or options.pull_request):
        options = dataclasses.replace(options, base=place.worktree.branch)

    @contextlib.contextmanager
    def as_run(session: Session) -> Iterator[None]:
        with locks.holding(session.pk):
            # Before the launch, so that a restarted server knows of every unattended agent.
            run.session = session
            run.save()
            if joined:
                _join(session, joined)
            try:
                yield
            except Refusal:
                leftovers.remove_worktrees(ACTOR, session)
                run.delete()
                raise
            with transaction.atomic():
                adopt(run, Session.objects.get(pk=session.pk))
                audit.record(actor, "run.start", run, unattended=unattended)

    if parent:
        children.create_and_launch(parent=parent, options=options, around=as_run, **fields)
        return run
    try:
        create_and_launch(actor=actor, project=place.project, options=options, around=as_run, **fields)
    except Refusal as refusal:
        if unattended and not isinstance(refusal, LaunchStopped):
            owner = actor if isinstance(actor, User) else None
            failures.tell_of_refusal(
                owner=owner, project=place.project, persona=fields.get("persona"), reason=str(refusal)
            )
        raise
    return run


def layer_allowing(tools: Sequence[str]) -> dict[str, Any]:
    """The session's layer of settings with which these tools run unasked."""
    return {"allowed_tools": list(tools)} if tools else {}


def _join(session: Session, worktree: Worktree) -> None:
    start = {"folder": str(worktree.cwd), "commit": worktree.base_commit}
    Baseline.objects.create(session=session, worktree=worktree, is_handed_over=True, **start)


def adopt(run: Run, session: Session) -> None:
    run.prompt = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).first()
    run.begin(session)
    changes.announce(TASKS_TOPIC)
