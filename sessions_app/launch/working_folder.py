"""Lets an app above this one choose the folder that a launch runs in, and get it ready."""

from typing import Protocol

from core import SET_BY_WIRING, audit
from sessions_app.launch.context import LaunchContext


class FolderProvider(Protocol):
    def choose(self, context: LaunchContext) -> LaunchContext:
        """Gives the context with the launch's folder as its `cwd`.

        It starts as the usual one. This also runs for previews, so it has no side effect.
        """

    def prepare(self, actor: audit.Actor, context: LaunchContext) -> None:
        """Makes the folder ready. Runs before the program starts. A Refusal stops the launch."""


provider: FolderProvider = SET_BY_WIRING
