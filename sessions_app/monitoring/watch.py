"""Follows one running launch: its holder, its activity, its transcript and its queue."""

import contextlib
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from django.utils import timezone

from claude_code.config_folder.status import Status, find_status, read_status
from claude_code.hooks import hook_proof
from claude_code.terminal import screen
from common.errors import NotFound
from core import changes, nodes
from node.accounts import daemon
from node.holder import client as holder
from node.launches import presence
from node.launches.data import Presence
from node.launches.places import Places
from sessions_app import conversations, locks
from sessions_app.launch import ending, policy
from sessions_app.models import SESSIONS_TOPIC, QueuedPrompt, Session
from sessions_app.monitoring import slow_start
from sessions_app.monitoring.login_gate import LoginGate
from sessions_app.monitoring.slow_start import SlowStart
from sessions_app.queue.delivery import Courier

Activity = Session.Activity

EAGER_S = 0.025
CALM_S = 0.25
EAGER_FOR_S = 10  # after a launch or a change to the queue
PROBE_S = 2.0
UNRESPONSIVE_PAUSE_S = 10
RECORD_LAG_S = 0.25  # the transcript trails the status file
AFTER_FAILURE_S = 4.0
HOOKS_RUN_WITHIN_S = 8.0  # of the CLI being idle

HoldSource = Callable[[], Mapping[int, str]]

_hold_sources: list[HoldSource] = []


def register_hold(source: HoldSource) -> None:
    """`source` gives a reason for each session id that a hook holds, which its status file does not show.

    Such a session is `waiting`, and is typed no prompt. Announce SESSIONS_TOPIC when a hold begins or ends.
    """
    _hold_sources.append(source)


def holds() -> dict[int, str]:
    return {session_id: reason for source in _hold_sources for session_id, reason in source().items()}


