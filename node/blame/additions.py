"""Describes a commit by the lines that it added."""

import codecs
import os
from collections import Counter
from collections.abc import Iterator, Sequence

from common import line_marks
from node.blame.data import AddedLines, DescribedCommit
from node.git import trailers
from node.git.repository import Repository, legible

MAX_FILES = 1000
MAX_LINES = 50_000
FIELDS = ("%P", "%an", "%ae", "%at", "%ct", "%s", "%B")
DIFF = ("-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "-M", "-U1", "--no-prefix", "--no-textconv")


def describe(
    git: Repository, commit: str, *, is_own_only: bool = False, replaces: str = ""
) -> DescribedCommit:
    """With `is_own_only`, it lacks the lines that a merge brought, or that the commit it replaces had."""
    shape = ("-1", "-z", "--no-show-signature", "--encoding=UTF-8", f"--format={'%x00'.join(FIELDS)}")
    parents, name, email, authored, committed, subject, message = git.git("log", *shape, commit, "--").fields
    first, *others = parents.split() or [git.empty_tree()]
    files = _added(git, first, commit)
    for other in {*others, replaces} - {"", first} if is_own_only else ():
        new = {one.file: Counter(one.marks) for one in _added(git, other, commit)}
        files = [
            AddedLines(
                one.file,
                list((Counter(one.marks) & new.get(one.file, Counter())).elements()),
                one.renamed_from,
            )
            for one in files
        ]
    return DescribedCommit(
        commit=commit,
        subject=legible(subject)[:300],
        author=legible(name)[:200],
        signature=line_marks.digest(f"{name}\0{email}\0{authored}"),
        committed_at=int(committed or 0),
        named_sessions=trailers.sessions_in(message)[:100],
        files=files,
    )


def _added(git: Repository, old: str, new: str) -> list[AddedLines]:
    """Files past the limits are left out, and so are all if the diff is too long to read."""
    outcome = git.attempt(*DIFF, "--no-ext-diff", old, new, "--")
    found, room = [], MAX_LINES
    for patch in [] if outcome.failed else f"\n{outcome.text}".split("\ndiff --git ")[1 : MAX_FILES + 1]:
        header, *hunks = patch.split("\n@@ ")
        paths = dict(_paths(header.split("\n")))
        count = sum(hunk.count("\n+") for hunk in hunks)
        if "new" in paths and count <= min(room, line_marks.MAX_LINES):
            room -= count
            marks = [mark for hunk in hunks for mark in line_marks.of_hunk(hunk.split("\n")[1:])]
            renamed_from = line_marks.digest(paths["old"]) if "old" in paths else ""
            found.append(AddedLines(line_marks.digest(paths["new"]), marks, renamed_from))
    return found


def _paths(header: Sequence[str]) -> Iterator[tuple[str, str]]:
    for line in header:
        for prefix, side in (("+++ ", "new"), ("rename to ", "new"), ("rename from ", "old")):
            if line.startswith(prefix) and line != "+++ /dev/null":
                yield side, unquoted(line.removeprefix(prefix).removesuffix("\t"))


def unquoted(name: str) -> str:
    """A path as git prints it, which is in C's quotes if it has odd characters."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0])
