"""Lists the commits that were made in a checkout. Its reflog tells them from those that were pulled."""

import dataclasses
import os
from dataclasses import dataclass

from node.blame import additions
from node.blame.data import MadeHere
from node.git import checkouts, wary
from node.git.data import Workspace
from node.git.repository import Repository

MAX_ENTRIES = 500
MAKING = ("commit:", "commit (", "revert:")
PICKING = "commit (cherry-pick)"


@dataclass(frozen=True)
class ReflogEntry:
    commit: str
    at: int
    action: str


def made_here(work: Workspace, agents_folder: str, since: int, known: list[str]) -> MadeHere:
    """Those from `since` on, apart from the `known` ones. An agent may have entered another worktree."""
    entered = checkouts.entered(work, agents_folder) if agents_folder not in ("", work.folder) else None
    git, seen, made = wary.of(checkouts.of(entered or work)), set(known), []
    # Commits that are squashed after a reset are replaced, as an amended one is.
    previous = ""
    for entry in _entries(git):
        is_made = entry.action.startswith(MAKING) and not entry.action.startswith(PICKING)
        if is_made and entry.at >= since and entry.commit not in seen:
            seen.add(entry.commit)
            described = additions.describe(git, entry.commit, is_own_only=True, replaces=previous)
            made.append(dataclasses.replace(described, committed_at=entry.at))
        if not (entry.action.startswith("reset:") and _goes_back(git, previous, entry, since)):
            previous = entry.commit
    return MadeHere([str(git.top), os.path.realpath(git.top)], made)


def _goes_back(git: Repository, previous: str, entry: ReflogEntry, since: int) -> bool:
    is_relevant = bool(previous) and entry.at >= since
    return is_relevant and not git.attempt("merge-base", "--is-ancestor", entry.commit, previous).code


def _entries(git: Repository) -> list[ReflogEntry]:
    """Oldest first."""
    shape = ("-z", "--no-show-signature", "--date=unix", "--format=%H%x00%gd%x00%gs")
    fields = git.attempt("log", "--walk-reflogs", f"--max-count={MAX_ENTRIES}", *shape, "HEAD", "--").fields
    return [
        ReflogEntry(commit, int(selector.rpartition("{")[2].removesuffix("}")), action)
        for commit, selector, action in zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    ][::-1]
