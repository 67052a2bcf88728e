"""`node.checkouts`: makes, reads and deletes throwaway checkouts.

Each has a folder with two repositories. The agent's is no worktree of any other, and has no remote. The
pristine one is bare and out of the agent's reach, so git can read the agent's files without its settings.
"""

import contextlib
import dataclasses
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from claude_code.config_folder import sharing
from claude_code.config_folder.config import ConfigDir
from claude_code.transcript.masking import mask_all
from common import files, home
from common.errors import Conflict
from node.accounts import config_files, state_file
from node.checkouts import origins, writing
from node.checkouts.data import MAX_PATCH_CHARS, SLOTS, TEST_FILE, HiddenFile, OffLimits, Source, Throwaway
from node.checks import scripts
from node.git import furnishing, jobs, repository, snapshots, trees, wary
from node.git.repository import SLOW_TIMEOUT_S, Repository
from node.landing.delivery import NO_HOOKS
from node.landing.scratch import delete_folder
from node.pools.data import require_ids

PRISTINE, WORK, TRUSTED_IN = "pristine.git", "checkout", "trusted-in"
BRANCH = "main"
LFS_POINTER = b"version https://git-lfs"
RUNS_CODE = (".claude", ".mcp.json")  # what trust in a folder would let run
COPIES_OF_WORK = ("artifacts", "baselines", "bundles", "comparisons", "looks")  # in a home


class Checkouts:
    def __init__(self, own_home: Path) -> None:
        self._home = own_home

    # On the project's host.
    pin = staticmethod(origins.pin)
    describe = staticmethod(origins.describe)
    changed_files = staticmethod(origins.changed_files)
    check_scripts = staticmethod(origins.check_scripts)
    read_files = staticmethod(origins.read_files)

    def off_limits(self, project_path: str, own: Throwaway) -> OffLimits:
        worktrees = home.worktree_folder(self._home)
        folders = {worktrees, *(self._root / str(slot) for slot in range(SLOTS) if slot != own.slot)}
        folders |= {self._home / name for name in COPIES_OF_WORK}
        for folder in origins.checkouts_of(project_path):
            if not any(map(folder.is_relative_to, folders)):
                folders.add(folder)
        return OffLimits(sorted(map(str, folders)), origins.dependencies(project_path))

    # On the checkout's.
    def begin(self, own: Throwaway, source: Source) -> str:
        """Makes the pristine repository, with no commit yet, and returns its folder."""
        pristine = Repository(self._folder(own) / PRISTINE)
        with files.writing():
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            pristine.top.mkdir(parents=True)
            _init(pristine, source.object_format, "--bare")
            if source.shallow:
                (pristine.top / "shallow").write_text("".join(f"{commit}\n" for commit in source.shallow))
        return str(pristine.top)

    def check_out(self, own: Throwaway, project_path: str) -> str:
        """Makes the agent's repository, and returns its folder.

        With no `project_path`, as in a pool, the commit has been brought to the pristine repository.
        """
        require_ids(own.commit)
        folder = self._folder(own)
        origin = repository.of_project(project_path) if project_path else None
        with jobs.step_of(own.job) as cancel, files.writing():
            pristine = Repository(folder / PRISTINE, variables={jobs.VARIABLE: own.job}, cancel=cancel)
            work = dataclasses.replace(pristine, top=folder / WORK)
            if origin:
                _fetch(pristine, origin, own.commit)
            pristine.git("update-ref", f"refs/heads/{BRANCH}", own.commit)
            cloning = (
                "clone",
                "--quiet",
                "--no-checkout",
                "--no-hardlinks",
                "--template=",
                "--origin=origin",
            )
            pristine.git(*cloning, str(pristine.top), str(work.top), timeout_s=SLOW_TIMEOUT_S)
            work.git("remote", "remove", "origin")
            _fill(work, origin, own.commit)
            shutil.copy2(work.top / ".git/index", pristine.top / "index")
            if origin:
                furnishing.copy_ignored(origin, work)
        return str(work.top)

    def trust(self, own: Throwaway, config: ConfigDir, subfolder: str, project_path: str) -> None:
        """Spares the agent the trust dialog, if the project is trusted or trust would let nothing run."""
        top = self._folder(own) / WORK
        levels = [top / level for level in (Path(subfolder), *Path(subfolder).parents)]
        could_run = any(os.path.lexists(level / name) for level in levels for name in RUNS_CODE)
        if could_run and not sharing.trusted_folders(config_files.require(config.state_file), [project_path]):
            raise Conflict(
                "The project has Claude Code settings, which can run code, and the account does not trust "
                "its folder yet. Launch an agent in the project once, and answer that dialog.",
                code="NOT_TRUSTED",
            )
        with files.writing():
            (self._folder(own) / TRUSTED_IN).write_bytes(os.fsencode(config.state_file))
            state_file.change(config.state_file, lambda state: sharing.add_trust(state, [str(top)]))

    def patch(self, own: Throwaway) -> str:
        """All that differs from the commit, whether or not the agent has committed it."""
        with self._as_tree(own) as (private, tree):
            options = ("-p", "--no-ext-diff", "--no-textconv", "--find-renames")
            output = private.attempt("diff-tree", *options, own.commit, tree).output
        text = mask_all(output[: 2 * MAX_PATCH_CHARS].decode(errors="replace"))
        return text[:MAX_PATCH_CHARS].replace("\0", "\ufffd")

    def edited_scripts(self, own: Throwaway, subfolder: str, command: str, spared: list[str]) -> list[str]:
        """The changed files that the check runs, less those that `put_tests_back` undoes."""
        with self._as_tree(own) as (private, tree):
            edited = scripts.edited_between(private, subfolder, command, own.commit, tree)
        return [path for path in edited if path in spared or not scripts.is_for_checking(path)]

    def put_tests_back(self, own: Throwaway, subfolder: str, command: str, spared: list[str]) -> list[str]:
        """Undoes the agent's changes to the commit's tests and the check's scripts, and names those files.

        Its new tests stay.
        """
        undone = []
        jobs.end_leftovers(own.job)
        top = self._folder(own) / WORK
        with self._as_tree(own) as (private, tree), files.writing():
            run = scripts.edited_between(private, subfolder, command, own.commit, tree)
            edited = set(filter(scripts.is_for_checking, run))
            fields = private.git("diff-tree", "-r", "-z", "--no-renames", own.commit, tree).fields
            for facts, path in zip(fields[::2], fields[1::2], strict=True):
                mode, _, blob, _, change = facts.removeprefix(":").split()
                if path in spared or not (path in edited or TEST_FILE.search(path)):
                    continue
                if change == "A" and path in edited:  # such as a GNUmakefile, which wins over a Makefile
                    writing.remove(top, path)
                    undone.append(path)
                elif mode in (origins.FILE_MODE, origins.EXECUTABLE_MODE):
                    content = private.git("cat-file", "blob", blob).output
                    if not content.startswith(LFS_POINTER):
                        writing.put(top, HiddenFile(path, content, mode == origins.EXECUTABLE_MODE))
                        undone.append(path)
        return undone

    def put_files(self, own: Throwaway, hidden: list[HiddenFile]) -> None:
        jobs.end_leftovers(own.job)
        with files.writing():
            for file in hidden:
                writing.put(self._folder(own) / WORK, file)

    def remove(self, own: Throwaway) -> None:
        """Ends what still runs there, takes the trust back, and deletes all. It runs no git inside."""
        folder = self._folder(own)
        jobs.end_leftovers(own.job)
        with contextlib.suppress(FileNotFoundError):
            state = Path(os.fsdecode((folder / TRUSTED_IN).read_bytes()))
            if state.exists():
                state_file.change(state, lambda notes: sharing.forget_folders(notes, within=str(folder)))
        delete_folder(folder)

    @contextlib.contextmanager
    def _as_tree(self, own: Throwaway) -> Iterator[tuple[Repository, str]]:
        """The agent's files as a tree, with a repository that has it."""
        folder = self._folder(own)
        places = {"GIT_DIR": str(folder / PRISTINE), "GIT_WORK_TREE": str(folder / WORK)}
        reader = wary.of(Repository(folder / WORK, variables=places))
        tree = trees.exact(reader, folder / "objects")
        with snapshots.aside(reader, store=folder / "objects") as private:
            yield private, tree

    @property
    def _root(self) -> Path:
        worktrees = home.worktree_folder(self._home)
        return worktrees.with_name(f"{worktrees.name}-throwaway")

    def _folder(self, own: Throwaway) -> Path:
        return self._root / str(own.slot) / own.job


