"""The PermissionRequest hook: what the CLI asks, the answers that it takes, and when it stops asking."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import section
from claude_code.hooks import hook_settings
from claude_code.launching import launch
from claude_code.launching.launch import LaunchPart
from claude_code.transcript.messages import RECORD, Message, MessageKind, messages_of, text_at, written_at
from claude_code.transcript.records import Chunk

EVENT = "PermissionRequest"
PERMISSION, QUESTION, PLAN = "permission", "question", "plan"
KINDS = {"AskUserQuestion": QUESTION, "ExitPlanMode": PLAN}
# The status file's own words for each, so that a session's reason does not depend on who asked.
REASONS = {PERMISSION: "permission prompt", QUESTION: "input needed", PLAN: "permission prompt"}
ACCEPT_EDITS = {"type": "setMode", "mode": "acceptEdits"}
# In this mode the CLI denies what it would ask about, and sends no request. Only an earlier hook can allow.
NEVER_ASKS, EARLY_EVENT = "dontAsk", "PreToolUse"
ALLOWED_EARLY = {"hookSpecificOutput": {"hookEventName": EARLY_EVENT, "permissionDecision": "allow"}}
CALL_STARTED = "call-started"  # recorded once a call is allowed, though not for one that only reads
JOINS_COMMANDS = re.compile(r"[;&|\n`(){}]")  # in quotes too, where they join nothing

Output = dict[str, Any]


def launch_part(scripts: hook_settings.Scripts) -> LaunchPart:
    # Otherwise a sub-agent is killed after ten minutes of waiting for its answer.
    patience = LaunchPart(variables={"CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS": "2000000000"})
    return launch.combine([hook_settings.hook(EVENT, scripts, needs_decision=True), patience])


def objects_at(record: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    value = record.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


@dataclass(frozen=True)
class Request:
    tool: str
    inputs: dict[str, Any]
    suggestions: list[dict[str, Any]]
    agent_id: str  # empty for the main agent
    agent_type: str
    cwd: str
    permission_mode: str  # in the hook's words, where manual is "default"
    transcript: Path  # of the agent that asks

    @classmethod
    def parse(cls, payload: Mapping[str, Any]) -> "Request":
        record = dict(payload)
        inputs, agent_id = record.get("tool_input"), text_at(record, "agent_id")
        transcript = text_at(record, "transcript_path")
        if agent_id:
            transcript = f"{transcript.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"
        return cls(
            tool=text_at(record, "tool_name"),
            inputs=inputs if isinstance(inputs, dict) else {},
            suggestions=objects_at(record, "permission_suggestions"),
            agent_id=agent_id,
            agent_type=text_at(record, "agent_type"),
            cwd=text_at(record, "cwd"),
            permission_mode=text_at(record, "permission_mode"),
            transcript=Path(transcript),
        )

    @property
    def kind(self) -> str:
        return KINDS.get(self.tool, PERMISSION)

    @property
    def grants(self) -> list[dict[str, Any]]:
        """What "allow for this session" adds. The CLI's own destination would write into the project."""
        if self.kind == PERMISSION:
            chosen = self._narrowest_suggestions()
        else:
            chosen = [ACCEPT_EDITS] if self.kind == PLAN else []
        return [{**grant, "destination": "session"} for grant in chosen]

    def _narrowest_suggestions(self) -> list[dict[str, Any]]:
        folders = [one for one in self.suggestions if one.get("type") == "addDirectories"]
        rules = [
            one for one in self.suggestions if (one.get("type"), one.get("behavior")) == ("addRules", "allow")
        ]
        if rules:
            return rules
        if self.tool != "Bash":
            return folders + [one for one in self.suggestions if ACCEPT_EDITS.items() <= one.items()]
        # For a command that touches files the CLI suggests accepting every edit, which is far more.
        command = text_at(self.inputs, "command")
        if not self.suggestions or "*" in command:  # in a rule, a star matches anything
            return []
        return [
            {"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash", "ruleContent": command}]}
        ]

    @property
    def rule(self) -> str:
        """The narrowest rule that names this request, in the CLI's notation. Empty if there is none.

        A command's rule is the whole command: the CLI suggests `npm test *` for `npm test`. For any other
        tool it is the CLI's own suggestion, such as a domain.
        """
        if self.kind != PERMISSION:
            return ""
        if self.tool == "Bash":
            command = text_at(self.inputs, "command")
            is_plain = command and "*" not in command and not self.inputs.get("dangerouslyDisableSandbox")
            return f"Bash({command})" if is_plain else ""
        if "command" in self.inputs and not self.tool.startswith("mcp__"):
            return ""  # another shell's tool, for which the CLI suggests a rule for only part of a command
        suggested = [
            rule
            for grant in self._narrowest_suggestions()
            for rule in objects_at(grant, "rules")
            if rule.get("toolName") == self.tool
            and (self.tool == "Read" or "*" not in text_at(rule, "ruleContent"))
        ]
        return _spelled(suggested[0]) if len(suggested) == 1 else ""

    @property
    def yields_to_a_rule(self) -> bool:
        """Whether a rule may answer this. The CLI suggests nothing where an `ask` rule or a hook insists."""
        return bool(self.rule and self.suggestions) and self.permission_mode != "plan"

    @property
    def path_to_read(self) -> str:
        return text_at(self.inputs, "file_path") if self.tool == "Read" else ""

    @property
    def may_hide_an_ask_rule(self) -> bool:
        """Where an `ask` rule matches one of several joined commands, the CLI still suggests the others."""
        return self.tool == "Bash" and bool(JOINS_COMMANDS.search(text_at(self.inputs, "command")))

    def allowed(self, *, for_session: bool = False, answers: Mapping[str, str] | None = None) -> Output:
        decision: dict[str, Any] = {"behavior": "allow"}
        if self.kind == QUESTION:
            decision["updatedInput"] = {**self.inputs, "answers": dict(answers or {})}
        elif self.kind == PLAN:  # the CLI ignores a bare allow
            decision["updatedInput"] = self.inputs
        if for_session:
            decision["updatedPermissions"] = self.grants
        return _output(decision)


