"""One question put to `claude -p`: no tools, no project, no transcript."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import section
from claude_code.launching import launch
from claude_code.launching.launch import LaunchPart
from claude_code.transcript.bills import Charge, Tokens
from claude_code.transcript.messages import Image

ALONE = (
    *("-p", "--tools", "", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
    *("--no-session-persistence", "--input-format", "stream-json", "--output-format", "stream-json"),
    "--verbose",
)
VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in the text reads that file
    "CLAUDE_CODE_MAX_RETRIES": "2",
}


@dataclass(frozen=True)
class Question:
    """What to ask a model, and how long to wait."""

    instructions: str  # the system prompt
    text: str = ""
    image: Image | None = None
    schema: dict[str, Any] | None = None  # JSON Schema, for `ModelAnswer.structured`
    model: str = "haiku"
    timeout_s: float = 180


@dataclass(frozen=True)
class ModelAnswer:
    """What the model said, and what that cost."""

    text: str = ""
    structured: Any = None
    cost_usd: float = 0.0
    charges: tuple[Charge, ...] = ()
    problem: str = ""  # why there is no answer; a failed call may have cost something all the same


def part(question: Question, routing: LaunchPart, folder: Path) -> LaunchPart:
    """The flags, variables and files of a call. It runs in `folder`, which `routing` was pinned for."""
    total = launch.combine([routing, launch.house_rules(), launch.model(question.model)])
    flags = ["--system-prompt", question.instructions]
    if question.schema is not None:
        flags += ["--json-schema", json.dumps(question.schema)]
    own = LaunchPart(flags=flags, variables=VARIABLES)
    return launch.combine([LaunchPart(flags=ALONE), total, launch.settings_file(total, folder), own])


def read_answer(question: Question, output: str) -> ModelAnswer | None:
    """The answer in what the CLI printed, or None if it printed no result."""
    result = _result(output)
    return None if result is None else _answer(result, wants_structure=question.schema is not None)


def message(question: Question) -> str:
    """The line that the CLI reads from standard input."""
    blocks: list[dict[str, Any]] = []
    if image := question.image:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        blocks.append({"type": "image", "source": source})
    if question.text:
        blocks.append({"type": "text", "text": question.text})
    return json.dumps({"type": "user", "message": {"role": "user", "content": blocks}}) + "\n"


def _result(output: str) -> dict[str, Any] | None:
    for line in reversed(output.split("\n")):
        with contextlib.suppress(ValueError):
            record = json.loads(line)
            if isinstance(record, dict) and record.get("type") == "result":
                return record
    return None


def _answer(result: dict[str, Any], *, wants_structure: bool) -> ModelAnswer:
    text, structured = str(result.get("result") or ""), result.get("structured_output")
    problem = ""
    if result.get("is_error"):
        problem = text[:300] or f"Claude Code reported {result.get('subtype')}."
    elif structured is None if wants_structure else not text.strip():
        problem = "The model's reply was empty or malformed."
    usage = section(result, "modelUsage")
    charges = tuple(_charge(model, section(usage, model)) for model in usage)
    return ModelAnswer(text, structured, float(result.get("total_cost_usd") or 0), charges, problem)


def _charge(model: str, usage: dict[str, Any]) -> Charge:
    def count(name: str) -> int:
        return int(usage.get(name) or 0)

    long = count("cacheCreationEphemeral1hInputTokens")
    short = max(count("cacheCreationInputTokens") - long, 0)
    tokens = Tokens(count("inputTokens"), count("outputTokens"), count("cacheReadInputTokens"), short, long)
    return Charge(model, tokens)
