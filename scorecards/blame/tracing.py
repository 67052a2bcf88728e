"""Records which lines each turn edited and each commit added, while transcripts and git have them."""

import contextlib
import functools
import itertools
import logging
import time
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import Min, QuerySet

from claude_code.transcript.messages import folder_of, written_at
from claude_code.transcript.writes import Writes
from common import line_marks
from common.errors import Refusal
from core import changes, nodes
from core.lanes import Lanes
from core.models import HOSTS_TOPIC, Host, Project
from node.git.data import Snapshot, Workspace
from node.wire.data import HOST_FAILURES
from scorecards.models import NO_WORKTREE, Author, CommitRecord, LandedWork, TurnRecord, WrittenLines
from transcripts import conversations
from transcripts.mirror import fetching
from transcripts.reading.transcript import Transcript
from worktrees.models import Worktree

logger = logging.getLogger(__name__)

RETRY_S, IDLE_S = 60, 3600
KNOWN_COMMITS = 1000  # more than the node reads of a reflog
RECENT_S = 3600  # without a turn, only a commit of Commander's own is of interest

_lanes = Lanes("tracing of a host's turns")


@dataclass(frozen=True)
class Place:
    """Where sessions work: a worktree, or else the project's own folder."""

    project: Project
    worktree: Worktree | None = None

    @property
    def worktree_id(self) -> int:
        return self.worktree.pk if self.worktree else NO_WORKTREE

    @property
    def host_id(self) -> int | None:
        return self.worktree.host_id if self.worktree else self.project.host_id

    @property
    def workspace(self) -> Workspace:
        if self.worktree:
            return Workspace(str(self.worktree.cwd), Snapshot(""), self.worktree.place)
        return Workspace(self.project.path, Snapshot(""))

    def commits(self) -> QuerySet[CommitRecord]:
        return CommitRecord.objects.filter(project=self.project, worktree_id=self.worktree_id)


def turns_in(project_id: int, worktree_id: int) -> QuerySet[TurnRecord]:
    own = TurnRecord.objects.filter(
        author__record__project_id=project_id, author__record__worktree_id=worktree_id
    )
    return own.select_related("author__record")


def read_commits(place: Place, folder: str = "") -> list[str]:
    """Records the commits that were made in a place. Returns its checkout's folders, if it still has one."""
    since = 0
    if place.worktree is None:  # the folder had a life before any session
        first = turns_in(place.project.pk, NO_WORKTREE).aggregate(first=Min("started"))["first"]
        since = int(first or time.time() - RECENT_S)
    read = place.commits().exclude(signature="").order_by("-id")
    known = list(read.values_list("commit", flat=True)[:KNOWN_COMMITS])
    try:
        made = nodes.of(place.host_id).blame.made_here(place.workspace, folder, since, known)
    except HOST_FAILURES:
        raise
    except Refusal:  # it is gone, or is no repository
        return [str(place.worktree.path)] if place.worktree else []
    for one in made.commits:
        with transaction.atomic():
            row = _row(place, one.commit, one.committed_at)
            if (
                place.commits()
                .filter(pk=row.pk, signature="")
                .update(signature=one.signature, at=one.committed_at)
            ):
                WrittenLines.objects.bulk_create(
                    WrittenLines(
                        commit=row,
                        at=one.committed_at,
                        file=added.file,
                        renamed_from=added.renamed_from,
                        marks=" ".join(added.marks),
                    )
                    for added in one.files
                )
    return made.tops


def _row(place: Place, commit: str, at: int) -> CommitRecord:
    own = {"project": place.project, "worktree_id": place.worktree_id, "commit": commit}
    return CommitRecord.objects.get_or_create(**own, defaults={"at": at})[0]


def note_own_commit(place: Place, folder: str, commit: str, *, by: str, author: Author | None) -> None:
    row = _row(place, commit, int(time.time()))
    place.commits().filter(pk=row.pk).update(committed_by=by, author=author)
    with contextlib.suppress(*HOST_FAILURES):  # its landing reads it, if nothing has before
        read_commits(place, folder)


def before_removal(worktree: Worktree) -> None:
    """A worktree's reflog goes with its folder."""
    with contextlib.suppress(*HOST_FAILURES):
        read_commits(Place(worktree.project, worktree))


