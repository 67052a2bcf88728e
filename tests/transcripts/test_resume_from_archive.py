from claude_code.transcript.layout import find_transcript


def test_a_conversation_that_the_cli_deleted_is_found_and_resumed(commander, lab):
    api = commander.api
    agent = commander.launch(task="Remember the walrus")
    sid = agent.settle()["claude_session_id"]
    url = f"/claude-sessions/{sid}"
    (hit,) = agent.wait(lambda: api.results("/search", q="walrus", kind="user"), "the hit")
    assert hit["claude_session_id"] == sid
    assert [message["role"] for message in api.ok("GET", f"{url}/prompts")["messages"]] == [
        "user",
        "assistant",
    ]
    assert api.post(f"{url}/trash").json()["code"] == "ACTIVE"
    agent.stop()

    api.ok("POST", f"{url}/trash", {"force": True})
    refused = api.post(f"{agent.path}/launch", json={"mode": "full"}).json()
    assert (refused["code"], "trash" in refused["error"]) == ("TRANSCRIPT_GONE", True)
    api.ok("POST", f"{url}/restore")
    assert commander.run("scan").returncode == 0
    transcript = find_transcript(lab.config_dir, sid)
    transcript.unlink()

    assert "Remember the walrus" in api.get(f"{url}/export").text
    assert "--resume" in agent.launch(mode="full", dry_run=True)["command"]
    assert not transcript.exists()
    agent.launch(mode="full")
    agent.ask("What was it?")
    assert "Remember the walrus" in str(lab.model.turns()[-1].body["messages"])
