"""The files through which a node and a detached step find each other."""

import contextlib
import fcntl
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from common import files

FOLDER = "steps-v1"
ENDS_WITHIN_S = 10.0
LOOK_S = 0.05


@dataclass(frozen=True)
class JobFolder:
    """One job's steps, which run one at a time."""

    home: Path
    job: str

    @property
    def path(self) -> Path:
        return self.home / FOLDER / self.job

    @property
    def lock(self) -> Path:
        """It is held for as long as a step's process lives."""
        return self.path / "lock"

    @property
    def output(self) -> Path:
        """What a check has printed."""
        return self.path / "output"

    def answer_of(self, step: str) -> Path:
        return self.path / f"{step}.answer"

    def wanted(self) -> str:
        """The step that was last asked for. Any other ends itself."""
        try:
            return (self.path / "wanted").read_text()
        except FileNotFoundError:
            return ""

    def want(self, step: str) -> None:
        files.replace_whole(self.path / "wanted", step.encode())

    def cancel(self) -> None:
        (self.path / "wanted").unlink(missing_ok=True)

    def remove(self) -> None:
        """Ends the step that runs, and then deletes all."""
        self.cancel()
        deadline = time.monotonic() + ENDS_WITHIN_S
        with contextlib.suppress(FileNotFoundError), self.lock.open("rb") as lock:
            while time.monotonic() < deadline:
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(LOOK_S)
        shutil.rmtree(self.path, ignore_errors=True)
