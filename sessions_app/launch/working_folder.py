"""Chooses the folder of each launch, and notes where its diff starts."""

from dataclasses import replace
from pathlib import Path

from common.errors import Conflict
from core import audit, changes, nodes
from core.models import Project
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Baseline, LaunchMode, Session
from worktrees import services as worktrees
from worktrees.models import REVIEW_TOPIC, Worktree


def choose(context: LaunchContext) -> LaunchContext:
    """Gives the context with the launch's folder as its `cwd`. Previews call it, so it has no side effect."""
    if worktree := _worktree(context):
        return replace(context, cwd=str(worktree.cwd), cwd_is_ready=worktree.exists and worktree.is_set_up)
    inherited = None if context.options.mode.is_resume else _inherited(context.session)
    folder = inherited.folder if inherited else _still_there(context.cwd, context.session.project)
    return replace(context, cwd=folder)


def _still_there(folder: str, project: Project) -> str:
    """A conversation's folder, or its project's if it went after the project was given a new path."""
    has_moved = nodes.local().folders.is_gone(folder) and not Path(folder).is_relative_to(project.path)
    return project.path if has_moved else folder


def prepare(actor: audit.Actor, context: LaunchContext) -> None:
    session = context.session
    if worktree := _worktree(context):
        with worktrees.locks[worktree.name]:
            worktree = Worktree.objects.filter(name=worktree.name).first() or worktree
            _enter(actor, session, worktree, job=str(context.launch_id))
            if context.options.sandbox:
                Worktree.objects.filter(pk=worktree.pk).update(had_sandbox=True)
    elif not _keeps_baseline(context):
        _take_baseline(session, context.cwd)
    changes.announce(REVIEW_TOPIC)


def _keeps_baseline(context: LaunchContext) -> bool:
    """Whether the launch goes on with earlier work, in its folder or in a worktree that it entered."""
    earlier = Baseline.objects.filter(session=context.session).first()
    if earlier is None or (context.options.mode == LaunchMode.NEW and not _inherited(context.session)):
        return False
    return earlier.folder == context.cwd or bool(nodes.local().git.entered(earlier.workspace, context.cwd))


def _inherited(session: Session) -> Baseline | None:
    """The baseline of work that was handed over outside any worktree. Such work keeps its folder."""
    handed = Baseline.objects.filter(is_handed_over=True, worktree=None)
    return handed.filter(session=session.pk).first() if session.pk else None


def _worktree(context: LaunchContext) -> Worktree | None:
    session, asked = context.session, context.options.worktree
    if context.options.mode.is_resume:
        held = holding(context.cwd)
        if asked and not held:
            raise Conflict(
                f"This conversation belongs in {context.cwd}, so it cannot go on in a worktree. "
                "Leave worktree out, or launch the session as new.",
                code="NOT_IN_WORKTREE",
            )
        return held
    if asked is False:
        return None
    own = Worktree.objects.filter(baselines__session=session.pk).first() if session.pk else None
    return own or (worktrees.draft(session.project, session.title, session.next_launch_id) if asked else None)


def holding(folder: str) -> Worktree | None:
    """The worktree that a folder is in. Its name is unique, and holds even after the home has moved."""
    return Worktree.objects.filter(name__in=Path(folder).parts).first()


def _enter(actor: audit.Actor, session: Session, worktree: Worktree, job: str) -> None:
    try:
        if not worktree.exists:
            worktrees.check_out(actor=actor, worktree=worktree, job=job)
        nodes.local().git.relink_worktree(worktree.place)
    finally:
        if worktree.pk:  # even after a failure, the next launch takes this one
            start = {"folder": str(worktree.cwd), "commit": worktree.base_commit}
            Baseline(session=session, worktree=worktree, **start).save()
    if not worktree.is_set_up:
        worktrees.set_up(actor=actor, worktree=worktree, job=job)


def _take_baseline(session: Session, folder: str) -> None:
    git, baseline = nodes.local().git, Baseline(session=session, folder=folder)
    snapshot = git.take_snapshot(folder, baseline.store_id.hex)
    baseline.commit, baseline.tree, baseline.stamps = snapshot.commit, snapshot.tree, snapshot.stamps
    baseline.save()
    used = Baseline.objects.exclude(tree="").values_list("store_id", flat=True)
    git.drop_stores(keep=[store_id.hex for store_id in used])
