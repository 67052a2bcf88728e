"""Chooses the folder of each launch, and notes where its diff starts."""

import contextlib
import json
import logging
import os
import shutil
import time
from pathlib import Path

from common.errors import Conflict, Refusal
from core import audit, changes
from core.models import Project
from review import worktrees
from review.git import repository, snapshots
from review.models import REVIEW_TOPIC, Baseline, HandOff, Worktree
from sessions_app.launch.context import LaunchContext
from sessions_app.launch.workplace import Folder
from sessions_app.models import LaunchMode, Session

logger = logging.getLogger(__name__)

KEEP_STORE_S = 3600  # a snapshot that is being taken has no row yet


def choose(context: LaunchContext) -> Folder:
    if worktree := _worktree(context):
        return Folder(str(worktree.cwd), is_ready=worktree.exists and worktree.is_set_up)
    inherited = None if context.options.mode.is_resume else _inherited(context.session)
    return Folder(inherited.folder if inherited else _still_there(context.cwd, context.session.project))


def _still_there(folder: str, project: Project) -> str:
    """A conversation's folder, or its project's if it went after the project was given a new path."""
    has_moved = not os.path.isdir(folder) and not Path(folder).is_relative_to(project.path)
    return project.path if has_moved else folder


def prepare(actor: audit.Actor, context: LaunchContext) -> None:
    session = context.session
    if worktree := _worktree(context):
        with worktrees.worktree_locks[worktree.name]:
            _enter(actor, session, Worktree.objects.filter(name=worktree.name).first() or worktree)
    else:
        earlier = Baseline.objects.filter(session=session, folder=context.cwd).exists()
        if not earlier or (context.options.mode == LaunchMode.NEW and not _inherited(session)):
            _note_files(session, context.cwd)
    changes.announce(REVIEW_TOPIC)


def _inherited(session: Session) -> Baseline | None:
    """Work that was handed over, outside any worktree, keeps its folder and the start of its diff."""
    handed = Baseline.objects.filter(session__in=HandOff.objects.values("pk"), worktree=None)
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
    return own or (worktrees.draft(session) if asked else None)


def holding(folder: str) -> Worktree | None:
    """The worktree that a folder is in. Its name is unique, and holds even after the home has moved."""
    return Worktree.objects.filter(name__in=Path(folder).parts).first()


def _enter(actor: audit.Actor, session: Session, worktree: Worktree) -> None:
    try:
        if not worktree.exists:
            worktrees.check_out(actor=actor, worktree=worktree)
        worktrees.relink(worktree)
    finally:
        if worktree.pk:  # even after a failure, the next launch takes this one
            start = {"folder": str(worktree.cwd), "commit": worktree.base_commit}
            Baseline(session=session, worktree=worktree, **start).save()
    if not worktree.is_set_up:
        worktrees.set_up(actor=actor, worktree=worktree)


def _note_files(session: Session, folder: str) -> None:
    """Nothing that goes wrong here may stop a launch."""
    baseline = Baseline(session=session, folder=folder)
    try:
        origin = repository.around(folder)
        baseline.commit = origin.require_commit()
        snapshot = snapshots.take(origin, baseline.store)
        baseline.tree, baseline.stamps = snapshot.tree, json.dumps(snapshot.stamps)
    except (Refusal, OSError) as problem:
        if baseline.commit:
            logger.warning("The diff of session %s will start at HEAD: %s", session.pk, problem)
    baseline.save()
    _drop_unused_stores()


def _drop_unused_stores() -> None:
    used = {store_id.hex for store_id in Baseline.objects.exclude(tree="").values_list("store_id", flat=True)}
    with contextlib.suppress(OSError):
        for store in Baseline.home().iterdir():
            if store.name not in used and time.time() - store.stat().st_mtime > KEEP_STORE_S:
                shutil.rmtree(store, ignore_errors=True)
