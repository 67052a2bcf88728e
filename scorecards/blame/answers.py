"""Answers for a line of a file or of a diff, and for a commit's hash."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from common import line_marks
from common.errors import NotFound, Refusal
from core import nodes
from core.models import Project
from node.blame.data import AddedLines, BlamedLine, DescribedCommit, LineQuery
from node.wire.data import HOST_FAILURES
from review import work
from scorecards.blame import findings, sources, tracing
from scorecards.blame.findings import AuthorFinder, Basis, Finding
from scorecards.blame.tracing import Place
from scorecards.models import NO_WORKTREE, Author, CommitRecord, SessionRecord
from sessions_app.models import Session
from transcripts import conversations
from worktrees.models import Worktree

OR_BY_HAND = " A person may also have written it there by hand."
EXPLANATIONS = {
    Basis.EDIT: "This session's edit wrote the line.",
    Basis.COMMAND: "It was committed after this session had run commands, and no other had." + OR_BY_HAND,
    Basis.COMMIT: "The line was committed through Commander as this session's work." + OR_BY_HAND,
    Basis.SEVERAL: "More than one session or person may have written it, and the record does not say which.",
    Basis.PERSON: "This is a person's own commit, and no session is recorded as having written it.",
    Basis.PENDING: "The turn in which it was committed has not been recorded yet. Ask again after it.",
    Basis.UNCOMMITTED: "The line is not committed yet.",
    Basis.UNTRACED: "The commit came from where sessions worked, but there is no record of who wrote this.",
    Basis.UNKNOWN: "Commander has no record of this commit.",
}
UNPROVEN = " Its message has a Commander-Session trailer, which alone proves nothing."


@dataclass(frozen=True)
class Credit:
    """A session, as far as it is still there."""

    session_id: int | None = None
    session_title: str | None = None  # None once it is deleted
    claude_session_id: str | None = None  # None once it is purged
    persona_id: str | None = None
    persona_name: str | None = None
    prompt_version: int | None = None
    user: str | None = None


@dataclass(frozen=True)
class LineBlame(Credit):
    commit: str | None = None
    subject: str | None = None
    git_author: str | None = None
    basis: Basis = Basis.UNCOMMITTED
    detail: str = EXPLANATIONS[Basis.UNCOMMITTED]
    candidates: list[Credit] = field(default_factory=list)


@dataclass(frozen=True)
class CommitBlame:
    commit: str
    subject: str
    git_author: str
    project_name: str
    detail: str
    sessions: list[Credit]


@dataclass(frozen=True)
class CommitSearch:
    results: list[CommitBlame]
    unreachable: list[str]  # the projects that could not be asked


def credit(author: Author) -> Credit:
    record, conversation_id = author.record, author.claude_session_id
    try:
        conversations.require_kept(conversation_id)
    except NotFound:
        conversation_id = ""
    return Credit(
        session_id=author.session_id,
        session_title=Session.objects.filter(pk=author.session_id).values_list("title", flat=True).first(),
        claude_session_id=conversation_id or None,
        persona_id=record.persona_slug or None,
        persona_name=record.persona_name or None,
        prompt_version=record.prompt_version if record.persona_slug else None,
        user=author.username or None,
    )


def in_diff(session: Session, asked: LineQuery) -> LineBlame:
    place = Place(session.project, Worktree.objects.filter(baselines__session=session).first())
    return _explain(place, work.node_of(session).blame.line(work.of(session), asked))


def in_file(place: Place, asked: LineQuery) -> LineBlame:
    return _explain(place, nodes.of(place.host_id).blame.line(place.workspace, asked))


def _explain(place: Place, blamed: BlamedLine) -> LineBlame:
    if (commit := blamed.commit) is None:
        return LineBlame()
    project_ids = _sharing(place.project, blamed.repository)
    if place.worktree:
        tracing.read_commits(place)
    source = _source(commit, place.project, project_ids)
    finding = Finding(Basis.UNKNOWN)
    if source:
        finding = AuthorFinder(source, commit).line(blamed.file, blamed.mark)
    return LineBlame(
        **vars(credit(finding.author) if finding.author else Credit()),
        commit=commit.commit,
        subject=commit.subject,
        git_author=commit.author,
        basis=finding.basis,
        detail=_explanation(finding.basis, commit),
        candidates=[] if finding.author else [credit(author) for author in finding.authors],
    )


def _explanation(basis: Basis, commit: DescribedCommit) -> str:
    is_unproven = commit.named_sessions and basis in (Basis.UNKNOWN, Basis.PERSON)
    return EXPLANATIONS[basis] + (UNPROVEN if is_unproven else "")


def _sharing(project: Project, repository: str) -> list[int]:
    """The project, and any others that are folders of its repository."""
    nearby = Project.objects.filter(host=project.host_id).values_list("pk", "path")
    return [pk for pk, path in nearby if pk == project.pk or PurePosixPath(path).is_relative_to(repository)]


def _source(commit: DescribedCommit, project: Project, project_ids: list[int]) -> sources.Source | None:
    tracing.catch_up(project_ids)
    in_folders = SessionRecord.objects.filter(project_id__in=project_ids, worktree_id=NO_WORKTREE)
    for one in Project.objects.filter(pk__in=in_folders.values("project_id")):
        tracing.read_commits(Place(one))  # a person may have committed an agent's edits since
    return sources.of(commit, project, project_ids)


def of_commit(start: str) -> CommitSearch:
    """Looks in the projects that have a record of the commit, or else in all that sessions have worked in."""
    recorded = {
        *CommitRecord.objects.filter(commit__startswith=start).values_list("project", flat=True),
        *Worktree.objects.filter(sources.landed_as(start)).values_list("project", flat=True),
    }
    found: dict[str, CommitBlame] = {}
    unreachable = []
    worked_in = SessionRecord.objects.order_by().values_list("project_id", flat=True).distinct()
    for project in Project.objects.filter(pk__in=recorded or set(worked_in)):
        try:
            commit = nodes.of(project.host_id).blame.commit(project.path, start) or _dropped(project, start)
            if commit and not (commit.commit in found and found[commit.commit].sessions):
                found[commit.commit] = _behind(commit, project)
        except HOST_FAILURES:
            unreachable.append(project.name)
        except Refusal:  # its folder is gone, or is no repository
            continue
    return CommitSearch(list(found.values()), unreachable)


def _dropped(project: Project, start: str) -> DescribedCommit | None:
    """A recorded commit that git no longer has, or has only in a pool."""
    row = CommitRecord.objects.filter(project=project, commit__startswith=start).first()
    if row is None:
        return None
    files = [AddedLines(one.file, one.marks.split()) for one in row.files.all()]
    return DescribedCommit(row.commit, "", "", row.signature, row.at, [], files)


def _behind(commit: DescribedCommit, project: Project) -> CommitBlame:
    found = [Finding(Basis.UNKNOWN)]
    if source := _source(commit, project, [project.pk]):
        finder = AuthorFinder(source, commit)
        found = [finder.line(added.file, mark) for added in commit.files for mark in _telling(added.marks)]
        found = found or [finder.commit(one) for one in source.originals] or [finder.untraced()]
    authors = findings.distinct(finding.author for finding in found if finding.author)
    if authors:
        is_whole = all(finding.author for finding in found)
        detail = "" if is_whole else "Some of its lines are a person's, or cannot be traced to one session."
    else:
        authors, detail = found[0].authors, _explanation(found[0].basis, commit)
    credits = [credit(author) for author in authors]
    return CommitBlame(commit.commit, commit.subject, commit.author, project.name, detail, credits)


def _telling(marks: list[str]) -> list[str]:
    """Lines that repeat, such as blank ones, tell little and are slow to match."""
    counts = Counter(map(line_marks.text_of, marks))
    return [mark for mark in marks if counts[line_marks.text_of(mark)] == 1] or marks[:1]