class Watch:
    def __init__(self, session: Session) -> None:
        assert session.launch_id is not None
        self.session = session
        self.pending: list[QueuedPrompt] = []
        self.due_at = 0.0
        self._hold = ""
        self._places = Places(nodes.local().home, str(session.launch_id))
        self._holder = holder.Holder(self._places.socket)
        self._courier = Courier(self._holder, Path(session.last_launch.config_dir))
        self._slow_start = SlowStart()
        self._follower = conversations.Follower()
        is_routed = bool(session.provider_override) or session.is_attached
        self._login = LoginGate(session.resolved_account_id, is_open=is_routed)
        self._cli_pid: int | None = None
        self._is_ready = False  # logged in, and the input box has been seen
        self._has_worked = False
        self._hooks_due_at: float | None = None
        self._probed_at = 0.0
        self._eager_until = time.monotonic() + EAGER_FOR_S

    def update(self, session: Session, pending: list[QueuedPrompt]) -> None:
        if [prompt.typing_key for prompt in pending] != [prompt.typing_key for prompt in self.pending]:
            self._eager_until = time.monotonic() + EAGER_FOR_S
            self.due_at = 0.0
        if session.last_launch.pid != self.session.last_launch.pid:
            self.due_at = 0.0
        self.session, self.pending = session, pending

    def hold(self, reason: str) -> None:
        if reason != self._hold:
            self._hold, self.due_at = reason, 0.0

    def step(self) -> None:
        pause = CALM_S
        try:
            self._check_alive()
            if not self.session.is_shell:
                self._observe()
                is_awaited = self.session.activity == Activity.STARTING or bool(self.pending)
                if is_awaited and time.monotonic() < self._eager_until:
                    pause = EAGER_S
        except (holder.HolderTimeout, holder.HolderIncompatible):
            pause = UNRESPONSIVE_PAUSE_S  # each try holds up the other sessions
        except holder.HolderGone:
            if presence.of_unreached(self._places) is Presence.ENDED:
                self._finish()
        self.due_at = time.monotonic() + pause

    def _check_alive(self) -> None:
        if self.session.last_launch.pid is None:
            raise holder.HolderGone("It is still starting, or the server died while it was.")
        if time.monotonic() - self._probed_at > PROBE_S or not self._places.socket.exists():
            self._holder.has_typed("")
            self._probed_at = time.monotonic()

    def _finish(self) -> None:
        # A launch or a stop in progress holds the lock, and announces its own outcome.
        with contextlib.suppress(locks.Busy, NotFound), locks.holding(self.session.pk, wait=False) as row:
            if row.is_running and (row.launch_id, row.last_launch.pid) == (
                self.session.launch_id,
                self.session.last_launch.pid,
            ):
                ending.finish(row)

    def _observe(self) -> None:
        self._login.check()
        status = self._status()
        if status and status.conversation_id != self.session.claude_session_id:
            self._follower.switch(self.session, status.conversation_id)
        if status and not self._hooks_are_proven(status):
            return
        activity, waiting_for = self._activity(status)
        if status:
            self._follower.read(self.session)
        may_type = self._is_ready and not self._hold and not self._may_soon_be_held(status)
        self._courier.step(self.pending, status, is_ready=may_type)
        if status and activity == Activity.IDLE and self._courier.turn_is_due(status):
            activity = Activity.WORKING
        if self._hold and activity != Activity.WAITING:
            activity, waiting_for = Activity.WAITING, self._hold
        if (activity, waiting_for) != (self.session.activity, self.session.waiting_for):
            self._record(activity, waiting_for)

    def _hooks_are_proven(self, status: Status) -> bool:
        """Whether the launch may go on. One that relies on hooks is stopped if the CLI does not run them."""
        if self._is_ready or not hook_proof.is_outstanding(self._places.runtime):
            return True
        if status.activity == Activity.WAITING:  # a dialog comes before the first hook
            self._hooks_due_at = None
            return True
        self._hooks_due_at = self._hooks_due_at or time.monotonic() + HOOKS_RUN_WITHIN_S
        if time.monotonic() > self._hooks_due_at:
            with contextlib.suppress(locks.Busy, NotFound), locks.holding(self.session.pk, wait=False) as row:
                if row.is_running and row.launch_id == self.session.launch_id:
                    ending.refuse(row, policy.HOOKS_DID_NOT_RUN)
        return False

    def _may_soon_be_held(self, status: Status | None) -> bool:
        """A failed turn's hook arrives after the CLI is idle, and the next prompt would fail the same way."""
        self._has_worked |= status is not None and status.activity == Activity.WORKING
        has_just_ended = self._has_worked and status and 0 <= time.time() - status.changed_at < RECORD_LAG_S
        return bool(has_just_ended) or time.time() - self._follower.failed_at < AFTER_FAILURE_S

    def _status(self) -> Status | None:
        session = self.session
        assert session.last_launch.pid is not None
        assert session.last_launch.started_at is not None
        config_dir, since = Path(session.last_launch.config_dir), session.last_launch.started_at.timestamp()
        if session.is_attached:
            return daemon.status_of(config_dir, session.last_launch.daemon_short)
        if self._cli_pid and (status := read_status(config_dir, self._cli_pid, since=since)):
            return status
        status = find_status(config_dir, session.last_launch.pid, since=since)
        self._cli_pid = status.pid if status else self._cli_pid
        return status

    def _activity(self, status: Status | None) -> tuple[str, str]:
        unchanged = (self.session.activity, self.session.waiting_for)
        if status is None:
            if self._is_ready:  # the file is being rewritten, or the CLI is leaving
                return unchanged
            text = self._holder.screen().text
            if dialog := screen.startup_dialog(text):
                self._slow_start = SlowStart()  # the time that a person takes does not count
                return Activity.WAITING, dialog
            return self._starting(text, has_status=False)
        if status.activity == Activity.IDLE and not self._is_ready:
            # A CLI says idle just before some dialogs, and before some failures.
            if self._login.is_logged_out:
                return Activity.WAITING, screen.LOGIN
            shown = self._holder.screen()
            has_input_box = screen.draft(shown.text, shown.bright) is not None
            self._is_ready = self._login.is_open and has_input_box
            if not has_input_box and (self.session.activity == Activity.STARTING or self._has_stalled()):
                return self._starting(shown.text, has_status=True)
            if not self._is_ready and self.session.activity == Activity.STARTING:
                return unchanged
        return status.activity, status.waiting_for[:200] if status.activity == Activity.WAITING else ""

    def _starting(self, text: str, *, has_status: bool) -> tuple[str, str]:
        reason = self._slow_start.reason(text, has_status=has_status, now=time.monotonic())
        return (Activity.WAITING, reason[:200]) if reason else (Activity.STARTING, "")

    def _has_stalled(self) -> bool:
        return self.session.waiting_for.startswith(slow_start.PREFIX)

    def _record(self, activity: str, waiting_for: str) -> None:
        same_launch = Session.objects.filter(
            pk=self.session.pk, launch_id=self.session.launch_id, status=Session.Status.RUNNING
        )
        same_launch.update(activity=activity, waiting_for=waiting_for, activity_since=timezone.now())
        self.session.activity, self.session.waiting_for = activity, waiting_for
        changes.announce(SESSIONS_TOPIC)
