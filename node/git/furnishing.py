"""Gives a new checkout what the project's own has beyond its commit, and names what it still lacks."""

import dataclasses
import json
import os
import re
import shutil
from pathlib import Path

from node.git import branch_names, ignored, jobs, repository, submodules, worktrees
from node.git.data import Furnished, WorktreePlace
from node.git.repository import SLOW_TIMEOUT_S, Repository, legible, listing

INCLUDE_FILE = ".worktreeinclude"
UNREADABLE = re.compile(
    rb"\0|\r[^\r\n]"
)  # UTF-16, as Windows PowerShell writes, or lines that end in CR alone
AGENT_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".mcp.json", ".claude")
AGENTS_WORKTREES = ".claude/worktrees"
OFTEN_NEEDED = (".env", ".env.local", ".envrc", "node_modules", ".venv", "venv", "vendor")
MAX_COPIES = 50_000
MAX_COPIED_BYTES = 2 << 30
IN_NOTE = 5


def furnish_worktree(place: WorktreePlace, job: str) -> Furnished:
    with jobs.step_of(job) as cancel:
        origin = dataclasses.replace(repository.of_project(place.project_path), cancel=cancel)
        checkout = dataclasses.replace(worktrees.checkout(place), cancel=cancel)
        return furnish(origin, checkout, is_trusted=place.is_trusted)


def furnish(origin: Repository, checkout: Repository, *, is_trusted: bool) -> Furnished:
    """Fills the submodules, and copies ignored files unless the work is a fork's. It overwrites nothing."""
    source = _source(origin)
    notes = submodules.fill(source.top if source else None, checkout, is_trusted=is_trusted)
    copied = copy_ignored(origin, checkout) if is_trusted else Furnished("{}", [])
    return Furnished(copied.stamps, [*notes, *copied.notes])


def copy_ignored(origin: Repository, checkout: Repository) -> Furnished:
    source = _source(origin)
    notes: list[str] = []
    if not (source and (wanted := _wanted(source))):
        return Furnished("{}", notes)
    copied, failed = _copy_all(source.top, checkout, wanted)
    if failed:
        notes.append(f"These could not be copied, or were past the limit for copies: {_some(failed)}.")
    # Only now, since a copied .gitignore may be what ignores the others.
    if exposed := sorted(set(copied) - ignored_among(checkout, copied)):
        for name in exposed:
            (checkout.top / name).unlink()
        notes.append(f"These were not copied, since this branch does not ignore them: {_some(exposed)}.")
    tops = {str(part) for name in copied for part in (Path(name), *Path(name).parents)}
    stamps = {name: stamp for name, stamp in ignored.stamps(checkout).items() if name.rstrip("/") in tops}
    return Furnished(json.dumps(stamps), notes)


def gaps(place: WorktreePlace) -> list[str]:
    """Says what a worktree that has been set up still lacks."""
    source = _source(repository.of_project(place.project_path))
    if source is None:
        return []
    notes, top = [], Path(place.path)
    if hooks := _hooks_folder(source):
        scripts = (path for path in (source.top / hooks).glob("*") if path.is_file())
        runnable = [path.name for path in scripts if os.access(path, os.X_OK) and not path.suffix]
        if skipped := sorted(name for name in runnable if not (top / hooks / name).exists()):
            notes.append(
                f"The worktree lacks these hooks of core.hooksPath ({legible(hooks)}), "
                f"so git skips them there: {_some(skipped)}."
            )
    for file in _include_files(source):
        if UNREADABLE.search(file.read_bytes()):
            notes.append(
                f"git cannot read {legible(str(file))}. Save it as UTF-8, with LF or CRLF line ends."
            )
    usual = [str(folder / name) for folder in _levels(source) for name in OFTEN_NEEDED]
    missing = [name for name in usual if (source.top / name).exists() and not os.path.lexists(top / name)]
    if (
        place.is_trusted
        and not _include_files(source)
        and (lacking := sorted(ignored_among(source, missing)))
    ):
        notes.append(
            f"The worktree lacks the project's ignored {_some(lacking)}. "
            f"List what it needs in {INCLUDE_FILE}, or give the project a set-up command."
        )
    return notes


