"""The hooks with which a live agent is paused before its next request, and what they are told."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code import hooks, launch
from claude_code.approvals import objects_at
from claude_code.launch import LaunchPart
from claude_code.messages import RECORD, messages_of, text_at
from claude_code.records import Chunk

EVENT = "SpendCheck"
# A request follows each of these. A user's own hook can make one follow a stop.
CHECKPOINTS = ("PostToolBatch", "UserPromptSubmit", "PreCompact", "SubagentStop", "Stop")
HOOKS_NOTE = "Hooks are on whatever other settings say, since they enforce the spend cap."
FLUSH_S = 0.15  # the CLI writes its transcript in batches, a tenth of a second apart
NO_FURTHER_TURN = {"continue": False, "stopReason": "This session has reached its spend cap."}


def launch_part(runtime_dir: Path) -> LaunchPart:
    own = LaunchPart(
        settings={"disableAllHooks": False},
        # Otherwise the model is asked for a summary of each paused sub-agent.
        variables={"CLAUDE_CODE_DISABLE_AGENT_PROGRESS_SUMMARIES": "1"},
        receipt={"notes": [HOOKS_NOTE], "can_pause": True},
    )
    held = (hooks.hook(name, runtime_dir, needs_decision=True, sent_as=EVENT) for name in CHECKPOINTS)
    return launch.combine([own, *held])


def call_ids(chunk: Chunk) -> list[str]:
    responses = (
        record for _, record in chunk.records(RECORD, skim=True) if record.get("type") == "assistant"
    )
    return [message.tool_id for record in responses for message in messages_of(record) if message.tool_id]


@dataclass(frozen=True)
class Checkpoint:
    transcript: str  # the conversation's own, also when a sub-agent is asking
    call_id: str  # of a tool call in the response that has just been paid for
    follows_response: bool
    ends_turn: bool  # holding this one would make finished work look unfinished

    @classmethod
    def parse(cls, payload: Mapping[str, Any]) -> "Checkpoint":
        record = dict(payload)
        calls, event = objects_at(record, "tool_calls"), text_at(record, "hook_event_name")
        return cls(
            transcript=text_at(record, "transcript_path"),
            call_id=text_at(calls[-1], "tool_use_id") if calls else "",
            follows_response=event in ("PostToolBatch", "SubagentStop", "Stop"),
            ends_turn=event == "Stop",
        )
