"""What Commander is for, on each kind of machine."""

from claude_code.program.scripted_model import text, tool


def card_of(agent):
    def pending():
        return [card for card in agent.commander.api.results("/approvals") if card["session_id"] == agent.id]

    return agent.wait(pending, "a card")[0]


def test_an_agent_is_launched_approved_typed_to_stopped_and_resumed(place):
    api, note = place.commander.api, place.lab.project / "note.txt"
    place.lab.model.scripts["write"] = [
        [tool("Write", file_path=str(note), content="hi\n")],
        [text("Written.")],
    ]
    agent = place.launch(task="RUN:write")

    card = card_of(agent)
    assert "+hi" in card["details"]["patch"]
    api.ok("POST", f"/approvals/{card['id']}", {"decision": "allow"})
    row = agent.settle()
    assert (row["host_id"], row["last_turn"]["answer"], note.read_text()) == (place.id, "Written.", "hi\n")

    terminal = agent.terminal()
    terminal.expect_output("Written.")
    terminal.type("narwhal")
    agent.wait_for_screen("narwhal")

    assert agent.stop()["status"] == "stopped"
    assert not place.lab.processes("claude")
    agent.launch(mode="full")
    assert agent.ask("Hello again")["claude_session_id"] == row["claude_session_id"]
