"""`node.steps`: the set-up commands and checks that a machine runs, or keeps the results of."""

from pathlib import Path

from node.steps.folders import FOLDER, JobFolder


class Steps:
    def __init__(self, home: Path) -> None:
        self._home = home

    def jobs(self) -> list[str]:
        """The jobs that have a step or a result here."""
        return [folder.name for folder in (self._home / FOLDER).glob("*")]

    def last(self, job: str) -> str:
        """The job's step that was begun last, whether or not it has ended. Empty if there is none."""
        return JobFolder(self._home, job).wanted()

    def forget(self, job: str) -> None:
        """Ends the job's step, and drops its results. Until then, no step of it runs twice."""
        JobFolder(self._home, job).remove()
