"""When a prompt is typed, held or given up. No CLI runs, and no clock is read."""

from dataclasses import replace

import pytest

from claude_code.config_folder.status import Activity
from node.observing.data import InputBox, Observation
from sessions_app.queue import decisions
from sessions_app.queue.decisions import NextPrompt, Queue, Sending, Step

READY = Observation("launch", activity=Activity.IDLE, input_box=InputBox.EMPTY, is_at_rest=True)
WORKING = replace(READY, activity=Activity.WORKING, is_at_rest=False)
DIALOG = Observation("launch", activity=Activity.WAITING, waiting_for="input needed")
DRAFT = replace(READY, input_box=InputBox.DRAFT)
RETURNED = replace(READY, input_box=InputBox.RETURNED_PROMPT)
MENU = replace(READY, input_box=InputBox.LIMIT_MENU)
ONE = Queue(next=NextPrompt())


@pytest.mark.parametrize(
    ("seen", "queue", "step"),
    [
        (READY, ONE, Step.TYPE),
        (READY, Queue(), Step.NOTHING),
        (WORKING, ONE, Step.NOTHING),
        (DIALOG, ONE, Step.NOTHING),
        (replace(READY, input_box=InputBox.ABSENT), ONE, Step.NOTHING),
        (DRAFT, ONE, Step.REPORT_DRAFT),
        (READY, replace(ONE, is_held=True), Step.NOTHING),
        (READY, replace(ONE, is_paused=True), Step.NOTHING),
        (READY, Queue(NextPrompt(passes_pause=True), is_paused=True), Step.TYPE),
        (READY, Queue(NextPrompt(passes_pause=True), is_held=True), Step.NOTHING),
        (READY, Queue(NextPrompt(is_being_edited=True)), Step.WAIT),
        (READY, replace(ONE, turn_due_for_s=0), Step.WAIT),
        (READY, replace(ONE, turn_due_for_s=5), Step.GIVE_UP_TURN),
        (READY, replace(ONE, turn_due_for_s=5, is_held=True), Step.NOTHING),
        (RETURNED, Queue(), Step.CLEAR_THE_WAY),
        (RETURNED, replace(ONE, is_paused=True), Step.NOTHING),
        (RETURNED, replace(ONE, has_unknown_prompt=True), Step.REPORT_DRAFT),
        (MENU, ONE, Step.CLEAR_THE_WAY),
        (MENU, Queue(), Step.NOTHING),
    ],
)
def test_the_next_prompt_goes_only_to_an_agent_at_rest(seen, queue, step):
    assert decisions.next_step(seen, queue) == step


@pytest.mark.parametrize(
    ("seen", "sending", "step"),
    [
        (READY, Sending(1), Step.WAIT),
        (WORKING, Sending(2), Step.WAIT),
        (DRAFT, Sending(1), Step.WAIT),
        (DRAFT, Sending(2), Step.SUBMIT_AGAIN),
        (READY, Sending(16), Step.GIVE_UP_PROMPT),
        (READY, Sending(0.1, is_command=True), Step.WAIT),
        (READY, Sending(0.4, is_command=True), Step.CONFIRM),
        (WORKING, Sending(0.4, is_command=True), Step.CONFIRM),
        (DIALOG, Sending(0.4, is_command=True), Step.CONFIRM),
        (DRAFT, Sending(0.4, is_command=True), Step.WAIT),
    ],
)
def test_a_typed_prompt_is_confirmed_or_given_up(seen, sending, step):
    assert decisions.follow_up(seen, sending) == step


@pytest.mark.parametrize(
    ("seen", "hold", "is_turn_due", "shown"),
    [
        (READY, "", False, ("idle", "")),
        (READY, "", True, ("working", "")),
        (READY, "usage limit", True, ("waiting", "usage limit")),
        (WORKING, "spend cap", True, ("waiting", "spend cap")),
        (DIALOG, "spend cap", False, ("waiting", "input needed")),
        (Observation("launch"), "", True, ("starting", "")),
    ],
)
def test_a_hold_and_a_prompt_on_its_way_show_in_the_activity(seen, hold, is_turn_due, shown):
    assert decisions.shown_activity(seen, hold=hold, is_turn_due=is_turn_due) == shown
