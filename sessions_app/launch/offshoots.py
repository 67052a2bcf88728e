"""A child's own worktree, which begins with its parent's work, and the way back for the child's.

It is made and set up where the parent's work began, and only then is given that work. Otherwise a parent
could have the set-up command run code that it wrote, with no question and outside its sandbox.
"""

from common.errors import Conflict
from core import nodes
from node.git.data import Captured
from node.pools.data import Store, require_ids
from sessions_app import family
from sessions_app.launch import confining
from sessions_app.launch.confinement import BYPASS, Confinement
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Baseline, Session
from worktrees.models import Worktree
from worktrees.pooled import carrying

NO_SET_UP = "The set-up command was left out, since it could run what an agent above this one has written."


def settle(worktree: Worktree, child: Session) -> None:
    """Fills in where a drafted worktree starts."""
    begun, project = _of_parent(child), worktree.project
    if theirs := begun.worktree:
        for name in ("base_branch", "base_remote", "base_commit", "is_from_fork", "had_sandbox"):
            setattr(worktree, name, getattr(theirs, name))
        worktree.start_commit = theirs.start_commit or theirs.base_commit
    else:
        worktree.base_branch = nodes.of(project.host_id).git.branch_point(project.path, "").usual_base
        worktree.base_commit = worktree.start_commit = begun.commit
    worktree.had_sandbox |= bool(child.ceiling and Confinement.read(child.ceiling).sandbox)


def could_be_fed(context: LaunchContext) -> bool:
    """Whether git's hooks or the set-up command could run code of an agent that may not run any unasked.

    Both read the project's folder, where any agent above may work. A start that the parent names may be a
    commit of its own.
    """
    session, from_parent = context.session, context.options.from_parent
    if session.launch_id and not from_parent:  # a person launches it again
        return False
    confined = [above for above in family.ancestors(session) if not _may_run_anything(above)]
    if session.parent in confined and not from_parent:
        return True
    apart = Baseline.objects.filter(session__in=confined, worktree__isnull=False)
    return apart.count() < len(confined)


def _may_run_anything(session: Session) -> bool:
    rights = confining.of_session(session)
    return bool(rights and rights.permission_mode == BYPASS and not rights.sandbox)


def take_over(worktree: Worktree, child: Session) -> None:
    """Gives the worktree the parent's commits and uncommitted edits, once."""
    own = Baseline.objects.filter(session=child, parents_commit="").first()
    if own:
        work = _carried(_of_parent(child), to=own)
        commit = worktree.node.git.take_over(worktree.place, worktree.start_commit, work)
        require_ids(commit)
        Baseline.objects.filter(session=child).update(parents_commit=commit)


def bring_back(own: Baseline) -> Captured:
    """Puts a child's work, as a commit on no branch, in the repository that its parent works in."""
    return _carried(own, to=_of_parent(own.session), since=own.parents_commit)


def _of_parent(child: Session) -> Baseline:
    begun = Baseline.objects.filter(session=child.parent_id or 0).exclude(commit="").first()
    if begun is None:
        raise Conflict(
            "The parent's work is in no git repository with a commit, so its children must share its folder.",
            code="NO_COMMIT",
        )
    return begun


def _carried(source: Baseline, *, to: Baseline, since: str = "") -> Captured:
    giver, taker = _end(source), _end(to)
    git, work = nodes.of(giver.host_id).git, source.workspace
    if folder := source.session.last_launch.current_cwd:  # its agent may have entered another worktree
        work = git.entered(work, folder) or work
    captured = git.capture(work, since)
    require_ids(captured.head, captured.commit)
    if giver != taker:
        carrying.carry(giver, taker, [captured.commit], is_trusted=False)
    return captured


def _end(begun: Baseline) -> carrying.End:
    worktree, project = begun.worktree, begun.session.project
    if worktree:
        return carrying.End(worktree.host_id, Store(worktree.repository))
    return carrying.End(project.host_id, Store(project.path))
