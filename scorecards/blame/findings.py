"""Decides who wrote a line, from the edits and the commits of the place that it came from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from django.db.models import Q, QuerySet

from common import line_marks
from node.blame.data import DescribedCommit
from scorecards.blame import tracing
from scorecards.blame.sources import LineIndex, Source
from scorecards.models import Author, CommitRecord, SessionRecord, WrittenLines
from sessions_app.models import Session


class Basis(StrEnum):
    """What a finding rests on. Only the first three name a session."""

    EDIT = "edit"
    COMMAND = "command"
    COMMIT = "commit"
    SEVERAL = "several"
    PERSON = "person"
    PENDING = "pending"
    UNCOMMITTED = "uncommitted"
    UNTRACED = "untraced"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Finding:
    basis: Basis
    authors: tuple[Author, ...] = ()  # the one who wrote it, or else those who may have

    @property
    def author(self) -> Author | None:
        return self.authors[0] if self.basis in (Basis.EDIT, Basis.COMMAND, Basis.COMMIT) else None


def distinct(authors: Iterable[Author]) -> tuple[Author, ...]:
    """Of each session's work, the conversation that came last."""
    return tuple({author.record_id: author for author in authors}.values())


def _naming(basis: Basis, authors: Iterable[Author]) -> Finding:
    found = distinct(authors)
    return Finding(basis if len(found) == 1 else Basis.SEVERAL, found)


def _has_half_of(committed: WrittenLines, edit: WrittenLines) -> bool:
    kept, written = (set(map(line_marks.text_of, row.marks.split())) for row in (committed, edit))
    return len(kept & written) * 2 >= len(written)


