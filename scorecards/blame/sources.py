"""Finds the recorded work that a commit holds, be it the same commit, a rebased one or a squash."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from common import line_marks
from core import nodes
from core.models import Project
from landing.models import LandedCommit, PullRequest
from node.blame.data import DescribedCommit
from scorecards.models import NO_WORKTREE, Author, CommitRecord, LandedWork, WrittenLines
from worktrees.models import Worktree

MAX_RENAMES = 10


class LineIndex:
    """Some rows' lines, by their text."""

    def __init__(self, rows: Iterable[WrittenLines]) -> None:
        self._by_text: dict[str, list[tuple[str, WrittenLines]]] = defaultdict(list)
        for row in rows:
            for mark in dict.fromkeys(row.marks.split()):
                self._by_text[line_marks.text_of(mark)].append((mark, row))

    def like(self, mark: str) -> list[tuple[str, WrittenLines]]:
        """The lines with the same text, oldest first."""
        return self._by_text.get(line_marks.text_of(mark), [])

    def identifies(self, mark: str, own: str, beside: Iterable[str]) -> bool:
        """Whether `mark` is the index's line `own`, and none of the lines `beside` it with its text is.

        A common line is known only by its neighbours.
        """
        likeness = line_marks.likeness(mark, own)
        if likeness == 2:
            return True
        if not likeness and line_marks.is_common(mark):
            return False
        settled = {other for other, _ in self.like(mark)} - {own}
        return all(line_marks.likeness(rival, own) < likeness for rival in {*beside} - settled - {mark})


@dataclass
class Source:
    """The place whose work a commit holds."""

    project_id: int
    worktree_id: int
    # Its commits that this one is, or is a copy of.
    originals: list[CommitRecord] = field(default_factory=list)
    _files: dict[str, list[WrittenLines]] = field(default_factory=dict)

    def committed(self, file: str) -> list[WrittenLines]:
        """What the place's commits added to a file, under its earlier names too."""
        if file not in self._files:
            rows = WrittenLines.objects.filter(
                commit__project=self.project_id, commit__worktree_id=self.worktree_id
            )
            found: list[WrittenLines] = []
            names = {file}
            for _ in range(MAX_RENAMES):
                found = list(rows.filter(file__in=names).select_related("commit__author__record"))
                if not (earlier := {row.renamed_from for row in found} - names - {""}):
                    break
                names |= earlier
            self._files[file] = found
        return self._files[file]


def of(commit: DescribedCommit, project: Project, project_ids: list[int]) -> Source | None:
    """`project_ids` are those that share `project`'s repository. Each step takes weaker evidence."""
    records = CommitRecord.objects.filter(project__in=project_ids).select_related("author__record")
    if same := records.filter(commit=commit.commit).first():
        return Source(same.project_id, same.worktree_id, [same])
    twins = list(records.filter(signature=commit.signature))

    def source(project_id: int, worktree_id: int) -> Source:
        return Source(project_id, worktree_id, [one for one in twins if one.worktree_id == worktree_id])

    worktrees = Worktree.objects.filter(project__in=project_ids)
    if landed := worktrees.filter(landed_as(commit.commit)).first():
        return source(landed.project_id, landed.pk)
    for twin in twins:
        copied = source(twin.project_id, twin.worktree_id)
        found = [likeness >= 0 for likeness in _likenesses(commit, copied)]
        if found and sum(found) * 2 > len(found):  # a rebase may have had conflicts
            return copied
    matching = [
        candidate
        for worktree in _with_files_of(commit, worktrees)
        if min(_likenesses(commit, candidate := source(worktree.project_id, worktree.pk)), default=0) > 0
        and _may_be_in(commit, worktree, project)
    ]
    return matching[0] if len(matching) == 1 else None


def landed_as(start: str) -> Q:
    """A filter for the worktrees whose landing or pull request made a commit whose id starts so."""
    queued = LandedCommit.objects.filter(commit__startswith=start).values("landing__worktree")
    merged = PullRequest.objects.filter(state=PullRequest.State.MERGED, merge_commit__startswith=start)
    return Q(pk__in=queued) | Q(pk__in=merged.values("worktree"))


def _likenesses(commit: DescribedCommit, source: Source) -> Iterator[int]:
    """For each line of the commit, how many neighbours the source's has too, or -1 if it lacks the line."""
    for added in commit.files:
        index = LineIndex(source.committed(added.file))
        for mark in dict.fromkeys(added.marks):
            yield max((line_marks.likeness(mark, other) for other, _ in index.like(mark)), default=-1)


def _with_files_of(commit: DescribedCommit, worktrees: QuerySet[Worktree]) -> list[Worktree]:
    first = next((added.file for added in commit.files if added.marks), "")
    rows = WrittenLines.objects.filter(file=first, commit__isnull=False).exclude(
        commit__worktree_id=NO_WORKTREE
    )
    return list(worktrees.filter(pk__in=rows.values("commit__worktree_id")))


def _may_be_in(commit: DescribedCommit, worktree: Worktree, project: Project) -> bool:
    """The same lines alone prove nothing, since somebody may have made the same change."""
    is_between = nodes.of(project.host_id).blame.is_between
    landings = LandedWork.objects.filter(worktree_id=worktree.pk).exclude(within="")
    if any(is_between(project.path, commit.commit, worktree.base_commit, one.within) for one in landings):
        return True
    if Author.objects.filter(record__worktree_id=worktree.pk, session_id__in=commit.named_sessions).exists():
        return True
    # Nobody follows the pull request of a worktree that has been removed.
    unfollowed = PullRequest.objects.filter(state=PullRequest.State.OPEN).exclude(worktree__removed_at=None)
    return unfollowed.filter(worktree=worktree).exists()
