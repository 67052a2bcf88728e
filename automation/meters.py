"""A session's spending, read from its transcripts and its events while it runs."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Container, Iterator

from automation.budgets import limits
from claude_code.hooks import status_line
from claude_code.hooks.pausing import Checkpoint
from claude_code.telemetry import spool
from common.errors import Conflict, Refusal, Unavailable
from core import nodes
from core.models import Conversation
from node.wire.data import HostUnreachable
from sessions_app.hook_server import HookCall
from sessions_app.models import Session
from transcripts.mirror import fetching, originals, places
from usage import reports
from usage.attribution import Payers
from usage.live import LiveTally, Spend
from usage.models import Attribution
from usage.totals import Priced

logger = logging.getLogger(__name__)

LOOK_S, HOST_LOOK_S = 0.005, 0.05
MIRRORED_WITHIN_S = 60.0
WRITTEN_WITHIN_S = 5.0
HEARD_WITHIN_S = 2.0
RECONCILE_S = 10.0

_meters: dict[int, "SpendMeter"] = {}
_choosing = threading.Lock()


class SpendMeter:
    """Counts what a session has spent in one launch as it runs, and in the earlier ones."""

    def __init__(self, session: Session) -> None:
        self.launch_id = session.launch_id
        self._session_id = session.pk
        self._lock = threading.Lock()
        self._host_id, folder = session.last_launch.host_id, session.last_launch.config_dir
        if self._host_id is not None:
            folder = places.config_dir(self._host_id, session.resolved_account_id or 0)
        self._tally = LiveTally(session.launch_id, folder, self._host_id)
        self._unmirrored = ""  # why a spend check gave up waiting for the mirror
        self._failing_since: float | None = None
        self._compactions_awaited = 0
        self._reconcile_at = 0.0
        self._misses_responses = False  # a hook told of one that no transcript has

    @property
    def is_blind(self) -> bool:
        """Whether the CLI is writing no transcript at all."""
        with self._lock:
            return self._misses_responses and not self._tally.has_recorded_response()

    @property
    def is_ahead(self) -> bool:
        """Whether the ledger lacked a response of these when they were last compared."""
        return self._tally.is_ahead

    def pieces(self) -> tuple[Payers, list[Priced]]:
        """What the last `read` counted, in slices that each have one payer."""
        with self._lock:
            payers = Payers(Attribution.objects.filter(claude_session_id__in=self._tally.conversation_ids))
            return payers, self._tally.pieces(payers)

    @property
    def failing_host_id(self) -> int | None:
        """Its host, if `require_mirrored` would wait for that."""
        return self._host_id if self._unmirrored else None

    def read(self, session: Session) -> Spend:
        with self._lock:
            self._add_conversations(session)
            if time.monotonic() >= self._reconcile_at:
                self._tally.reconcile()
                self._reconcile_at = time.monotonic() + RECONCILE_S
            else:
                self._tally.read()
            return self._tally.spend()

    def require_mirrored(self) -> None:
        """Refuses if a spend check could not be counted, and the mirror still cannot be fetched."""
        if self._unmirrored:
            with contextlib.suppress(Refusal):
                self._fetch()
        if self._unmirrored:
            raise Conflict(f"Its transcript cannot be copied from its host. {self._unmirrored}")

    def await_response(self, session: Session, checkpoint: Checkpoint) -> None:
        """Waits until the response that led to a checkpoint has been counted.

        If a host's mirror cannot be fetched, it raises, and the hook calls again. After a while it returns
        instead, and `require_mirrored` refuses.
        """
        try:
            self._await_response(session, checkpoint)
        except Refusal as refusal:
            if self._host_id is None:
                raise
            self._failing_since = self._failing_since or time.monotonic()
            has_time = time.monotonic() < self._failing_since + MIRRORED_WITHIN_S
            if isinstance(refusal, Unavailable) and has_time:
                raise
            self._unmirrored = str(refusal)

    def _await_response(self, session: Session, checkpoint: Checkpoint) -> None:
        with self._lock:
            self._add_conversations(session)
            if checkpoint.conversation_id:  # after a /clear, the hook is the first to know
                self._tally.conversation_ids.add(checkpoint.conversation_id)
        tally = self._tally
        if not self._wait(lambda: tally.landmarks.claim(checkpoint), WRITTEN_WITHIN_S):
            if not self._misses_responses:
                logger.warning("A response of session %s is missing from its transcript", session.pk)
            self._misses_responses = True
        self._await_events(lambda: checkpoint.asking_call_ids <= tally.events.finished_calls)
        if checkpoint.follows_compaction:
            self._await_events(lambda: len(tally.compactions) > self._compactions_awaited)
            self._compactions_awaited = len(tally.compactions)

    def read_after_turn(self, session: Session) -> Spend:
        """As `read`, once the events of the turn that has just ended have come."""
        self.read_at_end(session)
        with self._as_far_as_mirrored():
            self._await_events(
                lambda: self._tally.events.heard_until >= self._tally.landmarks.last_answered_at() - 0.001
            )
        return self.read(session)

    def read_at_end(self, session: Session) -> Spend:
        """As `read`, with a host's last lines."""
        with self._lock:
            self._add_conversations(session)
        with self._as_far_as_mirrored():
            self._fetch()
        return self.read(session)

    @contextlib.contextmanager
    def _as_far_as_mirrored(self) -> Iterator[None]:
        """For a cost that is only shown. It is worth waiting for a host that is offline, but for no other."""
        try:
            yield
        except Refusal as refusal:
            if self._host_id is None:
                raise
            if originals.not_lost({self._host_id}) and not nodes.is_online(self._host_id):
                raise HostUnreachable(str(refusal)) from refusal

    def _fetch(self) -> None:
        """Waits until the mirror has all that the host has at this moment."""
        if self._host_id is not None:
            with self._lock:
                conversation_ids = sorted(self._tally.conversation_ids)
            fetching.fetch(self._host_id, conversation_ids, str(self.launch_id))
            self._unmirrored, self._failing_since = "", None

    def _await_events(self, have_come: Callable[[], bool]) -> None:
        """Waits for events, which the CLI sends a moment late, unless this launch has never sent any."""
        with self._lock:
            is_due = self._tally.events.heard_until and not have_come()
        if is_due:
            self._wait(have_come, HEARD_WITHIN_S)

    def _wait(self, is_there: Callable[[], bool], longest_s: float) -> bool:
        """Gives up only after a look that began past `longest_s`, so that a slow mirror hides nothing."""
        deadline = time.monotonic() + longest_s
        while True:
            is_last_look = time.monotonic() > deadline
            self._fetch()
            with self._lock:
                self._tally.read()
                if is_there():
                    return True
            if is_last_look:
                return False
            time.sleep(LOOK_S if self._host_id is None else HOST_LOOK_S)

    def _add_conversations(self, session: Session) -> None:
        if session.claude_session_id not in self._tally.conversation_ids:
            linked = Conversation.objects.filter(session_id=self._session_id).values_list("pk", flat=True)
            self._tally.conversation_ids |= {session.claude_session_id, *linked} - {""}


