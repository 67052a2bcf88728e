"""One thread that records how each task and run is doing, and hands out the queued tasks."""

import contextlib
import functools
import logging
import threading
from collections.abc import Iterator
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import connections, transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts_app.models import QUOTA_TOPIC
from automation import costs, denials, endings, facts, meters, polling, progress, runs, unattended
from automation.models import TASKS_TOPIC, Run, Task, Work
from automation.progress import Progress
from claude_code.transcript.records import storable
from common.errors import NotFound
from core import changes, kept_queries
from core.lanes import Lanes
from inbox.models import INBOX_TOPIC
from node.wire.data import HostUnreachable
from personas.models import TOPIC as PERSONAS_TOPIC
from sessions_app import locks
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, QueuedPrompt, Session, Turn
from sessions_app.monitoring import observations

logger = logging.getLogger(__name__)

State = Work.State

BUSY_S = 1.0  # no topic tells of a deadline, or of a hook that the cap holds
CALM_S = 5.0  # nor of the end of a session's rest, or of an account's limit
UNUSED_S = 60.0

_any_work = kept_queries.any_of(
    lambda: Session.objects.filter(status=Session.Status.RUNNING, polling=True),
    lambda: Task.objects.filter(Q(finished_at=None) | Q(state=State.QUEUED)),
    lambda: Run.objects.filter(finished_at=None),
)


class WorkMonitor(changes.Reactor):
    topics = {SESSIONS_TOPIC, PROMPTS_TOPIC, TASKS_TOPIC, PERSONAS_TOPIC, QUOTA_TOPIC, INBOX_TOPIC}

    def __init__(self) -> None:
        super().__init__("work monitor", self._tick, gather_s=0.1)
        self._endings: dict[Task | Run, threading.Thread] = {}
        self._lanes = Lanes("work monitor of a host")  # a cost at the end is fetched from there

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with observations.listening(self.wake, polling.is_free), super().running():
            yield

    def _tick(self) -> float:
        if not (self._endings or _any_work()):
            return UNUSED_S
        _reopen_tasks()
        under_way: list[Task | Run] = [
            *Task.objects.filter(Q(state=State.RUNNING) | Q(is_ending=True), finished_at=None).defer("text"),
            *Run.objects.filter(finished_at=None),
        ]
        self._endings = {work: thread for work, thread in self._endings.items() if thread.is_alive()}
        sessions = Session.objects.filter(pk__in=[work.session_id for work in under_way])
        hosts = dict(sessions.values_list("pk", "launch__host"))
        for work in under_way:
            try:
                if (host_id := hosts.get(work.session_id or 0)) and not work.is_ending:
                    self._lanes.run(host_id, work, functools.partial(self._follow_afresh, work))
                else:
                    self._follow(work)
            except DatabaseFailure:
                raise
            except HostUnreachable:
                continue
            except Exception:  # one session's trouble must not stop the others
                logger.exception("Could not follow %s %s", work._meta.model_name, work.pk)
        were_queued = polling.hand_out()
        if under_way:
            return BUSY_S
        return CALM_S if were_queued else UNUSED_S

    def _follow_afresh(self, work: Task | Run) -> None:
        unchanged = type(work).objects.filter(pk=work.pk, state=work.state, finished_at=None, is_ending=False)
        if present := unchanged.first():
            with contextlib.suppress(HostUnreachable):
                self._follow(present)

    def _follow(self, work: Task | Run) -> None:
        if work.is_ending:
            self._put_away(work)
            return
        if isinstance(work, Task) and work.session_id and not work.launch_id:
            return  # `launching` has it
        try:
            with locks.holding(work.session_id or 0, wait=False) as session:
                if session.is_preparing():
                    return
                if isinstance(work, Run) and work.state == State.QUEUED:
                    if cut_short := Run.objects.filter(pk=work.pk, state=State.QUEUED).first():
                        runs.adopt(cut_short, session)  # the server died during its launch
                    return
                _record(work, progress.of(facts.of(work, session)), session)
        except NotFound:
            _record(work, Progress(State.INTERRUPTED, "Its session was deleted."), None)
        except locks.Busy:  # a launch or a stop, which announces its end
            pass

    def _put_away(self, work: Task | Run) -> None:
        """Stops a session on a thread of its own, since that can take seconds."""

        def end() -> None:
            try:
                with contextlib.suppress(HostUnreachable):  # a later tick tries again
                    endings.put_away(work)
            finally:
                connections.close_all()

        if work not in self._endings:
            self._endings[work] = threading.Thread(target=end, name="ending of work", daemon=True)
            self._endings[work].start()


