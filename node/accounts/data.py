"""The data that the operations on accounts take and give."""

from dataclasses import dataclass

from claude_code.config_folder.daemon import Worker
from common.errors import Conflict


class UnusableConfig(Conflict):
    """A config file is there, but cannot be read or parsed."""

    code = "UNUSABLE_CONFIG"


@dataclass(frozen=True)
class Roster:
    """The workers of the CLI's background daemon."""

    workers: list[Worker]
    problem: str = ""  # why they are unknown

    def holding(self, conversation_id: str) -> Worker | None:
        """The live worker that has this conversation. The CLI itself refuses one that is missed here."""
        live = (worker for worker in self.workers if worker.live)
        return next((worker for worker in live if worker.conversation_id == conversation_id), None)


@dataclass(frozen=True)
class FolderReport:
    """What is wrong with a config folder."""

    is_gone: bool
    problems: list[str]  # one for each file that cannot be used
    exposed_login: str  # the path of the login's file, if other users may read it


@dataclass(frozen=True)
class LoginScreen:
    """What a login terminal shows."""

    state: str  # running, succeeded or failed
    text: str
    url: str | None = None
    has_just_succeeded: bool = False  # true the first time that the success is seen


@dataclass(frozen=True)
class OpenLogin:
    """A login terminal that has not been closed."""

    account_id: int
    has_ended: bool
    age_s: float
