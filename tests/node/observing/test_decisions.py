"""When a launch is ready, and when a turn is over. No CLI runs, and the times are made up."""

from dataclasses import replace

import pytest

from claude_code.config_folder.status import Activity, Status
from claude_code.terminal import screen
from claude_code.transcript.turns import TranscriptTurn, TurnOutcome
from node.observing import turn_ends
from node.observing.input_box import DraftTracker
from node.observing.startup import Doing, Sight, Startup

IDLE, WORKING, WAITING = (Status(7, activity, "c") for activity in ("idle", "working", "waiting"))
STARTING = Doing(Activity.STARTING)
BOX = Sight(IDLE, has_input_box=True)
TURN = TranscriptTurn("key", 0, 0, 0.0, 0.0, prompts=("Fix the cart.",))


@pytest.mark.parametrize(
    ("sights", "hindrance", "is_ready", "hooks_failed"),
    [
        ({0: Sight(None)}, STARTING, False, False),
        ({0: Sight(None, "Trust this folder")}, Doing(Activity.WAITING, "folder trust"), False, False),
        ({0: Sight(IDLE)}, STARTING, False, False),
        ({0: BOX}, None, True, False),
        ({0: replace(BOX, is_logged_in=None)}, STARTING, False, False),
        ({0: replace(BOX, is_logged_in=False)}, Doing(Activity.WAITING, "login"), False, False),
        ({0: Sight(WORKING), 1: replace(BOX, is_logged_in=None)}, None, False, False),
        ({0: Sight(WAITING, has_limit_menu=True)}, None, True, False),
        ({0: BOX, 1: Sight(None)}, None, True, False),
        (dict.fromkeys([1, 5], replace(BOX, hooks_are_unproven=True)), STARTING, False, False),
        (dict.fromkeys([1, 10], replace(BOX, hooks_are_unproven=True)), STARTING, False, True),
        (dict.fromkeys([1, 99], Sight(WAITING, hooks_are_unproven=True)), None, False, False),
    ],
)
def test_a_launch_is_ready_only_with_a_login_its_hooks_and_an_input_box(
    sights, hindrance, is_ready, hooks_failed
):
    startup = Startup()

    *_, last = [startup.hindrance(sight, now) for now, sight in sights.items()]

    assert (last, startup.is_ready, startup.hooks_failed) == (hindrance, is_ready, hooks_failed)


@pytest.mark.parametrize(
    ("outcome", "activity", "draft", "rested_s", "is_over"),
    [
        (TurnOutcome.DONE, "idle", "", 0.3, True),
        (TurnOutcome.DONE, "idle", "", 0.1, False),
        (TurnOutcome.DONE, "working", "", 9999, False),
        (TurnOutcome.INTERRUPTED, "working", "", 1, True),
        (TurnOutcome.FAILED, "waiting", None, 0.3, True),
        (None, "waiting", None, 9999, False),
        (None, "idle", "", 1, False),
        (None, "idle", "", 5, True),
        (None, "idle", "Fix the\ncart.", 0.3, True),
        (None, "idle", "[Pasted text #2 +31 lines]", 0.3, True),
        (None, "idle", "my own draft", 0.3, False),
    ],
)
def test_a_turn_is_over_once_the_cli_rests(outcome, activity, draft, rested_s, is_over):
    assert turn_ends.is_over(replace(TURN, outcome=outcome), activity, draft, rested_s) == is_over


@pytest.mark.parametrize(
    ("looks", "rested_s"),
    [
        ([(IDLE, TURN), (IDLE, TURN)], 1),
        ([(WORKING, TURN), (IDLE, TURN)], 0),
        ([(IDLE, None), (replace(IDLE, changed_at=-3600), None)], 0),
        ([(IDLE, None), (IDLE, TURN)], 0),
        ([(IDLE, TURN), (IDLE, replace(TURN, ended_at=1))], 0),
        ([(IDLE, TURN), (IDLE, TURN), (IDLE, None)], 2),
    ],
)
def test_a_rest_begins_again_at_any_sign_of_work(looks, rested_s):
    timer = turn_ends.RestTimer()

    assert [timer.rested_for(*look, now) for now, look in enumerate(looks)][-1] == rested_s


@pytest.mark.parametrize(
    ("above", "below", "mode"),
    [
        ("", "  ⏸ manual mode on", "manual"),
        ("", "my status line\n  ⏵⏵ accept edits on (shift+tab to cycle)", "acceptEdits"),
        ("", "  ⏵⏵ bypass permissions on · 1 shell", "bypassPermissions"),
        ("⏵⏵ auto mode on", "  Press Ctrl-C again to exit", ""),
    ],
)
def test_only_the_line_below_the_input_box_gives_the_permission_mode(above, below, mode):
    assert screen.permission_mode(f"{above}\n────\n{screen.INPUT_MARK}\n────\n{below}") == mode


@pytest.mark.parametrize(
    ("turn", "looks", "found"),
    [
        (TURN, [("Fix the cart.", 1)], "returned prompt"),
        (TURN, [("Fix the cart.", 0)], "draft"),  # Enter was swallowed, so the status has not changed
        (TURN, [("Fix the cart.", 1), ("Fix the", 1), ("Fix the cart.", 1)], "draft"),
        (TURN, [("", 1), ("[Pasted text #3 +9 lines]", 1)], "draft"),
        (TURN, [("Mine.", 1)], "draft"),
        (replace(TURN, responses=1), [("[Pasted text #3 +9 lines]", 1)], "draft"),
    ],
)
def test_only_an_untouched_prompt_of_commanders_counts_as_returned(turn, looks, found):
    tracker = DraftTracker("")
    tracker.note_typed("Fix the cart.", IDLE)
    tracker.note_turn(turn)

    boxes = [tracker.input_box(draft, replace(IDLE, changed_at=changed_at)) for draft, changed_at in looks]

    assert boxes[-1] == found