def _reopen_tasks() -> None:
    """A task that failed or was interrupted runs again when a person has its session take the turn up."""
    running = Session.objects.filter(status=Session.Status.RUNNING, polling=True)
    is_coming = Q(state__in=QueuedPrompt.UNSENT) | Q(session__launch__typed_prompt=F("pk"))
    coming = QueuedPrompt.objects.filter(is_coming, session__in=running, kind=QueuedPrompt.Kind.GO_ON)
    finished = running.filter(last_turn__outcome=Turn.Outcome.DONE).values("last_turn__origin")
    taken_up = Task.objects.filter(
        Q(prompt__in=coming.values("continues")) | Q(prompt__in=finished),
        state__in=(State.FAILED, State.INTERRUPTED),
        launches=False,
    )
    for task in taken_up.only("session"):
        if not Task.objects.filter(session=task.session_id, state=State.RUNNING).exists():
            taken_up.filter(pk=task.pk).update(state=State.RUNNING, finished_at=None, detail="")
            changes.announce(TASKS_TOPIC)


def _record(work: Task | Run, seen: Progress, session: Session | None) -> None:
    fields = _of_unattended(work, seen) if work.unattended else _of_attended(work, seen)
    fields["answer"] = storable(seen.answer)
    if session and session.is_running and not seen.is_final:  # a move to another account resumes it
        fields["launch_id"] = session.launch_id
    if all(getattr(work, name) == value for name, value in fields.items()):
        return
    if session:
        meter = meters.of(session)
        spend = (
            meter.read_after_turn(session) if seen.is_final and session.is_running else meter.read(session)
        )
        fields["cost_usd"] = costs.of(work, session, spend, is_over=seen.is_final)
        if work.unattended and fields["is_ending"]:
            fields |= _denials(work, Progress(fields["state"], fields["detail"]), session)
    with transaction.atomic():
        # A purge or a person may have ended it meanwhile, and its answer must not come back.
        type(work).objects.filter(pk=work.pk, finished_at=None, is_ending=False).update(**fields)
        if isinstance(work, Task) and seen.is_final:  # from now on, only a retry sends it again
            QueuedPrompt.objects.filter(pk=work.prompt_id or 0).exclude(state="confirmed").delete()
        changes.announce(TASKS_TOPIC, *([PROMPTS_TOPIC] if seen.is_final else []))


def _of_attended(work: Task | Run, seen: Progress) -> dict[str, Any]:
    if seen.is_final:
        return {"state": seen.state, "detail": seen.detail, "finished_at": timezone.now()}
    return {"state": seen.state if isinstance(work, Run) else State.RUNNING, "detail": seen.detail}


def _of_unattended(work: Task | Run, seen: Progress) -> dict[str, Any]:
    is_late = work.deadline is not None and timezone.now() >= work.deadline
    outcome = progress.of_unattended(seen, waits=work.wait_in_inbox, is_late=is_late)
    is_ending = outcome.state != State.RUNNING
    state = outcome.state if is_ending or isinstance(work, Task) else seen.state
    return {"state": state, "detail": outcome.detail, "is_ending": is_ending}


def _denials(work: Task | Run, outcome: Progress, session: Session) -> dict[str, Any]:
    """All that the work was denied, and the outcome that follows from that."""
    work.refresh_from_db(fields=["denied"])
    denied = unattended.joined(work.denied, denials.unasked(session, by_hooks_too=not work.wait_in_inbox))
    outcome = progress.with_denials(outcome, [] if work.tolerate_denials else denied)
    return {"denied": denied, "state": outcome.state, "detail": outcome.detail}
