"""An organisation's managed settings, which the real CLI reads from /etc."""

import shlex
import shutil
from pathlib import Path

import pytest

from claude_code.program.scripted_model import ANSWER, text
from tests.support.bills import MAY_SEARCH, SEARCH, counted_in_full
from tests.support.collectors import collector
from tests.support.commander import PROGRAM

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="It needs bubblewrap, for an /etc of its own."
)


def with_managed_folder(folder):
    """The start of a command that sees `folder` as /etc/claude-code."""
    command = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"]
    for path in Path("/etc").iterdir():
        if path.name != "claude-code":
            command += ["--symlink", path.readlink(), path] if path.is_symlink() else ["--bind", path, path]
    return [*map(str, command), "--bind", str(folder), "/etc/claude-code"]


@pytest.fixture
def managed(make_commander, lab):
    commander = make_commander()
    commander.token = commander.token or commander.new_token("robot", "admin")
    commander.program = (*with_managed_folder(lab.folder("policy")), "--die-with-parent", *PROGRAM)
    return commander.start().use_scripted_model()


def test_a_policy_against_hooks_refuses_a_cap_and_fails_the_doctor_and_its_endpoint_shows(managed, lab):
    endpoint = lab.model.url.replace("//", "//user:made-up-secret@")
    lab.write("policy/managed-settings.json", {"env": {"ANTHROPIC_BASE_URL": endpoint}})
    lab.write("policy/managed-settings.d/hooks.json", {"allowManagedHooksOnly": True})
    refusal = managed.api.post(f"{managed.create(budget_usd=1).path}/launch", json={})
    assert (refusal.status_code, refusal.json()["code"]) == (409, "HOOKS_BLOCKED")
    assert "allowManagedHooksOnly is set" in " ".join(managed.run("doctor").stdout.split())

    notes = " ".join(managed.launch().row()["receipt"]["notes"])
    assert f"ANTHROPIC_BASE_URL to {lab.model.url}" in notes
    assert "made-up-secret" not in notes


def test_a_cli_that_skips_hooks_for_a_reason_that_commander_cannot_see_gets_no_prompt(make_commander, lab):
    lab.write("policy/managed-settings.json", {"allowManagedHooksOnly": True})
    confined = shlex.join([*with_managed_folder(lab.root / "policy"), str(lab.claude)])
    wrapper = lab.write("bin/claude", f'#!/bin/sh\nexec {confined} "$@"\n', mode=0o755)
    commander = make_commander(env={"COMMANDER_CLAUDE_BIN": str(wrapper)}).start().use_scripted_model()
    agent = commander.create(budget_usd=1)
    agent.launch(task="Spend.")
    assert "did not run Commander's hooks" in agent.wait_until(status="stopped")["exit_message"]
    assert lab.model.requests == []


def test_under_managed_telemetry_a_cap_still_sees_searches_and_the_ledger_is_made_up(managed, lab):
    with collector("http/json") as (address, received):
        telemetry = {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "OTEL_LOGS_EXPORTER": "otlp",
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_EXPORTER_OTLP_ENDPOINT": address,
        }
        lab.write("policy/managed-settings.json", {"env": telemetry})
        lab.model.scripts["search"] = [SEARCH, [text(ANSWER)]]
        agent = managed.create(budget_usd=0.04, cc_config=MAY_SEARCH)
        agent.launch(task="RUN:search")

        def has_seen_the_search():
            return managed.api.ok("GET", f"{agent.path}/budget")["spent_usd"] > 0.05

        agent.wait(has_seen_the_search, "the status line's total")
        agent.send("More, please.")
        agent.wait_until(activity="waiting", waiting_for="spend cap")
        assert not any("More, please." in turn.prompts for turn in lab.model.turns())
        agent.stop()
        assert any("web_search_tool" in delivery.text for delivery in received)
    assert counted_in_full(managed)["side"]["costUsd"] > 0.05
