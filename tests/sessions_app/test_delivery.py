"""Prompts reach the real CLI once, whole, and as text."""

import threading

from claude_code.program.scripted_model import ANSWER, hold, text
from claude_code.terminal import paste
from tests.support.waiting import wait_for


def said(lab):
    return lab.model.turns()[-1].prompts


def stays_on_screen(agent, words):
    try:
        wait_for(lambda: words not in agent.screen(), "it to go", timeout=2)
    except TimeoutError:
        return True
    return False


def test_a_64_kb_prompt_arrives_once_and_whole(commander, lab):
    lines = [f"line {number:04}\t`ticks` 'quotes' $HOME 日本語 é \\" for number in range(1400)]
    task = "\r\n".join(lines)
    assert len(task.encode()) > 64 * 1024

    commander.launch(task=task).settle()

    (turn,) = lab.model.turns()
    (message,) = turn.prompts
    assert message.count("\n".join(lines).replace("\t", "    ")) == 1


def test_a_prompt_is_text_whatever_it_starts_or_ends_with(commander, lab):
    touched = lab.project / "touched"
    agent = commander.launch(task=f"!touch {touched}")
    first = agent.settle()
    others = [
        f"\u200d!touch {touched}",
        f"\n!touch {touched}\n" + "and more\n" * 9,
        f"fine\x1b[201~\r!touch {touched}\r",
        "/clear",
        " /model haiku",
        "exit",
        "a path ends in \\",
        "an emoji's name :smile",
        "zero\u200bwidth and non\u200cjoiner",
    ]
    for prompt in others:
        agent.send(prompt)
    last = agent.settle()

    assert not touched.exists()
    assert (last["pid"], last["claude_session_id"]) == (first["pid"], first["claude_session_id"])
    assert len(lab.model.turns()) == len(said(lab)) == 1 + len(others)
    for sent, received in zip([f"!touch {touched}", *others], said(lab), strict=True):
        assert paste.skeleton(sent) in paste.skeleton(received)


def test_the_queue_waits_for_the_turn_and_for_a_persons_draft(commander, lab):
    release = threading.Event()
    lab.model.scripts["slow"] = [[hold(release), text("SLOW-DONE")]]
    agent = commander.launch(task="RUN:slow")
    agent.wait(lab.model.turns, "the first request")
    agent.wait_until(activity="working")
    queued = agent.send("the queued one")
    withdrawn = agent.send("never mind")
    commander.api.ok("DELETE", f"{agent.path}/prompts/{withdrawn['id']}")
    terminal = agent.terminal()
    terminal.type("my draft")
    agent.wait_for_screen("my draft")

    release.set()
    agent.wait(lambda: "input box" in agent.prompts()[-1]["detail"], "the reason for waiting")
    assert (agent.prompts()[-1]["id"], agent.prompts()[-1]["state"]) == (queued["id"], "queued")
    terminal.type("\r")
    agent.settle()

    assert said(lab) == ["RUN:slow", "my draft", "the queued one"]


def test_the_prompt_waits_for_the_theme_and_trust_dialogs(commander, lab):
    lab.write(lab.config_dir / ".claude.json", {})
    agent = commander.launch("tester")
    terminal = agent.terminal()

    for dialog, answer in [("theme choice", "\r"), ("security notes", "\r"), ("folder trust", None)]:
        agent.wait_until(activity="waiting", waiting_for=dialog)
        assert [prompt["state"] for prompt in agent.prompts()] == ["queued"]
        if answer:
            agent.press_until(terminal, answer, lambda asked=dialog: agent.row()["waiting_for"] != asked)
    # The dialog puts its selection back once, just after it opens.
    agent.press_until(terminal, "\x1b[B", lambda: stays_on_screen(agent, "❯ Yes"))
    terminal.type("\r")
    agent.settle()

    (turn,) = lab.model.turns()
    assert "You are the Tester" in turn.prompts[0]
    assert turn.body["model"] == "claude-sonnet-5"


def test_a_logged_out_account_waits_for_a_login_and_keeps_its_prompt(commander, lab):
    commander.set_variables(ANTHROPIC_AUTH_TOKEN=None)
    agent = commander.launch("writer")

    agent.wait_until(activity="waiting", waiting_for="login")

    assert [prompt["state"] for prompt in agent.prompts()] == ["queued"]

    login = {"accessToken": "made-up-login", "expiresAt": 2**42, "scopes": ["user:inference"]}
    lab.write(lab.config_dir / ".credentials.json", {"claudeAiOauth": login}, mode=0o600)
    agent.wait_for_screen(ANSWER)
    assert lab.model.turns()[0].headers["authorization"] == "Bearer made-up-login"


def test_the_transcript_confirms_a_prompt_when_hooks_are_off(commander, lab):
    lab.write(lab.project / ".claude/settings.json", {"disableAllHooks": True})
    agent = commander.launch(task="hello")

    agent.settle()

    agent.wait_for_screen(ANSWER)


def test_an_unconfirmed_prompt_is_named_and_only_a_person_sends_it_again(commander, lab):
    gate = lab.write("gate", "")
    # Our hook cannot report, and a hook of the user's own drops the message.
    refusal = {"type": "command", "command": f"if [ -e {gate} ]; then exit 2; fi"}
    lab.write(lab.config_dir / "settings.json", {"hooks": {"UserPromptSubmit": [{"hooks": [refusal]}]}})
    commander.api.ok("PATCH", "/settings/inject_confirm_timeout_ms", {"value": 1000})
    agent = commander.launch()
    (contact,) = commander.home.glob("runtime/*/hook.json")
    contact.unlink()
    agent.send("Review it.")

    agent.wait_until(undelivered_prompts=1, activity="idle")
    (lost,) = agent.prompts()
    assert (lost["label"], lost["state"]) == ("Review it.", "unknown")
    assert lab.model.turns() == []

    gate.unlink()
    commander.api.ok("POST", f"{agent.path}/prompts/{lost['id']}/resend")
    agent.wait(lambda: "input box" in agent.prompts()[0]["detail"], "the CLI to hand the text back")
    agent.terminal().type("\x03")
    agent.settle()
    agent.wait_for_screen(ANSWER)
    assert len(lab.model.turns()) == 1
    assert commander.api.post(f"{agent.path}/prompts/{lost['id']}/resend").status_code == 409
