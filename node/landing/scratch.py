"""The checkouts in which merged work is checked. Each is a detached worktree that lasts for one check."""

import contextlib
import os
import shutil
from pathlib import Path

from common import home
from common.errors import Conflict
from common.files import FileError
from node.git import furnishing, jobs, repository, submodules, wary, worktrees
from node.git.repository import SLOW_TIMEOUT_S, Repository
from node.landing.delivery import NO_HOOKS

FOLDER = "_landing"  # no worktree's name starts with an underscore


class ScratchCheckouts:
    """The operations on those checkouts. A landing's job names its own."""

    def __init__(self, own_home: Path) -> None:
        self._home = own_home

    def make_scratch(self, project_path: str, job: str, commit: str, *, is_trusted: bool) -> str:
        """Checks out the base's tip `commit`, as for a new worktree, and returns the folder."""
        origin, folder = repository.of_project(project_path), self._folder(job)
        try:
            for parent in reversed(folder.parents[:3]):
                parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FileError("The scratch checkout could not be made", error) from error
        with jobs.step_of(job) as cancel:
            with worktrees.project_locks[project_path]:
                origin.git("worktree", "add", "--quiet", "--detach", "--no-checkout", str(folder), commit)
            checkout = Repository(folder, variables={jobs.VARIABLE: job}, cancel=cancel)
            checkout.git("checkout", "--quiet", "--force", "--detach", commit, timeout_s=SLOW_TIMEOUT_S)
            furnishing.furnish(origin, checkout, is_trusted=is_trusted)
        return str(folder)

    def move_scratch(self, project_path: str, job: str, commit: str, *, is_trusted: bool) -> None:
        """Checks the merged work out. It runs no hook, since the work may have changed one."""
        with jobs.step_of(job) as cancel:
            checkout = Repository(self._folder(job), variables={jobs.VARIABLE: job}, cancel=cancel)
            if not is_trusted:
                checkout = wary.of(checkout)
            changed = checkout.git("diff-tree", "-r", "--name-only", "-z", "HEAD", commit, "--").fields
            for path in set(checkout.submodules()) & set(changed):
                delete_folder(checkout.top / path)  # or the check would see the base's version
            command = ("checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit)
            checkout.git(*NO_HOOKS, *command, timeout_s=SLOW_TIMEOUT_S)
            submodules.fill(repository.of_project(project_path).top, checkout, is_trusted=is_trusted)

    def remove_scratch(self, project_path: str, job: str) -> None:
        """Ends what still runs there, and deletes it. It runs no git inside, which the check could write."""
        folder = self._folder(job)
        if not folder.parent.exists():
            return
        jobs.end_leftovers(job)
        delete_folder(folder)
        if project_path:
            with worktrees.project_locks[project_path], contextlib.suppress(Conflict):
                origin = repository.of_project(project_path)
                origin.attempt("worktree", "remove", "--force", "--force", str(folder))
        delete_folder(folder.parent)

    def scratch_folder(self, job: str) -> str:
        return str(self._folder(job))

    def scratch_jobs(self) -> list[str]:
        """The jobs that have a checkout."""
        with contextlib.suppress(FileNotFoundError):
            return os.listdir(home.worktree_folder(self._home) / FOLDER)
        return []

    def _folder(self, job: str) -> Path:
        return home.worktree_folder(self._home) / FOLDER / job / "landing"


def delete_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for parent, names, _ in os.walk(folder):  # some build tools leave read-only folders
        for path in (Path(parent, name) for name in (".", *names)):
            with contextlib.suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
