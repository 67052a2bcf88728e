"""Chooses the folder of each launch, and notes where its diff starts."""

from dataclasses import replace
from pathlib import Path

from common.errors import Conflict, Refusal
from core import audit, changes, nodes
from core.models import Project
from sessions_app.launch import offshoots, pooling, sandboxed_folders
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Baseline, LaunchMode, Session
from worktrees import drafts, ports
from worktrees import services as worktrees
from worktrees.models import REVIEW_TOPIC, Worktree


def choose(context: LaunchContext) -> LaunchContext:
    """Gives the context with the launch's folder as its `cwd`. Previews call it, so it has no side effect."""
    if worktree := _worktree(context):
        is_ready = worktree.exists and (worktree.is_set_up or _is_shell_tab(context))
        return replace(context, worktree=worktree, cwd=str(worktree.cwd), cwd_is_ready=is_ready)
    inherited = None if context.options.mode.is_resume else _inherited(context.session)
    folder = inherited.folder if inherited else _still_there(context.cwd, context.session.project)
    return replace(context, cwd=folder)


def _still_there(folder: str, project: Project) -> str:
    """A conversation's folder, or its project's if it went after the project was given a new path."""
    has_moved = nodes.of(project.host_id).folders.is_gone(folder) and not Path(folder).is_relative_to(
        project.path
    )
    return project.path if has_moved else folder


def prepare(actor: audit.Actor, context: LaunchContext) -> LaunchContext:
    """Makes the chosen folder ready. Gives the context with what the launch should say of that."""
    if chosen := context.worktree:
        with worktrees.locks[chosen.name]:
            worktree = Worktree.objects.filter(name=chosen.name).first() or chosen
            context = replace(context, worktree=worktree, folder_notes=_enter(actor, context, worktree))
            context = pooling.arrive(context)
            if context.options.sandbox:
                Worktree.objects.filter(pk=worktree.pk).update(had_sandbox=True)
        changes.announce(REVIEW_TOPIC)
    elif not (context.checkout or _keeps_baseline(context)):
        _take_baseline(context)
    return replace(context, cwd_is_ready=True)


def _keeps_baseline(context: LaunchContext) -> bool:
    """Whether the launch goes on with earlier work, in its folder or in a worktree that it entered."""
    earlier = Baseline.objects.filter(session=context.session).first()
    if earlier is None or (context.options.mode == LaunchMode.NEW and not _inherited(context.session)):
        return False
    return earlier.folder == context.cwd or bool(context.node.git.entered(earlier.workspace, context.cwd))


def _inherited(session: Session) -> Baseline | None:
    """The baseline of work that was handed over outside any worktree. Such work keeps its folder."""
    handed = Baseline.objects.filter(is_handed_over=True, worktree=None)
    return handed.filter(session=session.pk).first() if session.pk else None


def _worktree(context: LaunchContext) -> Worktree | None:
    session, asked, wish = context.session, context.options.worktree, context.options.wish
    if wish and asked is False:
        raise Refusal("base, branch, pull_request and pool_id each need a worktree. Leave one out.")
    if context.options.mode.is_resume:
        return _of_conversation(context)
    if asked is False:
        return None
    own = Worktree.objects.filter(baselines__session=session.pk).first() if session.pk else None
    if own and wish.is_met_by(own):
        return own
    if not (asked or wish):
        return None
    left = session.project.worktrees.filter(branch=wish.branch, removed_at=None).first()
    if left and wish.is_met_by(left):
        _require_unused(left, session)
        return left
    return drafts.draft(session.project, session.title, session.next_launch_id, wish)


def _of_conversation(context: LaunchContext) -> Worktree | None:
    held, options = holding(context.cwd), context.options
    if (options.worktree or options.wish) and not (held and options.wish.is_met_by(held)):
        raise Conflict(
            f"This conversation belongs in {context.cwd}, so it cannot go on in a new worktree. "
            "Leave worktree, base, branch, pull_request and pool_id out, or launch the session as new.",
            code="NOT_IN_WORKTREE",
        )
    return held


