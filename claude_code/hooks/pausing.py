"""The hooks with which a live agent is paused before its next request, and what they are told."""

import math
import shlex
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import section
from claude_code.hooks import hook_proof, hook_settings
from claude_code.hooks.approvals import objects_at
from claude_code.launching.launch import LaunchPart, combine
from claude_code.telemetry.events import ASKING_TOOLS
from claude_code.transcript.layout import CONVERSATION_ID
from claude_code.transcript.messages import RECORD, messages_of, text_at
from claude_code.transcript.records import Chunk

EVENT = "SpendCheck"
# A request follows each of these. A user's own hook can make one follow a stop.
CHECKPOINTS = ("PostToolBatch", "UserPromptSubmit", "PreCompact", "SubagentStop", "Stop")
NOTE = "Checking the spend cap"
HOOKS_NOTE = "Hooks are on whatever other settings say, since they enforce the spend cap or budget."
REMEMBERED_CALLS = 4096
NO_FURTHER_TURN = {"continue": False, "stopReason": "This session has reached its spend cap or budget."}
SWITCH_FILE = "spend-limited"  # the hooks ask the server only while it is there
SILENT_FILE = "hooks-silent"  # a dormant launch's first hook removes it
TIMEOUT_S = 23 * 24 * 3600  # a timer of the CLI's cannot be much longer
LONGEST_HOLD_S = TIMEOUT_S - 24 * 3600
DRAIN = 'LC_ALL=C PATH="/usr/bin:/bin:$PATH" exec cat >/dev/null'  # it neither forks nor loads a locale


def launch_part(scripts: hook_settings.Scripts, timeout_s: float | None = None) -> LaunchPart:
    """The part of a launch that has a limit from its start."""
    enforced = LaunchPart(
        settings={"disableAllHooks": False},
        # Otherwise the model is asked for a summary of each paused sub-agent.
        variables={"CLAUDE_CODE_DISABLE_AGENT_PROGRESS_SUMMARIES": "1"},
        files={SWITCH_FILE: ""},
        receipt={"notes": [HOOKS_NOTE]},
    )
    return combine([_hooks(scripts, timeout_s, statusMessage=NOTE), enforced])


def dormant_part(scripts: hook_settings.Scripts, timeout_s: float | None = None) -> LaunchPart:
    """The part of a launch that may get a limit later. Until then a hook starts no Python."""
    return combine([_hooks(scripts, timeout_s), hook_proof.part(scripts.folder, SILENT_FILE)])


def _hooks(scripts: hook_settings.Scripts, timeout_s: float | None, **looks: str) -> LaunchPart:
    """Past `timeout_s` they ask the server too, and so hold an agent that the server cannot reach to stop."""
    must_ask = f"[ -e {shlex.quote(str(scripts.folder / SWITCH_FILE))} ]"
    if timeout_s is not None:
        as_old_as_launch = shlex.quote(str(scripts.folder / hook_settings.SCRIPT_FILE))
        must_ask += f' || [ -n "$(find {as_old_as_launch} -mmin +{max(math.ceil(timeout_s / 60), 0)})" ]'
    check = scripts.command(hook_settings.SCRIPT_FILE, EVENT, "hold")
    command = {
        "type": "command",
        # It reads all of its input either way, so as not to break the CLI's pipe.
        "command": f"if {must_ask}; then {check}; fi; {DRAIN}",
        "timeout": TIMEOUT_S,
        **looks,
    }
    return LaunchPart(
        settings={"hooks": {name: [{"hooks": [command]}] for name in CHECKPOINTS}},
        receipt={"can_pause": True},
        can_pause=True,
    )


class Landmarks:
    """What has been read of a conversation's files, by which a checkpoint knows its own response.

    A hook often runs before the response that led to it is written.
    """

    def __init__(self) -> None:
        self._calls: deque[str] = deque(maxlen=REMEMBERED_CALLS)
        self._last_answers: dict[str, str] = {}  # by the file's name
        self._passed: dict[str, str | None] = {}  # those that an earlier checkpoint has claimed

    def note(self, file_name: str, chunk: Chunk) -> None:
        for _, record in chunk.records(RECORD):
            if record.get("type") == "assistant":
                self._calls.extend(message.tool_id for message in messages_of(record) if message.tool_id)
                if section(record, "message").get("stop_reason") != "tool_use":
                    self._last_answers[file_name] = text_at(record, "timestamp")

    def last_answered_at(self) -> float:
        """When the latest answer of any agent was written, or zero."""
        try:
            return datetime.fromisoformat(max(self._last_answers.values(), default="")).timestamp()
        except ValueError:
            return 0.0

    def claim(self, checkpoint: "Checkpoint") -> bool:
        """False while its response is still to come."""
        if checkpoint.call_id:
            return checkpoint.call_id in reversed(self._calls)
        latest = self._last_answers.get(checkpoint.file_name)
        if checkpoint.follows_answer and latest == self._passed.get(checkpoint.file_name):
            return False
        self._passed[checkpoint.file_name] = latest
        return True


@dataclass(frozen=True)
class Checkpoint:
    conversation_id: str  # the parent's when a sub-agent is asking; empty if the hook named none
    file_name: str
    call_id: str  # of a tool call in the response that has just been paid for
    follows_answer: bool
    ends_turn: bool  # holding this one would make finished work look unfinished
    asking_call_ids: frozenset[str]  # of the calls that made requests of their own, such as a search
    follows_compaction: bool

    @classmethod
    def parse(cls, payload: Mapping[str, Any]) -> "Checkpoint":
        record = dict(payload)
        calls, event = objects_at(record, "tool_calls"), text_at(record, "hook_event_name")
        transcript = text_at(record, "transcript_path")
        # A compaction ends as a sub-agent with no type, and no transcript.
        follows_compaction = event == "SubagentStop" and not record.get("agent_type")
        return cls(
            conversation_id=Path(transcript).stem if CONVERSATION_ID.fullmatch(Path(transcript).stem) else "",
            file_name=Path(text_at(record, "agent_transcript_path") or transcript).name,
            call_id=text_at(calls[-1], "tool_use_id") if calls else "",
            follows_answer=event in ("Stop", "SubagentStop") and not follows_compaction,
            ends_turn=event == "Stop",
            asking_call_ids=frozenset(
                text_at(call, "tool_use_id") for call in calls if call.get("tool_name") in ASKING_TOOLS
            ),
            follows_compaction=follows_compaction,
        )
