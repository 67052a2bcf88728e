"""What `Node.observing` takes and gives."""

import hashlib
import json
from dataclasses import dataclass, field
from enum import StrEnum

from claude_code.config_folder.config import ConfigDir
from claude_code.config_folder.daemon import Worker
from claude_code.config_folder.status import Activity, Status
from claude_code.transcript.turns import TranscriptTurn
from node.launches.data import Presence

STALLED_START = "a start that has stalled"  # how that `waiting_for` begins


@dataclass(frozen=True)
class RequiredLogin:
    """An account whose login must work before the first prompt is typed."""

    config: ConfigDir
    variables: dict[str, str] = field(repr=False)


@dataclass(frozen=True)
class Target:
    """A launch to observe, with what the server knows of it from before."""

    launch_id: str
    pid: int
    config_dir: str = ""
    is_shell: bool = False
    daemon_short: str = ""  # the background worker that it is attached to
    started_at: float = 0.0  # by the server's clock; used only if the node has no note of its own
    conversation_id: str = ""
    read_until: int | None = None  # the end of its last stored turn in that conversation's transcript
    unanswered_prompt: str = field(default="", repr=False)  # Commander's, which may be back in the input box
    was_ready: bool = False
    was_working: bool = False
    cwd: str = ""  # where it started


class InputBox(StrEnum):
    """What a prompt would be typed into."""

    ABSENT = "absent"
    EMPTY = "empty"
    DRAFT = "draft"
    RETURNED_PROMPT = (
        "returned prompt"  # the CLI has put back a prompt of Commander's, and nobody has touched it
    )
    LIMIT_MENU = "limit menu"


@dataclass(frozen=True)
class TrustQuestion:
    """What a starting CLI asks to trust: a folder, or else servers of a `.mcp.json`."""

    folder: str
    contents: dict[str, str] = field(repr=False)  # JSON, by the folder's file or by server

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.folder, self.contents]).encode()).hexdigest()


@dataclass(frozen=True)
class Observation:
    """What a launch is doing. A field that is blank is not known yet, or could not be seen."""

    launch_id: str
    presence: Presence = Presence.ALIVE
    activity: Activity = Activity.STARTING
    waiting_for: str = ""
    dialog: str = ""  # the end of the screen, while it is waiting
    trust: TrustQuestion | None = None
    input_box: InputBox = InputBox.ABSENT
    is_at_rest: bool = False  # it is ready and idle, and its transcript has caught up
    is_retrying_at_limit: bool = False
    hooks_failed: bool = False  # the launch relies on hooks, and the CLI does not run them
    permission_mode: str = ""
    cwd: str = ""
    conversation_id: str = ""
    model: str = ""
    transcript_bytes: int = 0
    open_turn: TranscriptTurn | None = None
    ended_turns: tuple[TranscriptTurn, ...] = ()  # each is repeated until the server acknowledges it


@dataclass(frozen=True)
class Typing:
    """A prompt to type. The holder types each key at most once."""

    key: str
    text: str = field(repr=False)
    is_command: bool = False


class Typed(StrEnum):
    YES = "yes"
    NOT_NOW = "not now"
    NO_SUBMIT_KEY = "no submit key"


@dataclass(frozen=True)
class OutsideAgent:
    """A CLI that runs on a config folder, and that no launch started."""

    config_dir: str
    status: Status
    worker: Worker | None
