"""Looks at one launch, and makes an Observation of what it finds."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path

from claude_code.config_folder import status as status_file
from claude_code.config_folder.status import Activity, Status
from claude_code.hooks import hook_proof
from claude_code.terminal import screen, trust_dialogs
from claude_code.transcript.turns import TranscriptTurn
from node.accounts import daemon, status_files
from node.holder import client as holder
from node.launches import lifecycle, presence
from node.launches.data import Presence
from node.launches.places import Places
from node.observing import trust, turn_ends
from node.observing.data import InputBox, Observation, Target
from node.observing.input_box import DraftTracker
from node.observing.login_check import LoginCheck
from node.observing.startup import Doing, Sight, Startup
from node.observing.transcript import TranscriptFollower


def status_of(target: Target) -> Status | None:
    if target.daemon_short:
        return daemon.status_of(Path(target.config_dir), target.daemon_short)
    return status_files.find(Path(target.config_dir), target.pid)


class Observer:
    """Remembers what the earlier looks found. It is for one thread at a time."""

    def __init__(self, target: Target, places: Places, login: LoginCheck) -> None:
        self.target = replace(target, started_at=lifecycle.started_at(places) or target.started_at)
        was = Activity.WORKING if target.was_working else Activity.IDLE
        self.latest = Observation(target.launch_id, activity=was if target.was_ready else Activity.STARTING)
        self.transcript = TranscriptFollower(Path(target.config_dir))
        self.screen_version: int | None = None  # None with a holder that cannot tell of changes
        self.screen_text: str | None = None
        self.watched_until = 0.0  # by the steady clock. A shell's screen is read only until then.
        self.draft: str | None = None
        self.trust_dialog: trust_dialogs.TrustDialog | None = None
        self.status: Status | None = None
        self.drafts = DraftTracker(target.unanswered_prompt)
        self.is_settling = False  # the next look may find more, though nothing happens
        self.terminal = holder.Holder(places.socket)
        self._places = places
        self._login = login
        self._startup = Startup(is_ready=target.was_ready)
        self._rest = turn_ends.RestTimer()
        self._retrying_in: tuple[str, int] | None = None  # a turn's key, and its count of responses

    def folders(self) -> set[str]:
        """Where the files are whose changes matter."""
        if self.target.is_shell:
            return set()
        found = (Path(self.target.config_dir, status_file.FOLDER), self.transcript.folder)
        return {str(folder) for folder in found if folder}

    def is_own_file(self, name: str) -> bool:
        return self.status is None or Path(name).stem in (str(self.status.pid), self.status.conversation_id)

    def is_resting(self) -> bool:
        """Whether the holder will tell of whatever happens next. An agent draws before it does anything."""
        if self.target.is_shell:
            return self.screen_text is None or self.screen_version is not None
        return self.latest.is_at_rest and self.screen_version is not None

    def look(self) -> Observation:
        self.is_settling = False
        try:
            self.latest = self._look_at_shell() if self.target.is_shell else self._look_at_agent()
        except (holder.HolderTimeout, holder.HolderIncompatible, OSError):
            self.latest = replace(self.latest, presence=Presence.UNKNOWN, is_at_rest=False)
        except holder.HolderGone:
            found = presence.of_unreached(self._places)
            self.latest = replace(self.latest, presence=found, is_at_rest=False)
        return self.latest

    def last_turns(self) -> Observation:
        """The turns of a launch whose program has ended. One that cannot be read counts as interrupted."""
        with contextlib.suppress(OSError):
            self._follow(None)
            self.transcript.read()
        self.transcript.close_turn()
        return self._with_transcript(replace(self.latest, presence=Presence.ENDED))

    def forget_turns(self, keys: list[str]) -> None:
        self.transcript.ended = [turn for turn in self.transcript.ended if turn.key not in keys]
        self.latest = replace(self.latest, ended_turns=tuple(self.transcript.ended))

    def _look_at_shell(self) -> Observation:
        if time.monotonic() < self.watched_until:
            shown = self.terminal.screen()
            self.screen_version, self.screen_text = shown.version, shown.text
        else:
            self.terminal.has_typed("")
            self.screen_version = self.screen_text = None
        return Observation(self.target.launch_id, activity=Activity.IDLE)

    def _look_at_agent(self) -> Observation:
        """The status is read first, so that the screen and the transcript are no older than it."""
        now, status = time.monotonic(), status_of(self.target)
        shown = self.terminal.screen()
        self.screen_version, self.draft = shown.version, screen.draft(shown.text, shown.bright)
        self.screen_text = shown.text
        hindrance = None if self._startup.is_ready else self._hindrance(status, shown.text, now)
        # Only before the CLI has a status, when nothing on the screen can be an agent's own words.
        self.trust_dialog = trust_dialogs.read(shown.text) if hindrance and not status else None
        # It is drawn a moment before the first status. Storing it then would delay the first prompt.
        mode = screen.permission_mode(shown.text) if status or self.status else ""
        seen = replace(
            self.latest,
            presence=Presence.ALIVE,
            trust=trust.question_of(self.trust_dialog, self.target.cwd) if self.trust_dialog else None,
            is_at_rest=False,
            hooks_failed=self._startup.hooks_failed,
            permission_mode=mode or self.latest.permission_mode,
        )
        has_limit_menu = screen.has_limit_menu(shown.text)
        if status:  # it has none while the file is being rewritten, or as the CLI leaves
            self.status = status
            self._follow(status)
            self.transcript.read()
            seen = self._with_status(seen, status, has_limit_menu, now)
        if hindrance:
            seen = replace(seen, activity=hindrance.activity, waiting_for=hindrance.waiting_for)
        self.is_settling |= seen.activity == Activity.STARTING
        input_box = self.drafts.input_box(self.draft, status if seen.is_at_rest else None)
        return replace(
            self._with_transcript(seen),
            dialog=screen.dialog_text(shown.text) if seen.activity == Activity.WAITING else "",
            input_box=InputBox.LIMIT_MENU if has_limit_menu else input_box,
            is_retrying_at_limit=self._is_retrying(self.transcript.open_turn, shown.text),
        )

    def _hindrance(self, status: Status | None, text: str, now: float) -> Doing | None:
        sight = Sight(
            status,
            text,
            has_input_box=self.draft is not None,
            has_limit_menu=screen.has_limit_menu(text),
            is_logged_in=self._login.is_logged_in(),
            hooks_are_unproven=(self._places.runtime / hook_proof.MARKER_FILE).exists(),
        )
        return self._startup.hindrance(sight, now)

    def _follow(self, status: Status | None) -> None:
        """Begins where the server had got to, and goes on to the conversation that the CLI is in."""
        target, transcript = self.target, self.transcript
        if not transcript.conversation_id:
            is_current = status is not None and status.conversation_id == target.conversation_id
            since = max(target.started_at, status.conversation_since if status and is_current else 0.0)
            transcript.switch_to(target.conversation_id, since=since, read_until=target.read_until)
        if status and status.conversation_id != transcript.conversation_id:
            transcript.switch_to(
                status.conversation_id, since=max(status.conversation_since, target.started_at)
            )

    def _with_status(
        self, seen: Observation, status: Status, has_limit_menu: bool, now: float
    ) -> Observation:
        """A turn's end and the change to idle are told in one observation, so that they always agree."""
        activity = Activity.IDLE if has_limit_menu else status.activity
        turn = self.transcript.open_turn
        if turn:
            self.drafts.note_turn(turn)
        rested_s = self._rest.rested_for(status, turn, now)
        if turn and turn_ends.is_over(turn, activity, self.draft, rested_s):
            self.transcript.close_turn()
        seen = replace(seen, cwd=status.cwd)
        is_in_turn = self.transcript.open_turn is not None
        has_caught_up = rested_s >= turn_ends.TRANSCRIPT_LAG_S or self._is_untouched(status)
        self.is_settling = activity != Activity.WORKING and not has_caught_up
        if activity != Activity.IDLE:
            waiting_for = status.waiting_for if activity == Activity.WAITING else ""
            return replace(seen, activity=activity, waiting_for=waiting_for)
        if is_in_turn:
            return replace(seen, activity=Activity.WORKING, waiting_for="")
        if not has_caught_up:
            return seen
        return replace(seen, activity=activity, waiting_for="", is_at_rest=self._startup.is_ready)

    def _is_untouched(self, status: Status) -> bool:
        """Whether the CLI has never been given a prompt, so that there is no transcript to wait for."""
        return not status.was_prompted and self.latest.activity != Activity.WORKING

    def _with_transcript(self, seen: Observation) -> Observation:
        transcript = self.transcript
        return replace(
            seen,
            conversation_id=transcript.conversation_id,
            model=transcript.model,
            transcript_bytes=transcript.size,
            open_turn=transcript.open_turn,
            ended_turns=tuple(transcript.ended),
        )

    def _is_retrying(self, turn: TranscriptTurn | None, text: str) -> bool:
        """The CLI's note comes and goes, so it stands until the turn has another response or ends."""
        progress = (turn.key, turn.responses) if turn else None
        if progress and screen.is_retrying_at_limit(text):
            self._retrying_in = progress
        return progress is not None and progress == self._retrying_in
