"""Makes a worktree, and runs the project's set-up command in it."""

import contextlib
import dataclasses
import json
import os
import shutil
import tempfile
from pathlib import Path

from claude_code.transcript.masking import mask_all
from common import processes
from common.errors import Conflict
from common.files import FileError
from common.locks import KeyedLocks
from common.processes import CutShort, Outcome
from node.git import bases, branch_names, fetches, heads, ignored, jobs, repository, wary
from node.git.data import Base, Cancelled, SetUp, WorktreePlace
from node.git.repository import SLOW_TIMEOUT_S, Repository
from node.shell import login_shell

GIT_CRYPT = "git-crypt"  # the folder of that filter's keys, which it looks for in each worktree's git folder

# Two `git worktree` commands at once read each other's half-written files.
project_locks = KeyedLocks()


def exists(path: str) -> bool:
    """Whether a worktree is there. Refuses if that cannot be seen."""
    try:
        os.stat(Path(path, ".git"))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise FileError(f"The worktree {path} cannot be reached", error) from error
    return True


def add(place: WorktreePlace, commit: str, job: str) -> list[str]:
    """Checks the worktree's branch out, unless that has been done. A new branch starts at `commit`.

    A failure leaves neither a folder nor a new branch. Returns what git complained of without failing.
    """
    origin = repository.of_project(place.project_path)
    Path(place.path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with project_locks[place.project_path], jobs.step_of(job) as cancel:
        if exists(place.path):
            if not _is_half_made(place.path):
                return []
            _undo(origin, place)
        origin.attempt("worktree", "remove", place.path)  # git's note of one deleted by hand
        branch_names.require_free(origin, place.branch)
        is_new = not origin.commit(f"refs/heads/{place.branch}")
        if is_new:
            _make_branch(origin, place.branch, origin.commit(commit) or origin.require_commit())
        was_there = os.path.lexists(place.path)
        try:
            complaint = _check_out(dataclasses.replace(origin, cancel=cancel), place)
        except Conflict:
            if not was_there:
                _undo(origin, place)
            if is_new:
                origin.attempt("branch", "--delete", "--force", "--", place.branch)
            raise
    return [f"While it checked the worktree out, git said: {complaint}"] if complaint else []


def _make_branch(origin: Repository, branch: str, commit: str) -> None:
    origin.git("branch", "--no-track", "--", branch, commit)
    theirs = f"refs/remotes/{bases.remote_of(origin, Base(branch))}/{branch}"
    if origin.commit(theirs):
        origin.attempt("branch", f"--set-upstream-to={theirs}", "--", branch)


def _check_out(origin: Repository, place: WorktreePlace) -> str:
    """Returns git's first complaint, as of a filter that failed but is not required."""
    adding = ("worktree", "add", "--quiet")
    keys = origin.own_file(GIT_CRYPT)
    if place.had_sandbox:  # it is being put back, or is a child's
        origin = wary.of(origin)
    if not (keys.is_dir() and place.is_trusted):
        outcome = origin.git(*adding, "--", place.path, place.branch, timeout_s=SLOW_TIMEOUT_S)
    else:
        origin.git(*adding, "--no-checkout", "--", place.path, place.branch)
        made = dataclasses.replace(origin, top=Path(place.path), scope="")
        made.own_file(GIT_CRYPT).symlink_to(keys)
        outcome = made.git("checkout", "--quiet", "--force", timeout_s=SLOW_TIMEOUT_S)
    lines = mask_all(outcome.tail).splitlines()
    return next((line for line in lines if line.startswith("error: ")), "")[: fetches.MAX_REASON]


def _is_half_made(path: str) -> bool:
    """Whether git was killed while it checked the worktree out, which leaves its lock and no index."""
    try:
        made = Repository(Path(path))
        return made.own_file("locked").exists() and not made.own_file("index").exists()
    except Conflict:
        return False


def _undo(origin: Repository, place: WorktreePlace) -> None:
    origin.attempt("worktree", "remove", "--force", "--force", place.path)
    shutil.rmtree(place.path, ignore_errors=True)


def checkout(place: WorktreePlace) -> Repository:
    """A worktree, to run git in. It refuses another repository, whose configuration could name programs."""
    if place.is_standalone:
        return Repository(Path(place.path))
    relink(place)
    found = Repository(Path(place.path))
    if place.is_confined:
        found = wary.of(found)
    is_plain = heads.is_linked_to(found.top, Path(place.project_path))  # so that a diff starts no more git
    if not is_plain and found.shared_folder() != repository.of_project(place.project_path).shared_folder():
        raise Conflict(
            f"{place.path} is no longer linked to its project's repository. Look at its .git file.",
            code="NO_WORKTREE",
        )
    return found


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


def set_up(place: WorktreePlace, order: SetUp, job: str) -> str:
    """Runs the project's set-up command. Returns the stamps of the ignored files that Commander made."""
    made = checkout(place)
    ours = json.loads(order.stamps)
    others = {name for name, stamp in ignored.stamps(made).items() if ours.get(name) != stamp}
    with jobs.step_of(job) as cancel, tempfile.TemporaryDirectory() as empty:
        variables = {
            "PROJECT_DIR": place.project_path if place.is_trusted else empty,
            "WORKTREE_DIR": place.path,
            "TERM": "dumb",
            jobs.VARIABLE: job,
            "SHELL": login_shell.login().shell,
        }
        try:
            outcome = processes.run(
                ["/bin/sh", "-e", "-c", "exec 2>&1\n" + order.command.replace("\r\n", "\n")],
                cwd=made.top / order.subfolder,
                env=repository.environment() | order.variables | variables,
                timeout_s=order.timeout_s,
                cancel=cancel,
            )
        except OSError as error:
            raise FileError("The project's set-up command could not be started", error) from error
        if outcome.failed:
            raise _set_up_failure(outcome, order.timeout_s)
    return json.dumps({name: stamp for name, stamp in ignored.stamps(made).items() if name not in others})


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
