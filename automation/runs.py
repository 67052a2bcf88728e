"""A run: one task in a new session of its own, which an unattended run also puts away."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone

from artifacts import upkeep
from automation import meters
from automation.models import TASKS_TOPIC, Run
from common.errors import NotFound, Refusal
from core import audit, changes, nodes, projects
from core.models import Project
from review import removal
from sessions_app import locks
from sessions_app.launch import ending
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.new_session import create_and_launch
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue

ACTOR = "(unattended run)"


def project_at(*, actor: audit.Actor, path: str) -> Project:
    """The project at a path of the server's machine. A folder that is no project yet becomes one."""
    try:
        known = Project.objects.filter(host=None, path=nodes.local().folders.resolve(path))
    except Refusal as refusal:
        raise ValidationError({"project_path": str(refusal)}) from None
    try:
        return known.first() or projects.save(actor=actor, project=Project(path=path))
    except (ValidationError, IntegrityError):
        if rival := known.first():  # another run has just added it
            return rival
        raise


def start(
    *,
    actor: audit.Actor,
    project: Project,
    options: LaunchOptions,
    unattended: bool,
    timeout_s: float | None,
    **session_fields: Any,
) -> Run:
    """A launch that is refused leaves no session behind."""
    prompt_queue.check_text(options.task)
    deadline = None if timeout_s is None else timezone.now() + timedelta(seconds=timeout_s)
    session_fields["title"] = session_fields.get("title") or prompt_queue.label_of(options.task)

    @contextlib.contextmanager
    def as_run(session: Session) -> Iterator[None]:
        with locks.holding(session.pk):
            # Before the launch, so that a restarted server knows of every unattended agent.
            run.session = session
            run.save()
            try:
                yield
            except Refusal:
                _remove_unchanged_worktree(session)
                run.delete()
                raise
            with transaction.atomic():
                adopt(run, Session.objects.get(pk=session.pk))
                audit.record(actor, "run.start", run, unattended=unattended)

    run = Run(unattended=unattended, deadline=deadline)
    create_and_launch(actor=actor, project=project, options=options, around=as_run, **session_fields)
    return run


def adopt(run: Run, session: Session) -> None:
    run.prompt = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).first()
    run.begin(session)
    changes.announce(TASKS_TOPIC)


def put_away(run: Run) -> None:
    """Stops an unattended run's session, and records its cost. After a crash it runs again."""
    finished: dict[str, Any] = {}
    with contextlib.suppress(NotFound), locks.holding(run.session_id or 0) as session:
        if session.launch_id == run.launch_id:  # or a person has since resumed it
            meter = meters.of(session)
            ending.stop(actor=ACTOR, session_id=session.pk)
            spend = meter.read_at_end(session)
            finished["cost_usd"] = None if spend.unpriced_models else spend.usd
            _remove_unchanged_worktree(session)
    Run.objects.filter(pk=run.pk).update(finished_at=timezone.now(), is_ending=False, **finished)
    changes.announce(TASKS_TOPIC)


def _remove_unchanged_worktree(session: Session) -> None:
    """Removes a run's worktree, unless that would lose anything."""
    with contextlib.suppress(Refusal):
        worktree = removal.of_session(session)
        if worktree.baselines.exclude(session=session).exists():
            return  # another session has worked there, or somebody has opened its shell
        upkeep.sync(actor=ACTOR, session=session.pk)  # its artifacts are read while the folder is still there
        removal.remove(actor=ACTOR, worktree=worktree)