def _source(origin: Repository) -> Repository | None:
    """The project's own checkout. In a bare layout, that is the one of the repository's main branch."""
    if origin.answer("rev-parse", "--is-inside-work-tree") == "true":
        return origin
    folder = branch_names.checkouts(origin).get(origin.branch())
    return dataclasses.replace(origin, top=Path(folder)) if folder and os.path.isdir(folder) else None


def _levels(source: Repository) -> list[Path]:
    """The project's folder and those above it, relative to the repository's top."""
    return [Path(source.scope), *Path(source.scope).parents]


def _include_files(source: Repository) -> list[Path]:
    files = (source.top / folder / INCLUDE_FILE for folder in _levels(source))
    return [file for file in files if file.is_file() and os.access(file, os.R_OK)]


def _hooks_folder(source: Repository) -> str:
    """core.hooksPath, if it is relative, so that each checkout needs its own."""
    folder = source.answer("config", "--type=path", "--get", "core.hooksPath")
    return os.path.normpath(folder) if folder and not os.path.isabs(folder) else ""


def _wanted(source: Repository) -> list[str]:
    """The ignored files that the agent, git's hooks or the include file call for. The topmost come first."""
    places = [str(folder / name) for folder in _levels(source) for name in AGENT_FILES]
    if (hooks := _hooks_folder(source)) and hooks.split("/")[0] not in (".", "..", ".git"):
        places.append(hooks)
    others = ("ls-files", "--others", "--ignored", "-z")
    names = set()
    if present := [f":(literal){place}" for place in places if os.path.lexists(source.top / place)]:
        names.update(source.git(*others, "--exclude-standard", "--", *present).fields)
    if _include_files(source):
        listed = source.git(*others, f"--exclude-per-directory={INCLUDE_FILE}", timeout_s=SLOW_TIMEOUT_S)
        names |= ignored_among(source, listed.fields)
    files = (name for name in names if not name.endswith("/") and f"{AGENTS_WORKTREES}/" not in name)
    return sorted(files, key=lambda name: (name.count("/"), name))


def ignored_among(checkout: Repository, names: list[str]) -> set[str]:
    if not names:
        return set()
    plain = listing(f"./{name}" for name in names)  # a leading colon would be pathspec magic
    answer = checkout.attempt("check-ignore", "--stdin", "-z", stdin=plain, timeout_s=SLOW_TIMEOUT_S)
    return {name.removeprefix("./") for name in answer.fields}


def _copy_all(source: Path, checkout: Repository, names: list[str]) -> tuple[list[str], list[str]]:
    """Returns the names that were copied, and those that could not be."""
    copied: list[str] = []
    failed, room = [], MAX_COPIED_BYTES
    for name in names:
        checkout.require_not_cancelled()
        target = checkout.top / name
        if os.path.lexists(target):
            continue
        try:
            size = (source / name).lstat().st_size
            # The branch may have a link where the project has a folder.
            is_inside = target.parent.resolve() == checkout.top.resolve() / Path(name).parent
            if is_inside and size <= room and len(copied) < MAX_COPIES:
                _copy(source, name, target)
                copied.append(name)
                room -= size
                continue
        except OSError:
            if target.is_file():
                target.unlink()
        failed.append(name)
    return copied, failed


def _copy(source: Path, name: str, target: Path) -> None:
    original = source / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if not original.is_symlink():
        shutil.copy2(original, target)
        return
    link = os.readlink(original)
    reached = Path(os.path.normpath(original.parent / link))
    target.symlink_to(link if reached.is_relative_to(source) else reached)


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - IN_NOTE} more" if len(names) > IN_NOTE else ""
    return ", ".join(map(legible, names[:IN_NOTE])) + rest