def is_for_command(rule: str) -> bool:
    return rule.startswith("Bash(")


def has_deciding_hook(sources: Iterable[dict[str, Any]], tool: str) -> bool:
    """Whether any source's `hooks` could deny a request. The quickest hook's answer wins."""
    return any(
        _matches(text_at(entry, "matcher"), tool) and not hook.get("async")
        for source in sources
        for entry in objects_at(section(source, "hooks"), EVENT)
        for hook in objects_at(entry, "hooks")
    )


def _matches(matcher: str, tool: str) -> bool:
    """Only a plain list of names is read. Any other pattern counts as a match."""
    is_list = re.fullmatch(r"[\w|-]+", matcher)
    return not is_list or any(name in tool for name in matcher.split("|"))


def denied(message: str) -> Output:
    return _output({"behavior": "deny", "message": message or "The user denied this request."})


def _output(decision: dict[str, Any]) -> Output:
    return {"hookSpecificOutput": {"hookEventName": EVENT, "decision": decision}}


def describe_grant(grant: dict[str, Any]) -> str:
    if grant["type"] == "setMode":
        return "file edits and common file commands"
    if grant["type"] == "addDirectories":
        return "access to " + ", ".join(map(str, grant.get("directories") or []))
    return ", ".join(map(_spelled, objects_at(grant, "rules")))


def _spelled(rule: dict[str, Any]) -> str:
    tool, content = text_at(rule, "toolName"), text_at(rule, "ruleContent")
    return f"{tool}({content})" if content else tool


class AnswerFinder:
    """Finds a request's tool call in a transcript, and tells whether it has started or has a result."""

    def __init__(self, request: Request, asked_at: float) -> None:
        self.is_answered = False
        self._request = request
        self._asked_at = asked_at
        self._call_ids: set[str] = set()

    def read(self, chunk: Chunk) -> None:
        for _, record in chunk.records(RECORD):
            moment = written_at(record)
            is_later = moment is not None and moment.timestamp() > self._asked_at
            if record.get("type") == CALL_STARTED and text_at(record, "toolUseId") in self._call_ids:
                self.is_answered |= is_later
            for message in messages_of(record):
                if message.kind == MessageKind.TOOL_CALL and self._is_the_call(message):
                    self._call_ids.add(message.tool_id)
                elif message.kind == MessageKind.TOOL_RESULT and message.tool_id in self._call_ids:
                    self.is_answered |= is_later

    def _is_the_call(self, call: Message) -> bool:
        """The hook gives no call id, and its input may have defaults that the transcript's lacks."""
        return call.tool == self._request.tool and call.details.items() <= self._request.inputs.items()