def of(session: Session) -> SpendMeter:
    with _choosing:
        meter = _meters.get(session.pk)
        if meter is None or meter.launch_id != session.launch_id:
            meter = _meters[session.pk] = SpendMeter(session)
        return meter


def failing_host_of(session_id: int) -> int | None:
    return meter.failing_host_id if (meter := _meters.get(session_id)) else None


def on_status_line(call: HookCall) -> None:
    """Keeps the CLI's own total for a limited session, in case its events are lost or go elsewhere."""
    session, usd = call.session, status_line.total_cost(call.payload)
    if session.last_launch.can_pause and usd is not None and limits.of(session):
        total = spool.RunningTotal(str(call.payload.get("session_id"))[:36], call.asked_at, usd)
        node, account_id = session.last_launch.node, session.resolved_account_id or 0
        node.mirror.add_total(str(session.launch_id), account_id, total)


def spend_of(session: Session) -> Spend:
    """What a session has spent, for showing. One that has no meter is not read just for that."""
    if session.pk in _meters:
        return of(session).read(session)
    summary = reports.of_session(session.pk)
    return Spend(summary.totals.cost_usd or 0.0, summary.totals.requests, tuple(summary.unpriced_models))


def keep_only(session_ids: Container[int]) -> None:
    for session_id in list(_meters):
        if session_id not in session_ids:
            _meters.pop(session_id, None)