def _require_unused(worktree: Worktree, session: Session) -> None:
    """Refuses to join a worktree, by naming its branch, while another session works there."""
    users = Session.in_use().filter(baseline__worktree=worktree, baseline__is_shell_tab=False)
    if user := users.exclude(pk=session.pk or 0).first():
        raise Conflict(
            f"The session {user} is working on {worktree.branch}. Stop it, hand its work over, "
            "or give that branch as the base.",
            code="BRANCH_IN_USE",
            session_id=user.pk,
        )


def _is_shell_tab(context: LaunchContext) -> bool:
    """Whether this is the Shell tab, which opens even if the set-up fails, so that one can see why."""
    tabs = Baseline.objects.filter(session=context.session.pk or 0, is_shell_tab=True)
    return context.options.mode == LaunchMode.SHELL and tabs.exists()


def holding(folder: str) -> Worktree | None:
    """The worktree that a folder is in. Its name is unique, and holds even after the home has moved."""
    return Worktree.objects.filter(name__in=Path(folder).parts).first()


def _enter(actor: audit.Actor, context: LaunchContext, worktree: Worktree) -> list[str]:
    session, job, notes = context.session, str(context.launch_id), []
    own = Baseline.objects.filter(session=session, worktree=worktree.pk or 0)
    is_shell_tab = _is_shell_tab(context)
    from_parent, is_wary = context.options.from_parent, offshoots.could_be_fed(context)
    if worktree.pk is None and from_parent:
        offshoots.settle(worktree, session)
    elif worktree.pk is None:
        notes += drafts.settle(worktree, context.options.wish, job)
    elif context.options.branch and not own.exists():
        _require_unused(worktree, session)
        notes.append(f"{worktree.branch} already had a worktree, so this session goes on in it.")
    worktree.node.git.relink_worktree(worktree.place)
    if not (worktree.exists and (worktree.is_set_up or is_shell_tab)):
        notes += _check_out(actor, context, worktree, is_wary=is_wary)
    _join(context, worktree)  # before the set-up, so that the next launch takes it even if that fails
    ports.assign(worktree)
    if not (worktree.is_set_up or is_shell_tab):
        objection = offshoots.NO_SET_UP if is_wary else ""
        notes += worktrees.set_up(actor=actor, worktree=worktree, job=job, objection=objection)
    if from_parent:
        offshoots.take_over(worktree, session)
    return notes


def _check_out(actor: audit.Actor, context: LaunchContext, worktree: Worktree, *, is_wary: bool) -> list[str]:
    """A new worktree is the session's as soon as it has a row, so a crash leaves none that is nobody's."""
    earlier = Baseline.objects.filter(session=context.session).first()
    try:
        with pooling.host_for(actor, context, worktree):
            return worktrees.check_out(
                actor=actor,
                worktree=worktree,
                job=str(context.launch_id),
                is_wary=is_wary,
                on_created=lambda: _join(context, worktree),
            )
    except Refusal:
        if earlier and worktree.pk is None:
            earlier.save()
        raise


def _join(context: LaunchContext, worktree: Worktree) -> None:
    session, is_shell_tab = context.session, _is_shell_tab(context)
    start = {"folder": str(worktree.cwd), "commit": worktree.base_commit, "is_shell_tab": is_shell_tab}
    if not Baseline.objects.filter(session=session, worktree=worktree).update(**start):
        Baseline(session=session, worktree=worktree, **start).save()


def _take_baseline(context: LaunchContext) -> None:
    session, folder = context.session, context.cwd
    git, baseline = nodes.of(session.project.host_id).git, Baseline(session=session, folder=folder)
    is_confined = bool(context.options.sandbox) or sandboxed_folders.had_sandbox(session, folder)
    snapshot = git.take_snapshot(folder, baseline.store_id.hex, is_confined=is_confined)
    baseline.commit, baseline.tree, baseline.stamps = snapshot.commit, snapshot.tree, snapshot.stamps
    baseline.save()
    used = Baseline.objects.exclude(tree="").values_list("store_id", flat=True)
    git.drop_stores(keep=[store_id.hex for store_id in used])
