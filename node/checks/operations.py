"""`node.checks`: runs a project's check command in a checkout."""

import contextlib
import tempfile
import threading
from pathlib import Path
from typing import IO

from common import processes
from common.files import FileError
from common.processes import CutShort, Outcome
from node.checks import confinement, credentials, output, worktree_files
from node.checks.data import CheckedWork, CheckRequest, CheckResult, WorktreeResult
from node.git import jobs
from node.git.data import Cancelled
from node.git.repository import Repository
from node.steps.folders import JobFolder

# Each command has a shell of its own, so that an `exit` or a `cd` in the set-up does not reach the check.
BOTH = '/bin/sh -e -c "$1" || { echo "The set-up command failed."; exit 1; }; exec /bin/sh -e -c "$2"'


class Checks:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = threading.Lock()
        self._logs: dict[str, IO[bytes]] = {}  # of the jobs that are running

    end_leftovers = staticmethod(jobs.end_leftovers)
    edited_scripts = staticmethod(worktree_files.edited_scripts)
    look = staticmethod(worktree_files.look)

    def cancel(self, job: str) -> None:
        jobs.cancel(job)
        JobFolder(self._home, job).cancel()

    def require_confinement(self) -> None:
        """Refuses if a check cannot be confined on this machine."""
        confinement.require_program()

    def run(self, request: CheckRequest) -> CheckResult:
        """Runs a check to its end, and then ends whatever it has left running."""
        with jobs.step_of(request.job) as cancel, self._new_log(request.job) as log:
            with self._lock:
                self._logs[request.job] = log
            try:
                outcome = self._execute(request, log, cancel)
            except OSError as error:
                raise FileError("The check could not be started", error) from error
            finally:
                jobs.end_leftovers(request.job)
                with self._lock:
                    del self._logs[request.job]
            if cancel.is_set():
                raise Cancelled("The check was stopped.")
            return CheckResult(not outcome.failed, _summary(outcome, request.timeout_s), output.end_of(log))

    def run_in_worktree(self, work: CheckedWork, request: CheckRequest) -> WorktreeResult:
        """Runs a check, and reads the worktree's files before and after it."""
        return worktree_files.around(work, request, self.run)

    def output(self, job: str) -> str:
        """What a running check has printed so far."""
        with self._lock:
            if job in self._logs:
                return output.end_of(self._logs[job])
        with contextlib.suppress(FileNotFoundError), JobFolder(self._home, job).output.open("rb") as log:
            return output.end_of(log)
        return ""

    def _new_log(self, job: str) -> IO[bytes]:
        """A detached check's log has a name, by which the node finds it."""
        with contextlib.suppress(FileNotFoundError):
            return JobFolder(self._home, job).output.open("w+b")
        return tempfile.TemporaryFile()

    def _execute(self, request: CheckRequest, log: IO[bytes], cancel: threading.Event) -> Outcome:
        lines = [text.replace("\r\n", "\n") for text in (request.set_up, request.command)]
        command = ["/bin/sh", "-c", BOTH, "check", *lines]
        variables = credentials.environment(Repository(Path(request.project_path))) | request.variables
        variables |= {
            "PROJECT_DIR": request.project_path,
            "WORKTREE_DIR": request.folder,
            "CI": "true",  # test runners would wait for changes
            "TERM": "dumb",
            "PYTHONUNBUFFERED": "1",
            jobs.VARIABLE: request.job,
        }
        with tempfile.TemporaryDirectory(prefix="commander-check-", ignore_cleanup_errors=True) as scratch:
            if not request.is_trusted:
                variables["PROJECT_DIR"] = str(confinement.empty_folder(Path(scratch)))
            if request.is_confined:
                command = confinement.confine(command, request, self._home, Path(scratch))
            return processes.run(
                command,
                cwd=Path(request.folder, request.subfolder),
                env=variables,
                timeout_s=request.timeout_s,
                cancel=cancel,
                log=log,
            )


def _summary(outcome: Outcome, timeout_s: int) -> str:
    if outcome.cut_short is CutShort.TIME:
        return f"The check took more than its time limit of {timeout_s} s, and was stopped."
    if outcome.cut_short is CutShort.SIZE:
        return f"The check printed more than {processes.MAX_OUTPUT_BYTES >> 20} MB, and was stopped."
    if outcome.code < 0:
        return f"The check was ended by signal {-outcome.code}."
    return f"The check exited with code {outcome.code}." if outcome.code else "The check passed."
