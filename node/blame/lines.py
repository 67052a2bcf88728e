"""Finds the commit that added a line."""

import os
from pathlib import Path

from common import line_marks
from common.errors import Conflict, NotFound, Refusal
from node.blame import additions
from node.blame.data import BlamedLine, LineQuery
from node.git import checkouts, repository, wary
from node.git.data import Workspace
from node.git.repository import Repository, failure, legible

# Ignoring revisions makes git guess, and a project's list of them may name a missing file.
BLAME = ("blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file")


def blame(work: Workspace, asked: LineQuery) -> BlamedLine:
    git, path = _locate(work, asked.path)
    uncommitted = BlamedLine(str(git.shared_folder().parent))
    commit = git.commit(asked.commit) if asked.commit else ""
    if asked.commit and not commit:
        raise NotFound(f"The repository has no commit {asked.commit}.", code="NO_SUCH_COMMIT")
    if not commit and not (git.top / path).is_file():
        raise NotFound(f"{legible(path)} is no file in {legible(str(git.top))}.", code="NO_SUCH_FILE")
    outcome = git.attempt(*BLAME, f"-L{asked.line},{asked.line}", *filter(None, [commit]), "--", path)
    if outcome.failed:
        if b"has only" in outcome.errors:
            raise NotFound(f"{legible(path)} has no line {asked.line}.", code="NO_SUCH_LINE")
        if b"no such path" in outcome.errors and not commit:
            return uncommitted
        raise failure("git blame", outcome, repository.TIMEOUT_S)
    heading, *details, text = outcome.text.split("\n")
    if not text.strip().startswith(asked.start.strip()):
        raise Conflict("The file has changed since it was shown. Look at the diff again.", code="CHANGED")
    origin, number = heading.split()[:2]
    if not origin.strip("0"):
        return uncommitted
    named = next(line for line in details if line.startswith("filename "))
    then = additions.unquoted(named.removeprefix("filename "))
    lines = git.git("cat-file", "blob", f"{origin}:{then}").text.split("\n")
    mark = line_marks.of_line(lines, int(number) - 1)
    return BlamedLine(uncommitted.repository, additions.describe(git, origin), line_marks.digest(then), mark)


def _locate(work: Workspace, path: str) -> tuple[Repository, str]:
    """The file's checkout, which is the work's or another of its repository, and its path there."""
    own = checkouts.of(work)
    file = own.top / path
    if os.path.isabs(path):
        file = Path(os.path.realpath(file.parent), file.name)
        other = repository.around(str(file.parent)) if work.worktree is None else own
        if other.shared_folder() != own.shared_folder():
            raise Refusal(f"{legible(path)} belongs to another repository than the project's.")
        own = other
    for top in (own.top, own.top.resolve()):
        if file.is_relative_to(top) and ".." not in file.relative_to(top).parts:
            return wary.of(own), str(file.relative_to(top))
    raise Refusal(f"{legible(path)} is outside the checkout.")
