"""Makes a worktree, and runs the project's set-up command in it."""

import contextlib
import dataclasses
import json
import os
from pathlib import Path

from claude_code.transcript.masking import mask_all
from common import home, processes
from common.errors import Conflict
from common.files import FileError
from common.locks import KeyedLocks
from common.processes import CutShort, Outcome
from node.git import ignored, jobs, repository
from node.git.data import BranchPoint, Cancelled, WorktreePlace
from node.git.repository import SLOW_TIMEOUT_S, Repository, legible
from node.shell import login_shell

# Two `git worktree` commands at once read each other's half-written files.
project_locks = KeyedLocks()


def branch_point(project_path: str, own_home: Path) -> BranchPoint:
    origin = repository.of_project(project_path)
    head = origin.require_commit()
    if origin.scope and not origin.answer("ls-tree", head, "--", f":(literal){origin.scope}"):
        raise Conflict(
            f"Nothing in {project_path} is committed to the repository in {origin.top}, so a worktree "
            "would be empty. Commit it first, or launch without a worktree.",
            code="NO_COMMIT",
        )
    return BranchPoint(head, legible(origin.branch()), origin.scope, str(home.worktree_folder(own_home)))


def exists(path: str) -> bool:
    """Whether a worktree is there. Refuses if that cannot be seen."""
    try:
        os.stat(Path(path, ".git"))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise FileError(f"The worktree {path} cannot be reached", error) from error
    return True


def add(place: WorktreePlace, commit: str, job: str) -> None:
    """Checks the worktree's branch out. A new branch starts at `commit`, or else at HEAD."""
    origin = repository.of_project(place.project_path)
    Path(place.path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with project_locks[place.project_path], jobs.step_of(job) as cancel:
        origin.attempt("worktree", "remove", place.path)  # git's note of one deleted by hand
        if origin.commit(f"refs/heads/{place.branch}"):
            start = [place.path, place.branch]
        else:
            commit = origin.commit(commit) or origin.require_commit()
            start = ["--no-track", "-b", place.branch, place.path, commit]
        stoppable = dataclasses.replace(origin, cancel=cancel)
        stoppable.git("worktree", "add", "--quiet", *start, timeout_s=SLOW_TIMEOUT_S)


def relink(place: WorktreePlace) -> None:
    """Fixes git's links between a worktree and its repository, if either has been moved."""
    try:
        link = os.fsdecode(Path(place.path, ".git").read_bytes())
    except OSError:
        return  # it has been removed
    notes = Path(place.path, link.removeprefix("gitdir: ").rstrip("\n"))
    with contextlib.suppress(OSError):
        if (notes / os.fsdecode((notes / "gitdir").read_bytes()).rstrip("\n")).exists():
            return
    # Whatever needs the repository next reports that it is missing.
    with project_locks[place.project_path], contextlib.suppress(Conflict):
        repository.of_project(place.project_path).attempt("worktree", "repair", place.path)


def set_up(place: WorktreePlace, command: str, *, subfolder: str, timeout_s: int, job: str) -> str:
    """Runs the project's set-up command, and returns the stamps of the ignored files that it made."""
    checkout = Repository(Path(place.path))
    before = ignored.stamps(checkout)
    variables = {
        "PROJECT_DIR": place.project_path,
        "WORKTREE_DIR": place.path,
        "TERM": "dumb",
        jobs.VARIABLE: job,
        "SHELL": login_shell.login().shell,
    }
    with jobs.step_of(job) as cancel:
        try:
            outcome = processes.run(
                ["/bin/sh", "-e", "-c", "exec 2>&1\n" + command.replace("\r\n", "\n")],
                cwd=checkout.top / subfolder,
                env=repository.environment() | variables,
                timeout_s=timeout_s,
                cancel=cancel,
            )
        except OSError as error:
            raise FileError("The project's set-up command could not be started", error) from error
        if outcome.failed:
            raise _set_up_failure(outcome, timeout_s)
    return json.dumps({name: stamp for name, stamp in ignored.stamps(checkout).items() if name not in before})


def _set_up_failure(outcome: Outcome, timeout_s: int) -> Conflict:
    if outcome.cut_short is CutShort.CANCELLED:
        return Cancelled("The project's set-up command was stopped. The next launch runs it again.")
    how = {
        CutShort.TIME: f"took more than {timeout_s} s",
        CutShort.SIZE: "printed too much",
        None: f"exited with code {outcome.code}",
    }
    return Conflict(
        f"The project's set-up command {how[outcome.cut_short]}. "
        "The worktree is kept. Fix the command on the Projects page, then launch again.",
        code="SETUP_FAILED",
        output=mask_all(outcome.tail),
    )
