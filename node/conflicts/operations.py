"""`node.conflicts`: how each worktree stands against its base and the others."""

from pathlib import Path

from node.conflicts import comparing, readings
from node.conflicts.data import Contender, Standing
from node.git.data import WorktreePlace


class Conflicts:
    def __init__(self, home: Path) -> None:
        self._stores = home / "comparisons"

    def compare(self, project_path: str, contenders: list[Contender]) -> list[Standing]:
        return comparing.compare(project_path, contenders, self._stores)

    def forget_reading(self, place: WorktreePlace) -> None:
        readings.forget(self._stores, place)
