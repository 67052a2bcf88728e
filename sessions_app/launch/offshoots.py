"""A child's own worktree, which begins with its parent's work, and the way back for the child's.

It is made and set up where the parent's work began, and only then is given that work. Otherwise a parent
could have the set-up command run code that it wrote, with no question and outside its sandbox.
"""

from common.errors import Conflict
from core import nodes
from node.git.data import Captured
from node.pools.data import Store, require_ids
from sessions_app.launch import confining
from sessions_app.launch.confinement import BYPASS
from sessions_app.models import Baseline, Session
from worktrees.models import Worktree
from worktrees.pooled import carrying

NO_SET_UP = (
    "The set-up command was left out, since it could run what the parent has written in the project's folder."
)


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


def may_set_up(child: Session) -> bool:
    """The set-up command can read the project's folder, so a parent that works there could feed it."""
    begun = _of_parent(child)
    rights = confining.of_session(begun.session)
    return bool(begun.worktree or (rights and rights.permission_mode == BYPASS and not rights.sandbox))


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
