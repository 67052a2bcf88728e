"""The real CLI, launched through a real server, against the scripted model."""

import pytest

from claude_code.program.scripted_model import ANSWER


@pytest.mark.database
def test_the_boot_prompt_and_the_task_are_the_first_message(commander, lab):
    boot_prompt = commander.api.ok("GET", "/personas/developer")["current_prompt"]
    agent = commander.create(persona_id="developer")
    preview = agent.launch(dry_run=True, task="Add a login page.")
    assert agent.row()["status"] == "new"
    assert not (commander.home / "runtime").exists()

    assert (
        agent.launch(task="Add a login page.") == preview == {"command": preview["command"], "warnings": []}
    )
    agent.settle()
    agent.wait_for_screen(ANSWER)

    (turn,) = lab.model.turns()
    (message,) = turn.prompts
    assert f"{boot_prompt}\n\nYour task:\nAdd a login page." in message
    assert boot_prompt in turn.system
    assert turn.body["model"] == "claude-fable-5"
    row = agent.wait_until(model="claude-fable-5")
    assert (row["cwd"], row["account_name"], row["command"]) == (
        str(lab.project),
        "Default",
        preview["command"],
    )
    assert list(lab.config_dir.glob(f"projects/*/{row['claude_session_id']}.jsonl"))