def _init(target: Repository, object_format: str, *flags: str) -> None:
    options = ("--template=", f"--object-format={object_format}", f"--initial-branch={BRANCH}")
    target.git("init", "--quiet", *options, *flags)


def _fetch(target: Repository, source: Repository, commit: str) -> None:
    """Takes the objects that one commit reaches, and keeps no note of where they came from."""
    settings = ("-c", "protocol.version=2", "-c", "protocol.file.allow=always")
    options = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
    wanted = (str(source.shared_folder()), commit)
    target.git(*settings, "fetch", "--quiet", "--update-shallow", *options, *wanted, timeout_s=SLOW_TIMEOUT_S)


def _fill(work: Repository, origin: Repository | None, commit: str) -> None:
    """Writes a commit's files, and those of each submodule of which the project has a copy."""
    large_files = ("-c", f"lfs.storage={origin.shared_folder() / 'lfs'}") if origin else ()
    command = ("checkout", "--quiet", "--force", "--no-recurse-submodules", "-B", BRANCH, commit)
    work.git(*NO_HOOKS, *large_files, *command, timeout_s=SLOW_TIMEOUT_S)
    for path in work.submodule_paths():
        pinned = work.git("rev-parse", f"{commit}:{path}").text
        if origin and (origin.top / path / ".git").exists() and Repository(origin.top / path).commit(pinned):
            inner, theirs = dataclasses.replace(work, top=work.top / path), Repository(origin.top / path)
            _init(inner, theirs.git("rev-parse", "--show-object-format").text)
            _fetch(inner, theirs, pinned)
            _fill(inner, theirs, pinned)
