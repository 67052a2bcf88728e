"""Lets an app above this one choose the folder that a launch runs in, and get it ready."""

from dataclasses import dataclass
from typing import Protocol

from core import SET_BY_WIRING, audit
from sessions_app.launch.context import LaunchContext


@dataclass(frozen=True)
class Folder:
    path: str
    is_ready: bool = True  # otherwise `prepare` makes it


class FolderProvider(Protocol):
    def choose(self, context: LaunchContext) -> Folder:
        """Chooses a launch's folder.

        `context.cwd` is the usual one. It also runs for previews, so it has no side effect.
        """

    def prepare(self, actor: audit.Actor, context: LaunchContext) -> None:
        """Makes the folder ready. Runs before the program starts. A Refusal stops the launch."""


provider: FolderProvider = SET_BY_WIRING
