"""The real CLI takes its prompts and its model whatever the user has set up for it."""

import pytest

from claude_code.program.scripted_model import ANSWER, error, text, tool
from node.observing.startup import StallDetector


def bind(lab, bindings):
    lab.write(lab.config_dir / "keybindings.json", {"bindings": [{"context": "Chat", "bindings": bindings}]})


def test_prompts_are_sent_with_the_users_own_key_and_wait_with_a_reason_if_there_is_none(commander, lab):
    bind(lab, {"enter": "chat:newline", "meta+enter": "chat:submit"})
    lab.write(lab.config_dir / "settings.json", {"editorMode": "vim", "tui": "default"})
    agent = commander.launch(task="first")
    agent.settle()
    agent.stop()

    bind(lab, {"enter": "chat:newline"})
    agent.launch(mode="full", task="second")
    agent.settle()
    assert lab.model.turns()[-1].prompts == ["first", "second"]

    bind(lab, dict.fromkeys(["enter", "ctrl+enter", "ctrl+x enter"], "chat:newline"))
    agent.send("third")
    agent.wait(lambda: "keybindings.json" in agent.prompts()[-1]["detail"], "the reason")
    assert agent.prompts()[-1]["state"] == "queued"


def test_prompts_are_sent_in_screen_reader_mode_and_still_wait_for_a_draft(commander, lab):
    lab.write(lab.config_dir / "settings.json", {"axScreenReader": True})
    agent = commander.launch(task="first")
    agent.settle()
    terminal = agent.terminal()
    terminal.type("my draft")
    agent.wait_for_screen("my draft")

    agent.send("queued")
    agent.wait(lambda: "input box" in agent.prompts()[-1]["detail"], "the reason for waiting")
    terminal.type("\r")
    agent.settle()

    assert lab.model.turns()[-1].prompts == ["first", "my draft", "queued"]


def test_a_hint_in_the_input_box_is_no_draft_without_colours(commander, lab):
    commander.set_variables(NO_COLOR="1", FORCE_COLOR="0")
    lab.model.refusal = error(404, "not_found_error")
    agent = commander.launch(task="first")
    agent.wait_for_screen("Once fixed, send a message")
    agent.wait_until(activity="idle")
    lab.model.refusal = None

    agent.send("second")

    agent.wait_for_screen(ANSWER)


def test_a_start_that_stalls_says_why_and_goes_on_afterwards(make_commander, lab):
    script = (
        f'case "$*" in *--settings*) echo "Touch your security key"; read _;; esac\nexec {lab.claude} "$@"'
    )
    wrapper = lab.write("claude", f"#!/bin/sh\n{script}\n", mode=0o755)
    commander = make_commander(env={"COMMANDER_CLAUDE_BIN": str(wrapper)}).start().use_scripted_model()
    agent = commander.launch(task="hello")

    assert "Touch your security key" in agent.wait_until(activity="waiting")["waiting_for"]

    agent.terminal().type("\r")
    agent.wait_for_screen(ANSWER)
    agent.settle()


@pytest.mark.parametrize(
    ("screens", "cause"),
    [
        ({0: "", 19: ""}, None),
        ({0: "", 20: ""}, "has shown nothing"),
        ({0: "", 9: "Loading", 11: "Loading"}, None),
        ({0: "Loading 1", 10: "Loading 2", 20: "Loading 3"}, "ends with: Loading 3"),
        (dict.fromkeys([0, 10], "────\n❯\u00a0\n────"), "no status file"),
    ],
)
def test_a_start_counts_as_stalled_only_after_a_while(screens, cause):
    watcher = StallDetector()

    *_, reason = [watcher.reason(shown, has_status=False, now=second) for second, shown in screens.items()]

    assert cause in reason if cause else reason == ""


def test_a_builtin_follows_its_accounts_pin_and_the_shells_pins_reach_no_account(make_commander, lab):
    lab.write(
        "home/.bash_profile", "export ANTHROPIC_MODEL=from-shell ANTHROPIC_DEFAULT_HAIKU_MODEL=from-shell"
    )
    lab.write(lab.config_dir / "settings.json", {"env": {"ANTHROPIC_DEFAULT_SONNET_MODEL": "team-sonnet"}})
    commander = make_commander().start().use_scripted_model()
    commander.set_variables(ANTHROPIC_DEFAULT_FABLE_MODEL="team-fable")
    commander.api.ok("PATCH", "/personas/tester", {"subagent_eligible": True})
    commander.api.ok("PUT", "/personas/developer/cc-agents", {"agents": [{"agent_slug": "persona:tester"}]})
    delegation = tool("Agent", subagent_type="persona:tester", description="Check", prompt="Check it")
    lab.model.scripts["delegate"] = [[delegation], [text("Delegated.")]]

    developer = commander.launch("developer", task="RUN:delegate")
    developer.wait(lambda: len({turn.body["model"] for turn in lab.model.turns()}) == 2, "the sub-agent")

    assert {turn.body["model"] for turn in lab.model.turns()} == {"team-fable", "team-sonnet"}
    receipt = developer.row()["receipt"]
    assert (receipt["model"], receipt["agents"][0]["model"]) == ("team-fable", "team-sonnet")
    assert "ANTHROPIC_DEFAULT_FABLE_MODEL" in " ".join(receipt["notes"])

    plain = commander.create()
    warnings = " ".join(plain.launch(task="plain")["warnings"])
    plain.settle()
    assert "Your shell sets ANTHROPIC_DEFAULT_HAIKU_MODEL, ANTHROPIC_MODEL" in warnings
    assert "from-shell" not in {request.body["model"] for request in lab.model.requests}

    commander.api.ok("PATCH", "/personas/developer", {"model": "claude-fable-5-2"})
    assert commander.launch("developer").row()["receipt"]["model"] == "claude-fable-5-2"


def test_a_subscription_behind_a_proxy_waits_for_its_login_and_then_uses_both(commander, lab):
    account = commander.set_variables(ANTHROPIC_AUTH_TOKEN=None, ANTHROPIC_CUSTOM_HEADERS="X-Team: shop")
    commander.set_variables(
        HTTPS_PROXY=lab.model.url, NO_PROXY="127.0.0.1", BROWSER="true", CLAUDE_CODE_USE_BEDROCK="0"
    )
    agent = commander.launch(task="hello")
    agent.wait_until(activity="waiting", waiting_for="login")

    assert commander.api.ok("POST", f"/accounts/{account['id']}/login")["state"] == "running"

    login = {"accessToken": "made-up-login", "expiresAt": 2**42, "scopes": ["user:inference"]}
    lab.write(lab.config_dir / ".credentials.json", {"claudeAiOauth": login}, mode=0o600)
    agent.wait_for_screen(ANSWER)
    headers = lab.model.turns()[0].headers
    assert (headers["authorization"], headers["x-team"]) == ("Bearer made-up-login", "shop")


def test_a_key_in_a_custom_header_needs_no_login_and_forbids_none(commander, lab):
    account = commander.set_variables(
        ANTHROPIC_AUTH_TOKEN=None, ANTHROPIC_CUSTOM_HEADERS="X-Api-Key: made-up"
    )
    commander.set_variables(HTTPS_PROXY=lab.model.url, NO_PROXY="127.0.0.1", BROWSER="true")

    commander.launch(task="hello").wait_for_screen(ANSWER)

    assert commander.api.ok("POST", f"/accounts/{account['id']}/login")["state"] == "running"
