"""What the server can ask about launches."""

import asyncio
import contextlib
import shutil
from pathlib import Path

from claude_code.hooks import pausing
from common.errors import Unavailable
from common.home import socket_folder
from node.holder import client as holder
from node.launches import hook_listener, lifecycle, places, presence, screens
from node.launches.data import (
    HookAnswerer,
    LaunchOrder,
    Presence,
    ProgramExit,
    SavedScreen,
    TerminalAttachment,
    TerminalFull,
    TerminalIncompatible,
    TerminalSilent,
    TerminalUnreachable,
)
from node.launches.places import Places
from node.launches.telemetry_receiver import TelemetryReceiver


class Launches:
    """The launches of one machine, each known by its id.

    An operation that could not look raises TerminalUnreachable, and is safe to repeat.
    """

    def __init__(self, home: Path) -> None:
        self._home = home
        self._spare = holder.SpareHolder(places.spare_log(home))
        self._telemetry = TelemetryReceiver(runtimes=places.runtimes(home), spools=home / "spools")

    def _places(self, launch_id: str) -> Places:
        return Places(self._home, launch_id)

    def runtime_folder(self, launch_id: str) -> str:
        """Where a launch's files will be, for the flags and settings that name them."""
        return str(self._places(launch_id).runtime)

    def socket_folder(self) -> str:
        return str(socket_folder(self._home))

    def hook_socket(self) -> str:
        return str(places.hook_socket(self._home))

    def telemetry_port(self) -> int | None:
        """Where a new launch sends its events. None while nothing receives them."""
        return self._telemetry.port

    def expect_start(self) -> None:
        """Says that a launch is likely in a moment, so that its holder can load meanwhile."""
        self._spare.prepare()

    def start(self, order: LaunchOrder) -> int:
        """Runs the program and returns its pid. Until `release`, the same id gets the same answer."""
        return lifecycle.start(self._places(order.launch_id), order, self._spare)

    def started_pid(self, launch_id: str) -> int | None:
        """What `start` gave, whether or not the server heard it. None if it started nothing."""
        return lifecycle.started_pid(self._places(launch_id))

    def presence(self, launch_id: str) -> Presence:
        return presence.of(self._places(launch_id))

    def unreleased(self) -> list[str]:
        """The ids of the launches that were started here, and have not been released."""
        return [folder.name for folder in places.runtimes(self._home).glob("*")]

    def has_files(self, launch_id: str) -> bool:
        """Whether this machine started the launch."""
        own = self._places(launch_id)
        return own.terminal.exists() or own.runtime.exists()

    def quiet_s(self, launch_id: str, *, pid: int, config_dir: str | None) -> float:
        """For how long the screen has been still, or zero while a job runs.

        `config_dir` is given only for an agent that has a status file of its own.
        """
        return lifecycle.quiet_s(self._places(launch_id), pid=pid, config_dir=config_dir)

    def switch_spend_checks(self, launch_id: str, *, is_on: bool) -> bool:
        """Says whether a launch's hooks ask before each request. False if none of its hooks has run yet."""
        runtime = self._places(launch_id).runtime
        try:
            if is_on:
                (runtime / pausing.SWITCH_FILE).touch(mode=0o600)
            else:
                (runtime / pausing.SWITCH_FILE).unlink(missing_ok=True)
        except OSError as error:
            raise Unavailable(f"The launch's spend checks could not be switched: {error}") from error
        return not (runtime / pausing.SILENT_FILE).exists()

    def stop(self, launch_id: str) -> None:
        """Ends the whole process tree, and returns once it is gone."""
        lifecycle.stop(self._places(launch_id))

    def conclude(self, launch_id: str, *, is_agent: bool) -> ProgramExit | None:
        """Ends what an ended launch left running, and says how it ended. None if its holder was killed."""
        return lifecycle.conclude(self._places(launch_id), is_agent=is_agent)

    def release(self, launch_id: str) -> None:
        """Removes what an ended launch was given, secrets included."""
        own = self._places(launch_id)
        shutil.rmtree(own.runtime, ignore_errors=True)
        own.socket.unlink(missing_ok=True)

    def remove_screens(self, launch_id: str) -> None:
        """Removes an ended launch's saved screens and its holder's log."""
        shutil.rmtree(self._places(launch_id).terminal, ignore_errors=True)

    def remove_checkpoint(self, launch_id: str) -> None:
        """Removes the screen that a running launch's holder last saved."""
        shutil.rmtree(self._places(launch_id).checkpoint, ignore_errors=True)

    def screen_text(self, launch_id: str) -> str:
        """The screen's text, live or as the launch ended."""
        return screens.text(self._places(launch_id))

    def last_screen(self, launch_id: str) -> SavedScreen | None:
        saved = screens.last(self._places(launch_id))
        return SavedScreen(saved.snapshot, saved.cols, saved.rows) if saved else None

    async def attach(self, launch_id: str, sink: holder.ViewerSink) -> TerminalAttachment | None:
        """Streams a snapshot and then live output to `sink`. None if the launch has ended."""
        own = self._places(launch_id)
        try:
            return await holder.Viewer.connect(own.socket, sink)
        except holder.HolderIncompatible as error:
            raise TerminalIncompatible(str(error)) from error
        except holder.HolderRefused as error:
            raise TerminalFull(f"{error}. It opens here when one of them leaves.") from error
        except holder.HolderTimeout as error:
            raise TerminalSilent(str(error)) from error
        except holder.HolderGone as error:
            if await asyncio.to_thread(presence.of_unreached, own) is Presence.ENDED:
                return None
            raise TerminalUnreachable(f"{error} Commander keeps trying.") from error

    def listen_for_hooks(self, answerer: HookAnswerer) -> contextlib.AbstractContextManager[None]:
        """Passes each hook call to `answerer`, on a thread of its own."""
        return hook_listener.listening(places.hook_socket(self._home), answerer)

    def receive_telemetry(self) -> contextlib.AbstractContextManager[None]:
        """Writes each launch's billed requests to its spool."""
        return self._telemetry.running()