class AuthorFinder:
    """Answers for any number of lines of one commit, and reads each file's rows once."""

    def __init__(self, source: Source, commit: DescribedCommit) -> None:
        self._source = source
        self._added: dict[tuple[str, str], set[str]] = defaultdict(set)
        for added in commit.files:
            for mark in added.marks:
                self._added[added.file, line_marks.text_of(mark)].add(mark)
        self._turns = tracing.turns_in(source.project_id, source.worktree_id)
        self._commits: dict[int, Finding] = {}
        self._indexes: dict[str, tuple[LineIndex, LineIndex]] = {}

    def line(self, file: str, mark: str) -> Finding:
        committed, edited = self._indexes_of(file)
        originals = {one.pk for one in self._source.originals}
        beside = self._added[file, line_marks.text_of(mark)]
        ranked = [
            ((line_marks.likeness(mark, own), row.commit_id in originals), own, row)
            for own, row in committed.like(mark)
        ]
        if not ranked:
            return self._unlisted(file, mark, edited)
        best = max(rank for rank, _, _ in ranked)
        fitting = [(own, row) for rank, own, row in ranked if rank == best]
        fitting = [(own, row) for own, row in fitting if committed.identifies(mark, own, beside)]
        if not fitting:  # somebody may have added it in a conflict, or on the forge
            return self.untraced()
        findings = [self._committed(file, own, row) for own, row in fitting]
        if len({finding.author and finding.author.record_id for finding in findings}) == 1:
            return findings[-1]
        return Finding(Basis.SEVERAL, distinct(one for finding in findings for one in finding.authors))

    def _indexes_of(self, file: str) -> tuple[LineIndex, LineIndex]:
        if file not in self._indexes:
            source, rows = self._source, self._source.committed(file)
            here = Q(turn__author__record__worktree_id=source.worktree_id)
            here |= Q(turn__author__record__parents_worktree_id=source.worktree_id)
            edits = WrittenLines.objects.filter(
                here,
                turn__author__record__project_id=source.project_id,
                file__in={file, *(row.file for row in rows)},
            )
            self._indexes[file] = LineIndex(rows), LineIndex(edits.select_related("turn__author__record"))
        return self._indexes[file]

    def _unlisted(self, file: str, mark: str, edited: LineIndex) -> Finding:
        """For a line that no recorded commit lists, as when a child's work was merged."""
        edits = [row for own, row in edited.like(mark) if line_marks.likeness(mark, own) == 2]
        if edits and self._source.worktree_id:
            return _naming(Basis.EDIT, (row.turn.author for row in edits if row.turn))
        listed = {row.commit_id for row in self._source.committed(file)}
        unlisted = [one for one in self._source.originals if one.pk not in listed]
        if unlisted and not listed:
            return self.commit(unlisted[-1])
        return self.untraced()

    def untraced(self) -> Finding:
        worked = Author.objects.filter(record__worktree_id=self._source.worktree_id or -1)
        return Finding(Basis.UNTRACED, distinct(worked.select_related("record")))

    def _committed(self, file: str, mark: str, row: WrittenLines) -> Finding:
        """An edit counts if it follows the file's last commit, and fits no other line of this one better."""
        committed, edited = self._indexes_of(file)
        earlier = [one.at for one in self._source.committed(file) if (one.at, one.pk) < (row.at, row.pk)]
        since = max(earlier, default=0)
        twins = [own for own, one in committed.like(mark) if one.pk == row.pk]
        ranked = []
        for own, edit in edited.like(mark):
            assert edit.turn
            author, likeness = edit.turn.author, line_marks.likeness(mark, own)
            is_childs = author.record.worktree_id != self._source.worktree_id
            is_in_time = edit.at < row.at + 1 and (edit.at >= since or is_childs)
            if is_in_time and all(line_marks.likeness(twin, own) <= likeness for twin in twins):
                ranked.append((likeness, author, own, edit))
        assert row.commit
        if not ranked:
            return self.commit(row.commit)
        best = max(likeness for likeness, *_ in ranked)
        ranked = [one for one in ranked if one[0] == best]
        authors = [author for _, author, _, _ in ranked]
        has_copies = row.marks.count(mark) > sum(edit.marks.count(own) for _, _, own, edit in ranked)
        if not has_copies and any(
            edited.identifies(mark, own, twins)
            and (best == 2 or not line_marks.is_common(mark) or _has_half_of(row, edit))
            for _, _, own, edit in ranked
        ):
            return _naming(Basis.EDIT, authors)
        # The edit may have been undone, and somebody else may have written the same.
        otherwise = self.commit(row.commit)
        if otherwise.author:
            return _naming(otherwise.basis, [*authors, otherwise.author])
        return Finding(Basis.SEVERAL, distinct([*authors, *otherwise.authors]))

    def commit(self, commit: CommitRecord) -> Finding:
        """Who wrote those of a commit's lines that no edit accounts for."""
        if commit.pk not in self._commits:
            self._commits[commit.pk] = self._judge(commit)
        return self._commits[commit.pk]

    def _judge(self, commit: CommitRecord) -> Finding:
        before = self._turns.filter(started__lt=commit.at + 1)
        if before.filter(is_read=False).exists():
            return Finding(Basis.PENDING)
        if commit.committed_by and commit.author is None:
            return Finding(Basis.PERSON)
        makers = [
            turn.author
            for turn in before.filter(ended__gte=commit.at)
            if not commit.author and any(int(start) <= commit.at <= end for start, end in turn.commit_spans)
        ]
        if not (makers or commit.author):
            if self._is_older_than_records(commit):
                return self.untraced()
            return Finding(Basis.PENDING if self._still_working(commit).exists() else Basis.PERSON)
        made_at = datetime.fromtimestamp(commit.at, UTC)
        if self._still_working(commit).filter(activity_since__lte=made_at, gives_verdict=False).exists():
            return Finding(Basis.PENDING)  # its commands are not recorded yet
        others = CommitRecord.objects.filter(project=commit.project_id, worktree_id=commit.worktree_id)
        previous = others.filter(Q(at__lt=commit.at) | Q(at=commit.at, pk__lt=commit.pk)).last()
        # A commit's time is cut to the second.
        busy = before.filter(
            last_command__gte=previous.at + 1 if previous else 0, author__record__is_reviewer=False
        )
        if writers := [*(turn.author for turn in busy), *makers]:
            is_as_committed = commit.author and {one.record_id for one in writers} == {
                commit.author.record_id
            }
            return _naming(Basis.COMMIT if is_as_committed else Basis.COMMAND, writers)
        return _naming(Basis.COMMIT, filter(None, [commit.author]))

    def _is_older_than_records(self, commit: CommitRecord) -> bool:
        """An earlier release kept no turns, so a commit outside every turn may still be an agent's."""
        place = {"project_id": commit.project_id, "worktree_id": commit.worktree_id}
        has_earlier = SessionRecord.objects.filter(**place, is_partial=True).exists()
        return has_earlier and not self._turns.filter(started__lte=commit.at).exists()

    def _still_working(self, commit: CommitRecord) -> QuerySet[Session]:
        later = self._turns.filter(ended__gte=commit.at).values("author__session_id")
        working = Session.objects.filter(
            project=commit.project_id,
            baseline__worktree=commit.worktree_id or None,
            status=Session.Status.RUNNING,
            activity__in=[Session.Activity.WORKING, Session.Activity.WAITING],
        )
        return working.exclude(pk__in=later)
