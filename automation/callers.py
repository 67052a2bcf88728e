"""Where a run belongs: to the project that holds its folder, and to the agent that asked for it."""

from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils.crypto import constant_time_compare

from common.errors import Conflict, Forbidden, Refusal
from core import audit, nodes, projects
from core.models import Project
from sessions_app.launch import working_folder
from sessions_app.models import Launch, Session
from worktrees.models import Worktree


@dataclass(frozen=True)
class RunPlace:
    project: Project
    worktree: Worktree | None = None  # the one that the folder is in


def agent_of(proof: str) -> Session:
    """The running session whose hook token this is."""
    digest = Launch.hash_of(proof)
    running = Session.objects.filter(status=Session.Status.RUNNING, launch__host=None)
    for session in running.select_related("launch"):
        if constant_time_compare(session.last_launch.hook_token_hash, digest):
            return session
    raise Forbidden("This command comes from a session that has ended, so it can start no run.")


def place_of(*, actor: audit.Actor, path: str, agent: Session | None = None) -> RunPlace:
    """Finds a folder of the server's machine. For a person, one that is in no project becomes a project."""
    try:
        folder = nodes.local().folders.resolve(path)
    except Refusal as refusal:
        raise ValidationError({"project_path": str(refusal)}) from None
    worktree = working_folder.holding(folder)
    if worktree and (worktree.removed_at or worktree.host_id is not None):
        worktree = None
    if agent:
        _require_own(agent, Path(folder), worktree)
        return RunPlace(agent.project)
    if worktree:
        return RunPlace(worktree.project, worktree)
    known = Project.objects.filter(host=None, path=folder)
    try:
        return RunPlace(known.first() or projects.save(actor=actor, project=Project(path=path)))
    except (ValidationError, IntegrityError):
        if rival := known.first():  # another run has just added it
            return RunPlace(rival)
        raise


def _require_own(agent: Session, folder: Path, worktree: Worktree | None) -> None:
    launch = agent.last_launch
    own = filter(None, [agent.project.path, launch.cwd, launch.current_cwd])
    if not (any(map(folder.is_relative_to, own)) or (worktree and worktree.project_id == agent.project_id)):
        raise Conflict(
            f"An agent's run is its child, and so works in its project, {agent.project}. "
            f"Run this in {launch.cwd}, without --project.",
            code="OTHER_PROJECT",
        )
