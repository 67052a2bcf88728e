"""Making a session's worktree, and running the project's set-up command in it."""

import contextlib
import json
import os

from django.conf import settings
from django.db import transaction
from django.utils.text import slugify

from claude_code.transcript.masking import mask_all
from common import home, processes
from common.errors import Conflict
from common.locks import KeyedLocks
from common.processes import CutShort
from core import audit, changes, nodes
from review.git import ignored, repository
from review.git.repository import SLOW_TIMEOUT_S, Repository, legible
from review.models import REVIEW_TOPIC, Worktree
from review.options import SETUP_TIMEOUT_S
from sessions_app.models import Session

BRANCH_PREFIX = "commander/"

# Two `git worktree` commands at once read each other's half-written files.
project_locks = KeyedLocks()
worktree_locks = KeyedLocks()


def draft(session: Session) -> Worktree:
    """An unsaved row. Its name comes from the launch's id, so a preview shows the very folder."""
    project, mark = session.project, session.next_launch_id.hex[:8]
    origin = repository.around(project.path)
    head = origin.require_commit()
    if origin.scope and not origin.answer("ls-tree", head, "--", f":(literal){origin.scope}"):
        raise Conflict(
            f"Nothing in {project.path} is committed to the repository in {origin.top}, so a worktree "
            "would be empty. Commit it first, or launch without a worktree.",
            code="NO_COMMIT",
        )
    parent = home.worktree_folder(settings.HOME)
    return Worktree(
        project=project,
        parent="" if parent == Worktree.home() else str(parent),
        name=f"{_slug(project.name) or 'project'}-{mark}",
        branch=f"{BRANCH_PREFIX}{_slug(session.title) or 'agent'}-{mark}",
        subfolder=origin.scope,
        base_commit=head,
        base_branch=legible(origin.branch()),
    )


def _slug(text: str) -> str:
    return slugify(text)[:40].strip("-_")


def check_out(*, actor: audit.Actor, worktree: Worktree) -> None:
    """Makes the folder, or puts it back. The row is saved first, so that no folder is ever unknown."""
    origin = repository.around(worktree.project.path)
    worktree.is_set_up, worktree.removed_at = False, None
    worktree.save()
    changes.announce(REVIEW_TOPIC)
    worktree.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with project_locks[worktree.project_id]:
        origin.attempt("worktree", "remove", str(worktree.path))  # git's note of one deleted by hand
        origin.git("worktree", "add", "--quiet", *_start(origin, worktree), timeout_s=SLOW_TIMEOUT_S)
    audit.record(actor, "worktree.create", worktree, path=str(worktree.path))


def relink(worktree: Worktree) -> None:
    """Mends git's links between a worktree and its repository, if either has been moved."""
    link = worktree.path / ".git"
    try:
        notes = worktree.path / os.fsdecode(link.read_bytes()).removeprefix("gitdir: ").rstrip("\n")
    except OSError:
        return  # it has been removed
    with contextlib.suppress(OSError):
        if (notes / os.fsdecode((notes / "gitdir").read_bytes()).rstrip("\n")).exists():
            return
    # Whatever needs the repository next reports that it is missing.
    with project_locks[worktree.project_id], contextlib.suppress(Conflict):
        repository.around(worktree.project.path).attempt("worktree", "repair", str(worktree.path))


def _start(origin: Repository, worktree: Worktree) -> list[str]:
    if origin.commit(f"refs/heads/{worktree.branch}"):
        return [str(worktree.path), worktree.branch]
    commit = origin.commit(worktree.last_commit or worktree.base_commit) or origin.require_commit()
    return ["--no-track", "-b", worktree.branch, str(worktree.path), commit]


def set_up(*, actor: audit.Actor, worktree: Worktree) -> None:
    if command := worktree.project.worktree_setup.strip():
        checkout = Repository(worktree.path)
        before = ignored.stamps(checkout)
        _run_setup(worktree, command.replace("\r\n", "\n"))
        made = {name: stamp for name, stamp in ignored.stamps(checkout).items() if name not in before}
        worktree.set_up_stamps = json.dumps(made)
    with transaction.atomic():
        worktree.is_set_up = True
        worktree.save(update_fields=["is_set_up", "set_up_stamps"])
        if command:
            audit.record(actor, "worktree.set_up", worktree)
        changes.announce(REVIEW_TOPIC)


def _run_setup(worktree: Worktree, command: str) -> None:
    limit_s = SETUP_TIMEOUT_S.get()
    places = {"PROJECT_DIR": worktree.project.path, "WORKTREE_DIR": str(worktree.path)}
    outcome = processes.run(
        ["/bin/sh", "-e", "-c", f"exec 2>&1\n{command}"],
        cwd=worktree.cwd,
        env=repository.environment() | places | {"TERM": "dumb", "SHELL": nodes.local().shell.login().shell},
        timeout_s=limit_s,
    )
    if outcome.failed:
        how = {CutShort.TIME: f"took more than {limit_s} s", CutShort.SIZE: "printed too much"}
        raise Conflict(
            f"The project's set-up command {how.get(outcome.cut_short, f'exited with code {outcome.code}')}. "
            "The worktree is kept. Mend the command on the Projects page, then launch again.",
            code="SETUP_FAILED",
            output=mask_all(outcome.tail),
        )
