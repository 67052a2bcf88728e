"""Which refusals in a transcript count as denials. The scripted model cannot play auto mode's check."""

import json

import pytest

from claude_code.transcript import denials
from claude_code.transcript.lines import GrowingFile


@pytest.mark.parametrize(
    ("kind", "source", "counts", "counts_with_hooks"),
    [
        ("automode-blocked", None, True, True),
        ("automode-unavailable", None, True, True),
        ("automode-parsing-error", None, True, True),
        ("permission-rule", "config", True, True),
        ("permission-rule", "hook", False, True),
        ("user-rejected", None, False, False),
        (None, None, False, False),
    ],
)
def test_a_call_that_the_cli_refused_by_itself_is_found(tmp_path, kind, source, counts, counts_with_hooks):
    call = {"type": "tool_use", "id": "call-1", "name": "Bash", "input": {"command": "git push"}}
    result = {"type": "tool_result", "tool_use_id": "call-1", "content": "No.", "is_error": True}
    why = {"toolDenialKind": kind, "permissionDecision": {"source": source}}
    records = [
        {"type": "assistant", "message": {"role": "assistant", "content": [call]}},
        {"type": "user", "cwd": "/shop", "message": {"role": "user", "content": [result]}, **why},
    ]
    path = tmp_path / "transcript.jsonl"
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))

    for by_hooks_too, expected in [(False, counts), (True, counts_with_hooks)]:
        found = denials.refused_calls(GrowingFile(path).new_chunks(), by_hooks_too=by_hooks_too)
        assert [(call.tool, folder) for call, folder in found] == [("Bash", "/shop")] * expected
