"""A transcript's turns and their outcomes, on made-up records."""

import pytest

from claude_code.transcript import failures, turns
from claude_code.transcript.records import Chunk
from tests.support.records import START, as_lines, failed, noted, record, replied, reported, rested, typed

ASK = typed("Do it.")
LOOKING = replied("Looking.", stop="tool_use")
RESULT = noted([{"type": "tool_result", "tool_use_id": "1"}])
ESC = noted("[Request interrupted by user]")
DELEGATED = [ASK, replied("Started."), rested(pendingBackgroundAgentCount=1)]
LATER = replied("Later.", response="msg_2")


def command(name):
    return noted(f"<command-name>{name}</command-name>")


CASES = {
    "an answer in two blocks": (
        [ASK, replied("One."), replied("Two.")],
        [("Do it.", "done", "One.\n\nTwo.")],
    ),
    "only the last response": ([ASK, LOOKING, RESULT, LATER], [("Do it.", "done", "Later.")]),
    "no stop reason": ([ASK, replied("So.", stop=None), rested()], [("Do it.", "done", "So.")]),
    "cut off at a tool": ([ASK, LOOKING], [("Do it.", "interrupted", "Looking.")]),
    "an API error": ([ASK, failed("API Error"), rested()], [("Do it.", "failed", "")]),
    "Esc": ([ASK, replied("Ha", stop=None), ESC, rested()], [("Do it.", "interrupted", "Ha")]),
    "a result after Esc": ([ASK, LOOKING, ESC, RESULT, LATER], [("Do it.", "interrupted", "Looking.")]),
    "Esc before any output": (
        [ASK, typed("Next."), LATER],
        [("Do it.", "interrupted", ""), ("Next.", "done", "Later.")],
    ),
    "a sub-agent still runs": (DELEGATED, [("Do it.", "interrupted", "Started.")]),
    "a sub-agent has reported": (
        [*DELEGATED, reported(at=60), LATER, rested()],
        [("Do it.", "done", "Later.")],
    ),
    "a prompt while a sub-agent runs": (
        [
            *DELEGATED,
            typed("Hurry."),
            replied("Soon."),
            rested(pendingBackgroundAgentCount=1),
            reported(),
            LATER,
        ],
        [("Do it. + Hurry.", "done", "Later.")],
    ),
    "a prompt typed into the turn": (
        [ASK, LOOKING, record("attachment", attachment={"type": "queued_command", "prompt": "Also."}), LATER],
        [("Do it. + Also.", "done", "Later.")],
    ),
    "a report that was already due": (
        [ASK, replied("Mine."), reported(), LATER],
        [("Do it.", "done", "Later.")],
    ),
    "a background job's report": (
        [ASK, replied("Mine."), rested(), reported(at=60), LATER],
        [("Do it.", "done", "Mine."), ("", "done", "Later.")],
    ),
    "a report that nobody answers": ([reported()], []),
    "a command that the model answers": ([command("/init"), LATER], [("/init", "done", "Later.")]),
    "a command of the CLI's own": ([ASK, LATER, command("/compact")], [("Do it.", "done", "Later.")]),
    "a prompt that looks like a notice": (
        [typed("[Request interrupted"), LATER],
        [("[Request interrupted", "done", "Later.")],
    ),
    **{
        f"a prompt that begins with {tag}": (
            [typed(f"<{tag}>x</{tag}> hi"), LATER],
            [(f"<{tag}>x</{tag}> hi", "done", "Later.")],
        )
        for tag in ("system-reminder", "command-name", "task-notification")
    },
    "filler and sub-agents": ([replied("No.", model="<synthetic>"), typed("Sub.", isSidechain=True)], []),
    "broken records": (
        [ASK, [], record("assistant", message=7), record("user", message={"content": 7})],
        [("Do it.", "interrupted", "")],
    ),
}


@pytest.mark.parametrize(("records", "expected"), CASES.values(), ids=CASES)
def test_a_turn_has_its_own_prompt_outcome_and_answer(records, expected):
    found = turns.split([Chunk(as_lines(records))])

    assert [(" + ".join(turn.prompts), turn.outcome, turn.answer) for turn in found] == expected


@pytest.mark.parametrize(
    ("fields", "cause", "is_model_limit", "model"),
    [
        ({"error": "unknown"}, "other", False, ""),
        ({"error": "billing_error"}, "account", False, ""),
        ({"error": "model_not_found"}, "model", False, ""),
        ({"error": "authentication_failed"}, "login", False, ""),
        ({"error": "rate_limit", "kind": "seven_day"}, "limit", False, ""),
        ({"error": "rate_limit", "kind": "seven_day_opus"}, "limit", True, "opus"),
        ({"error": "rate_limit", "kind": "seven_day_overage_included"}, "limit", True, ""),
    ],
)
def test_a_failure_names_its_cause(fields, cause, is_model_limit, model):
    quota = {"status": "rejected", "resetsAt": START, "rateLimitType": fields.get("kind")}

    failure = failures.parse(failed("No.", error=fields["error"], quotaLimits=quota))

    assert (failure.cause, failure.is_model_limit, failure.limited_model) == (cause, is_model_limit, model)