def read_turn(turn: TurnRecord) -> None:
    record = turn.author.record
    is_reachable = nodes.is_online(turn.host_id)
    if turn.host_id and is_reachable:
        fetching.fetch(turn.host_id, [turn.author.claude_session_id])
    writes, tops = _writes(turn), []
    project = Project.objects.filter(pk=record.project_id).first()
    has_committed = False
    if project and (writes.edits or writes.commit_spans):
        place = Place(project, Worktree.objects.filter(pk=record.worktree_id).first())
        tops = [str(place.worktree.path)] if place.worktree else []
        if is_reachable:
            tops = read_commits(place, turn.folder)
        spans = writes.commit_spans
        has_committed = any(
            place.commits().filter(at__range=(int(start), int(end))).exists() for start, end in spans
        )
    edits = [
        WrittenLines(turn=turn, at=edit.at, file=line_marks.digest(path), marks=" ".join(edit.marks))
        for edit in writes.edits
        if (path := _within(edit.path, tops))
    ]
    found = {"last_command": writes.last_command, "commit_spans": writes.commit_spans}
    changed = {"has_changed": True} if edits or has_committed else {}
    with transaction.atomic():
        if TurnRecord.objects.filter(pk=turn.pk, is_read=False).update(is_read=True, **found, **changed):
            WrittenLines.objects.bulk_create(edits)


def _within(path: str, tops: list[str]) -> str:
    file = PurePosixPath(path)
    return next((str(file.relative_to(top)) for top in tops if file.is_relative_to(top)), "")


def _writes(turn: TurnRecord) -> Writes:
    writes, conversation_id = Writes(), turn.author.claude_session_id
    try:
        _read_into(writes, conversations.transcript(conversation_id), turn, turn.start_offset)
        for agent in conversations.sub_agents(conversation_id) if writes.has_sub_agents else ():
            _read_into(writes, agent.transcript, turn, 0)
    except Refusal:  # it is gone, so the turn may have written anything
        writes.last_command = turn.ended
    return writes


def _read_into(writes: Writes, transcript: Transcript, turn: TurnRecord, offset: int) -> None:
    timed = (
        (moment.timestamp(), line) for line in transcript.lines(offset) if (moment := written_at(line.record))
    )
    for at, line in itertools.takewhile(lambda pair: pair[0] <= turn.ended + 1, timed):
        for message in line.messages if turn.started <= at <= turn.ended else ():
            writes.note(message, at, folder_of(line.record))


def _unread_turns() -> QuerySet[TurnRecord]:
    """An offline host's wait for it. Of one that is gone for good, the mirror is read."""
    offline = Host.objects.filter(state=Host.State.OFFLINE).exclude(phase=Host.Phase.GONE)
    unread = TurnRecord.objects.filter(is_read=False).exclude(host_id__in=offline.values("pk"))
    return unread.select_related("author__record")


def _unread_landings() -> QuerySet[Worktree]:
    unread = LandedWork.objects.filter(is_read=False).values("worktree_id")
    return Worktree.objects.filter(pk__in=unread).select_related("project")


def _read_turns(turns: QuerySet[TurnRecord]) -> None:
    for turn in turns:
        try:
            read_turn(turn)
        except Refusal as refusal:
            logger.info("A turn of session %s will be traced later: %s", turn.author.session_id, refusal)


def _read_landing(worktree: Worktree) -> None:
    unread = list(LandedWork.objects.filter(worktree_id=worktree.pk).values_list("pk", flat=True))
    with contextlib.suppress(*HOST_FAILURES):
        read_commits(Place(worktree.project, worktree))
        LandedWork.objects.filter(pk__in=unread).update(is_read=True)


def catch_up(project_ids: list[int]) -> None:
    """Does at once what the tracer has yet to do for some projects."""
    _read_turns(_unread_turns().filter(author__record__project_id__in=project_ids))
    for worktree in _unread_landings().filter(project__in=project_ids):
        _read_landing(worktree)


def _step() -> float:
    hosts = set(_unread_turns().order_by().values_list("host_id", flat=True).distinct())
    for host_id in hosts:
        _lanes.run(host_id, "turns", functools.partial(_read_turns, _unread_turns().filter(host_id=host_id)))
    landed = list(_unread_landings())
    for worktree in landed:
        _lanes.run(worktree.host_id, worktree.pk, functools.partial(_read_landing, worktree))
    return RETRY_S if hosts or landed else IDLE_S


class TurnTracer(changes.Reactor):
    """Reads each turn that has ended, and each worktree that has landed."""

    topics = frozenset([HOSTS_TOPIC])


tracer = TurnTracer("tracer of turns", _step, gather_s=0.5)
