"""Starts and stops a launch's program, and says how it ended."""

import contextlib
import json
import signal
import time
from pathlib import Path

import psutil

from common import files, home
from common.locks import KeyedLocks
from node.accounts import status_files
from node.holder import client as holder
from node.holder import ending as ending_file
from node.holder import mark
from node.launches import presence, screens
from node.launches.data import LaunchFailed, LaunchOrder, Presence, ProgramExit, TerminalUnreachable
from node.launches.places import Places

STARTED_FILE = "started.json"
STARTED_FORMAT = 1
SIGNAL_EXITS = {128 + number for number in (signal.SIGHUP, signal.SIGKILL, signal.SIGTERM)}

_locks = KeyedLocks()


def start(places: Places, order: LaunchOrder, spare: holder.SpareHolder) -> int:
    record = places.runtime / STARTED_FILE
    try:
        with _locks[places]:
            if pid := started_pid(places):
                return pid
            _write_runtime(places, order)
            began = time.time()
            started = holder.start(
                argv=["/bin/sh", "-c", order.command],
                env=order.environment,
                socket_path=places.socket,
                state_dir=places.terminal,
                spare=spare,
            )
            facts = {"format": STARTED_FORMAT, "pid": started.pid, "at": began}
            files.replace_whole(record, json.dumps(facts).encode())
    except (holder.HolderStartError, OSError) as error:
        raise LaunchFailed(f"The session could not start: {error}") from error
    return started.pid


def started_pid(places: Places) -> int | None:
    with _locks[places]:
        with contextlib.suppress(FileNotFoundError):
            return int(json.loads((places.runtime / STARTED_FILE).read_bytes())["pid"])
        try:  # a node may have ended between starting the holder and noting that
            return holder.program_pid(places.terminal) if places.socket.exists() else None
        except OSError as error:
            raise _could_not_look(error) from error


def started_at(places: Places) -> float | None:
    """When the program was started, by this machine's clock. An earlier release did not note it."""
    with contextlib.suppress(OSError, KeyError):
        return float(json.loads((places.runtime / STARTED_FILE).read_bytes())["at"])
    return None


def _write_runtime(places: Places, order: LaunchOrder) -> None:
    home.private_folder(places.socket.parent)
    home.private_folder(places.runtime)
    for name, content in order.files.items():
        path = places.runtime / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o700 if name in order.executables else 0o600)
        path.write_bytes(content)


def stop(places: Places) -> None:
    with _locks[places]:
        screens.save_text_before_stop(places)
        try:
            holder.Holder(places.socket).stop()
        except (holder.HolderGone, holder.HolderTimeout):
            _sweep(places)
            if presence.of_unreached(places) is not Presence.ENDED:
                raise TerminalUnreachable(
                    "The session's terminal has not ended yet. Stop it again."
                ) from None


def _sweep(places: Places) -> None:
    try:
        holder.sweep(places.terminal)
    except OSError as error:
        raise _could_not_look(error) from error


def _could_not_look(error: OSError) -> TerminalUnreachable:
    return TerminalUnreachable(f"The session's processes could not be checked: {error}. Try again.")


def conclude(places: Places, *, is_agent: bool) -> ProgramExit | None:
    try:
        ending = holder.read_ending(places.terminal)
    except OSError as error:
        raise _could_not_look(error) from error
    if ending is None:
        _sweep(places)
        return None
    code = None if ending.stopped else 128 + ending.signal if ending.signal else ending.exit_code
    if is_agent and code in (None, 0, *SIGNAL_EXITS):  # after an error, its last words matter more
        screens.restore_wiped(places, ending)
    began_at = _modified_at(places.terminal / mark.FILE_NAME)
    return ProgramExit(
        code=code,
        # A shutdown signals every process at once, so the program may seem to have left by itself.
        is_from_outside=code is None or ending.signal is not None or code in SIGNAL_EXITS,
        is_before_boot=began_at is not None and began_at < psutil.boot_time(),
        text=ending.text,
    )


def quiet_s(places: Places, *, pid: int, config_dir: str | None) -> float:
    if _has_jobs(pid, config_dir):
        return 0.0
    changed_at = _modified_at(places.checkpoint / ending_file.FILE_NAME)
    return time.time() - (changed_at or 0.0)


def _has_jobs(pid: int, config_dir: str | None) -> bool:
    """Whether a program has work in the background. One that cannot be looked at may have."""
    try:
        if config_dir is None:
            return bool(psutil.Process(pid).children())
        status = status_files.find(Path(config_dir), pid)
    except (psutil.Error, OSError):
        return True
    return status is None or status.has_jobs


def _modified_at(path: Path) -> float | None:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return None
