"""`node.observing`: what each launch's agent is doing, and typing into one that is idle."""

import contextlib
import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from claude_code.config_folder import status as status_file
from node.accounts import status_files
from node.holder import client as holder
from node.launches.data import TerminalUnreachable
from node.launches.places import Places
from node.observing import keystrokes, outside
from node.observing.data import Observation, RequiredLogin, Target, Typed, Typing
from node.observing.file_events import FileEvents
from node.observing.login_check import LoginCheck
from node.observing.observer import Observer
from node.observing.observer_thread import ObserverThread
from node.observing.requests import RequestWatch


class Observing:
    outside_agents = staticmethod(outside.agents)
    live_agents = staticmethod(status_files.live)

    def __init__(self, home: Path) -> None:
        self._home = home
        self._files = FileEvents()
        self._news = threading.Condition()
        self._threads: dict[str, ObserverThread] = {}
        self._latest: dict[str, Observation] = {}
        self._untold: set[str] = set()
        self._requests: dict[str, RequestWatch] = {}
        self._status_changed = threading.Event()

    def start(self, target: Target, login: RequiredLogin | None) -> None:
        """Begins to observe a launch, unless that has begun. It is not ready until `login` works."""
        with self._news:
            if target.launch_id not in self._threads:
                places = Places(self._home, target.launch_id)
                self._threads[target.launch_id] = ObserverThread(
                    target, login, places, self._files, self._publish
                )

    def stop(self, launch_id: str) -> None:
        with self._news:
            thread = self._threads.pop(launch_id, None)
            self._latest.pop(launch_id, None)
            self._untold.discard(launch_id)
        if thread:
            thread.stop()

    def changes(self, wait_s: float) -> list[Observation]:
        """The latest observation of each launch that has changed since the last call. It waits for one."""
        with self._news:
            self._news.wait_for(lambda: self._untold, wait_s)
            untold, self._untold = self._untold, set()
            return [self._latest[launch_id] for launch_id in untold]

    def look(self, launch_id: str) -> Observation | None:
        """A new observation, without waiting for an event. None for a launch that is not observed."""
        thread = self._threads.get(launch_id)
        return thread.look() if thread else None

    def screen_ends(self, launch_ids: list[str]) -> dict[str, str]:
        """The end of each screen that its observer has seen. It asks no terminal, so it may be called often.

        A shell's screen is observed only for a few seconds after each call.
        """
        threads = {launch_id: self._threads.get(launch_id) for launch_id in launch_ids}
        ends = {launch_id: thread.screen_end() for launch_id, thread in threads.items() if thread}
        return {launch_id: end for launch_id, end in ends.items() if end is not None}

    def acknowledge(self, launch_id: str, turn_keys: list[str]) -> None:
        """Says that these turns are stored, so that later observations leave them out."""
        if thread := self._threads.get(launch_id):
            with thread.paused() as observer:
                observer.forget_turns(turn_keys)
                self._publish(observer.latest)

    def last_turns(self, target: Target) -> Observation:
        """The turns, not yet acknowledged, of a launch whose program has ended."""
        thread = self._threads.get(target.launch_id)
        fresh = Observer(target, Places(self._home, target.launch_id), LoginCheck(None, lambda: None))
        with thread.paused() if thread else contextlib.nullcontext(fresh) as observer:
            return observer.last_turns()

    def can_type(self, launch_id: str) -> Typed:
        """What `type_if_idle` would most likely answer."""
        with self._at_terminal(launch_id) as observer:
            return keystrokes.can_type(observer)

    def type_if_idle(self, launch_id: str, typing: Typing) -> Typed:
        """Looks and types in one step: only into an empty input box, and only while the agent is at rest."""
        with self._at_terminal(launch_id) as observer:
            return keystrokes.type_if_idle(observer, typing)

    def has_typed(self, launch_id: str, key: str) -> bool:
        with self._at_terminal(launch_id) as observer:
            return observer.terminal.has_typed(key)

    def submit_again(self, launch_id: str, typing: Typing, typed_s_ago: float) -> None:
        """Presses Enter once more, if a prompt that was typed is still in the input box."""
        with self._at_terminal(launch_id) as observer:
            keystrokes.submit_again(observer, typing, typed_s_ago)

    def clear_the_way(self, launch_id: str, key: str) -> None:
        """Takes a returned prompt out of the input box, or closes the limit's menu: once for each key."""
        with self._at_terminal(launch_id) as observer:
            keystrokes.clear_the_way(observer, key)

    def answer_trust(self, launch_id: str, digest: str, accepts: bool) -> bool:
        """Answers a trust dialog, only while it asks the question with this digest. False if it did not."""
        with self._at_terminal(launch_id) as observer:
            was_answered = keystrokes.answer_trust(observer, digest, accepts)
            self._publish(observer.latest)
            return was_answered

    def is_answered(self, target: Target, call_id: str, payload: Mapping[str, Any], asked_at: float) -> bool:
        """Whether a held permission request was answered in the terminal. `forget_request` follows."""
        return self._requests.setdefault(call_id, RequestWatch(target, payload, asked_at)).is_answered()

    def forget_request(self, call_id: str) -> None:
        self._requests.pop(call_id, None)

    def statuses_have_changed(self, config_dirs: list[str]) -> bool:
        """Whether a CLI on one of these folders has changed its status since the last call."""
        self._files.listen(self._on_status, {os.path.join(one, status_file.FOLDER) for one in config_dirs})
        has_changed = self._status_changed.is_set()
        self._status_changed.clear()
        return has_changed

    def _on_status(self, name: str) -> None:
        self._status_changed.set()

    def _publish(self, seen: Observation) -> None:
        with self._news:
            if seen.launch_id in self._threads and seen != self._latest.get(seen.launch_id):
                self._latest[seen.launch_id] = seen
                self._untold.add(seen.launch_id)
                self._news.notify_all()

    @contextlib.contextmanager
    def _at_terminal(self, launch_id: str) -> Iterator[Observer]:
        """Gives a launch's observer, which has just looked at its terminal."""
        thread = self._threads.get(launch_id)
        if thread is None:
            raise TerminalUnreachable("The launch has ended.")
        with thread.paused() as observer:
            thread.look()
            try:
                yield observer
            except (holder.HolderGone, holder.HolderTimeout) as error:
                raise TerminalUnreachable(str(error)) from error
