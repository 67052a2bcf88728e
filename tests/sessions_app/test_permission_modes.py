"""The permission mode that a resume starts in."""

import json
import re
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from claude_code.program.scripted_model import tool
from core import accounts
from core.models import Conversation
from sessions_app.launch import plan, preparation
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import LaunchMode, Session
from tests.inbox.desk import Desk
from tests.support.launches import launched

SHIFT_TAB = "\x1b[Z"
BYPASS = "bypassPermissions"
DANGEROUS = {"dangerous": True, "permission_mode": BYPASS}


def started_in(mode, **more):
    return {"asked_permission_mode": mode, "permission_mode": mode, **more}


@pytest.mark.parametrize(
    ("earlier", "own_default", "asked", "expected"),
    [
        (started_in("acceptEdits"), "manual", {}, "acceptEdits"),
        (started_in("acceptEdits", current_permission_mode="manual"), "acceptEdits", {}, "manual"),
        (started_in("plan", current_permission_mode="acceptEdits"), "plan", {}, "acceptEdits"),
        (started_in("manual", current_permission_mode="from the future"), "auto", {}, "manual"),
        (started_in("manual", current_permission_mode="plan"), "manual", {"permission_mode": "auto"}, "auto"),
        ({"permission_mode": "manual"}, "acceptEdits", {}, "manual"),
        ({"permission_mode": "acceptEdits"}, "manual", {}, "manual"),
        (DANGEROUS, "manual", {}, BYPASS),
        (DANGEROUS, "manual", {"dangerous": False}, "manual"),
        (DANGEROUS | {"current_permission_mode": "plan"}, "manual", {}, "plan"),
        (DANGEROUS | {"current_permission_mode": "plan"}, "manual", {"dangerous": True}, BYPASS),
    ],
)
def test_a_resume_is_no_looser_than_the_session_last_was(project, earlier, own_default, asked, expected):
    settings_file = accounts.default().config.settings_file
    settings_file.parent.mkdir(parents=True, exist_ok=True)
    settings_file.write_text(f'{{"permissions": {{"defaultMode": "{own_default}"}}}}')
    conversation = Conversation.objects.create(pk=str(uuid.uuid4()), project=project, cwd=project.path)
    session = launched(Session.objects.create(project=project, claude_session_id=conversation.pk), **earlier)
    flags = plan.preview(session, LaunchOptions(LaunchMode.FULL, **asked)).parts.flags

    assert flags[flags.index("--permission-mode") + 1] == expected
    assert ("--dangerously-skip-permissions" in flags) == (expected == BYPASS)


def test_a_resume_repeats_the_latest_launch_after_the_clock_was_set_back(project):
    session = Session.objects.create(project=project)
    launched(session, created_at=timezone.now() + timedelta(hours=1), **DANGEROUS)
    context = plan.preview(session, LaunchOptions(permission_mode="manual")).context
    with preparation.of(context):
        preparation.row_of(context).update(started_at=timezone.now(), **started_in("manual"))

    assert LaunchOptions(LaunchMode.FULL).repeating(session.last_agent_launch()).dangerous is False


def write(lab, name):
    return tool("Write", file_path=str(lab.project / name), content="x")


def test_a_session_switched_to_manual_still_asks_after_a_resume(commander, lab):
    agent = commander.launch(task="hello", permission_mode="acceptEdits")
    mode = agent.settle()["permission_mode"]
    terminal = agent.terminal()
    while mode != "manual":
        terminal.type(SHIFT_TAB)
        mode = agent.wait(lambda was=mode: {agent.row()["permission_mode"]} - {was}, "the next mode").pop()
    agent.stop()

    agent.launch(mode="full")

    desk = Desk(commander, agent)
    desk.play(write(lab, "unasked"))
    assert desk.card()["details"]["path"] == "unasked"
    assert not (lab.project / "unasked").exists()


def test_an_approved_plan_stays_approved_after_a_resume(commander, lab):
    agent = commander.launch(task="hello", permission_mode="plan")
    agent.settle()
    said = json.dumps(lab.model.turns()[-1].body["messages"])
    lab.write(re.search(r"/[\w/.-]+/plans/[\w-]+\.md", said)[0], "# Paint it")
    desk = Desk(commander, agent)
    desk.play(tool("ExitPlanMode"))
    desk.answer(desk.card("plan"), "allow_session")
    agent.settle()
    agent.stop()

    agent.launch(mode="full")

    desk.play(write(lab, "painted"))
    desk.wait_for_file("painted")
    assert agent.row()["permission_mode"] == "acceptEdits"
