"""Runs one launch's observer: when its screen or one of its files changes, and slowly besides."""

import contextlib
import functools
import logging
import os
import select
import threading
import time
from collections.abc import Callable, Iterator

from claude_code.config_folder.status import Activity
from claude_code.terminal import screen
from node.holder import client as holder
from node.launches.data import Presence
from node.launches.places import Places
from node.observing.data import Observation, RequiredLogin, Target
from node.observing.file_events import FileEvents
from node.observing.login_check import LoginCheck
from node.observing.observer import Observer

logger = logging.getLogger(__name__)

WALK_S = 2.0
LONGEST_WALK_S = 30.0
SOON_S = 0.05
WHILE_STARTING_S = 0.004  # the CLI writes its first status just after it has drawn
WHILE_WORKING_S = 0.5  # the CLI's spinner changes the screen without a pause
WATCHED_S = 3.0


class ObserverThread:
    """Each launch has a thread, so a terminal that hangs holds up no other."""

    def __init__(
        self,
        target: Target,
        login: RequiredLogin | None,
        places: Places,
        files: FileEvents,
        publish: Callable[[Observation], None],
    ) -> None:
        self.places = places
        self._observer = Observer(target, places, LoginCheck(login, self._wake))
        self._files = files
        self._publish = publish
        self._lock = threading.RLock()
        self._is_stopped = False
        self._walk_s = WALK_S
        self._end_of = functools.lru_cache(maxsize=1)(screen.end)
        self._wake_lock = threading.Lock()
        self._wake_reader, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        threading.Thread(target=self._run, name=f"observer {target.launch_id}", daemon=True).start()

    @contextlib.contextmanager
    def paused(self) -> Iterator[Observer]:
        """Lends the observer to another thread."""
        with self._lock:
            yield self._observer

    def look(self) -> Observation:
        with self._lock:
            seen = self._observer.look()
            self._publish(seen)
            if self._observer.is_settling:
                self._wake()
            return seen

    def screen_end(self) -> str | None:
        """The end of the screen as the last look found it. It never waits for a look."""
        observer, now = self._observer, time.monotonic()
        was_watched, observer.watched_until = now < observer.watched_until, now + WATCHED_S
        if observer.target.is_shell and not was_watched:
            self._wake()
        text = observer.screen_text
        return None if text is None else self._end_of(text)

    def stop(self) -> None:
        with self._wake_lock:
            if not self._is_stopped:
                self._is_stopped = True
                os.close(self._wake_writer)
        self._files.listen(self._on_file, set())

    def _on_file(self, name: str) -> None:
        if self._observer.is_own_file(name):
            self._wake()

    def _wake(self) -> None:
        with self._wake_lock, contextlib.suppress(BlockingIOError):
            if not self._is_stopped:
                os.write(self._wake_writer, b".")

    def _run(self) -> None:
        has_failed = False
        while not self._is_stopped:
            try:
                self._step()
                has_failed = False
            except Exception:
                if not has_failed:
                    logger.exception("Could not observe the launch %s", self.places.launch_id)
                has_failed = True
                time.sleep(WALK_S)
        self._files.listen(self._on_file, set())
        os.close(self._wake_reader)

    def _step(self) -> None:
        with self._lock:
            if self._is_stopped:
                return
            observer = self._observer
            before = observer.latest, observer.screen_version
            seen = observer.look()
            self._walk_s = self._next_walk_s(is_unchanged=before == (seen, observer.screen_version))
            self._publish(seen)
            folders, version, is_settling = observer.folders(), observer.screen_version, observer.is_settling
        self._files.listen(self._on_file, folders)
        if seen.presence != Presence.ALIVE:
            self._wait(WALK_S)
        elif seen.activity == Activity.STARTING:
            self._wait_for_screen(version, calm_s=WHILE_STARTING_S)
        elif is_settling:
            self._wait(SOON_S)
        else:
            may_be_printing = seen.activity == Activity.WORKING or observer.target.is_shell
            self._wait_for_screen(version, calm_s=WHILE_WORKING_S if may_be_printing else SOON_S)

    def _next_walk_s(self, *, is_unchanged: bool) -> float:
        """How long to wait for an event. At the start and at rest, it doubles while nothing changes."""
        if self._observer.latest.activity == Activity.STARTING:
            shortest, longest = WHILE_STARTING_S, SOON_S
        else:
            shortest, longest = WALK_S, LONGEST_WALK_S if self._observer.is_resting() else WALK_S
        return min(max(2 * self._walk_s, shortest), longest) if is_unchanged else shortest

    def _wait_for_screen(self, version: int | None, *, calm_s: float) -> None:
        """Waits for any event. A change of the screen counts only after `calm_s`."""
        try:
            with contextlib.closing(holder.ChangeWatch(self.places.socket)) as watch:
                if not self._wait(calm_s, watch):
                    if version is not None:
                        watch.await_screen_after(version)
                    self._wait(self._walk_s, watch)
        except (holder.HolderGone, holder.HolderTimeout):
            self._wait(SOON_S)

    def _wait(self, seconds: float, watch: holder.ChangeWatch | None = None) -> bool:
        """Returns whether something happened."""
        poll = select.poll()
        poll.register(self._wake_reader, select.POLLIN)
        if watch:
            poll.register(watch, select.POLLIN)
        ready = [descriptor for descriptor, _ in poll.poll(seconds * 1000)]
        if self._wake_reader in ready:
            os.read(self._wake_reader, 1 << 16)
        return bool(ready)
