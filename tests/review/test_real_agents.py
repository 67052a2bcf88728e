from pathlib import Path

import pytest

from claude_code.program.scripted_model import error, text, tool
from node.shell import sandbox
from tests.support.bills import counted_in_full
from tests.support.commander import Agent
from tests.support.repositories import add_remote, git, init


def test_two_agents_edit_one_file_apart_and_a_reviewer_gets_and_returns_the_work(commander, lab):
    api = commander.api
    init(lab.project, {"app.py": "value = 0\n"})
    bare = add_remote(lab.project, lab.root / "bare.git")
    for name in ("one", "two"):
        edit = tool("Bash", command=f"echo 'value = \"{name}\"' > app.py")
        lab.model.scripts[name] = [[text("Starting."), edit], [text(f"I set it to {name}."), text("Done.")]]
    lab.model.scripts["review"] = [[text("Rename the variable.")]]
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    options = {"worktree": True, "permission_mode": "acceptEdits"}

    developer = commander.launch("developer", task="RUN:one", **options)
    rival = commander.launch(task="RUN:two", **options)

    folders = [Path(agent.settle()["cwd"]) for agent in (developer, rival)]
    assert [(folder / "app.py").read_text() for folder in folders] == ['value = "one"\n', 'value = "two"\n']
    assert git(lab.project, "status", "--short", "--branch") == "## main"
    assert [file["path"] for file in api.results(f"{developer.path}/diff")] == ["app.py"]

    rival.stop()
    confirm = api.delete(f"{rival.path}/worktree").json()["confirm"]
    api.ok("DELETE", f"{rival.path}/worktree?confirm={confirm}")
    rival.launch(mode="full")
    assert (Path(rival.row()["cwd"]), (folders[1] / "app.py").read_text()) == (folders[1], "value = 0\n")
    rival.stop()

    earlier = len(lab.model.turns())
    handed = api.ok("POST", f"{developer.path}/hand-off", {"persona_id": "reviewer", "task": "RUN:review"})
    reviewer = Agent(commander, handed["id"])
    assert reviewer.settle()["cwd"] == str(folders[0])
    first_request = "\n".join(lab.model.turns()[earlier].prompts)
    assert "<its_task>\nRUN:one\n</its_task>" in first_request
    assert "<its_last_answer>\nI set it to one.\n\nDone.\n</its_last_answer>" in first_request
    assert git(lab.project, "rev-parse", "HEAD") in first_request
    assert api.results(f"{reviewer.path}/diff") == api.results(f"{developer.path}/diff")

    api.ok("POST", f"{reviewer.path}/send-back", {})
    developer.settle()
    assert "Rename the variable." in lab.model.turns()[-1].prompts[-1]
    assert api.post(f"{developer.path}/send-back", json={}).json()["code"] == "NO_SENDER"

    def counted_chain():
        chain = api.ok("GET", f"{developer.path}/chain")
        usages = [api.ok("GET", f"{agent.path}/usage") for agent in (developer, reviewer)]
        if not all(usage["available"] for usage in usages):
            return None
        responses = [usage["totals"]["requests"] - usage["side"]["requests"] for usage in usages]
        agrees = [link["totals"] for link in chain["links"]] == [usage["totals"] for usage in usages]
        return chain if responses == [3, 1] and agrees else None

    counted_in_full(commander)
    chain = developer.wait(counted_chain, "the chain's cost")
    assert [link["sender_id"] for link in chain["links"]] == [None, developer.id]
    assert chain["totals"]["costUsd"] > max(link["totals"]["costUsd"] for link in chain["links"])
    api.ok("DELETE", reviewer.path)
    assert api.ok("GET", f"{developer.path}/chain")["totals"] == chain["totals"]

    api.ok("POST", f"{developer.path}/commit", {"message": "Set the value"})
    branch = api.ok("POST", f"{developer.path}/push")["branch"]
    assert git(bare, "show", f"{branch}:app.py") == 'value = "one"'


def test_the_trust_dialog_of_a_worktree_is_named(commander, lab):
    folder = lab.folder("untrusted")
    init(folder, {"app.py": ""})
    agent = commander.launch(path=folder, worktree=True)

    agent.wait_until(activity="waiting", waiting_for="folder trust")


def test_a_sandboxed_agent_can_commit_in_its_worktree(commander, lab):
    if problem := sandbox.problem():
        pytest.skip(problem)
    init(lab.project, {"app.py": "value = 0\n"})
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    lab.model.scripts["work"] = [[tool("Bash", command="echo 1 > app.py && git commit -qam Inside")]]

    agent = commander.launch(task="RUN:work", worktree=True, sandbox=True)

    assert git(agent.settle()["cwd"], "log", "-1", "--format=%s") == "Inside", agent.screen()
    assert [file["path"] for file in commander.api.results(f"{agent.path}/diff")] == ["app.py"]


def test_hand_offs_pass_on_the_last_turn_and_never_an_older_answer(commander, lab):
    api = commander.api
    for name in ("one", "two", "review", "again"):
        lab.model.scripts[name] = [[text(f"Answer to {name}.")]]
    lab.model.scripts["fail"] = [[error(400, "invalid_request_error")]]
    developer = commander.launch(task="RUN:one")
    developer.settle()
    developer.ask("RUN:two")

    handed = api.ok("POST", f"{developer.path}/hand-off", {"persona_id": "reviewer", "task": "RUN:review"})
    reviewer = Agent(commander, handed["id"])
    reviewer.settle()
    briefing = lab.model.turns()[-1].prompts[0]
    assert "<its_task>\nRUN:two\n</its_task>\n\n<its_last_answer>\nAnswer to two.\n" in briefing
    assert api.ok("GET", f"{reviewer.path}/hand-off")["prompt"] == "RUN:review"

    send_back = f"{reviewer.path}/send-back"
    first = api.ok("GET", send_back)
    assert (first["turn"]["answer"], first["problem"], first["sent_at"]) == ("Answer to review.", "", None)
    seen = {"turn_id": first["turn"]["turn_id"]}
    api.ok("POST", send_back, seen)
    assert api.ok("GET", send_back)["sent_at"]

    reviewer.ask("RUN:fail")
    refusal = api.post(send_back, json={}).json()
    assert (refusal["code"], "turn failed" in refusal["error"]) == ("NO_ANSWER", True)
    assert api.ok("GET", send_back)["problem"] == refusal["error"]
    tester = api.ok("POST", f"{reviewer.path}/hand-off", {"persona_id": "tester"})
    (boot,) = api.results(f"/sessions/{tester['id']}/prompts")
    assert ("last turn failed" in boot["text"], "Answer to review" in boot["text"]) == (True, False)

    reviewer.ask("RUN:again")
    assert api.ok("GET", send_back)["sent_at"] is None
    assert api.post(send_back, json=seen).json()["code"] == "CHANGED"
    assert "Answer to again." in api.ok("POST", send_back, {})["text"]


def test_a_conversation_that_has_no_turn_rows_is_handed_off_from_its_transcript(commander, lab):
    api = commander.api
    lab.model.scripts["two"] = [[text("Answer to two.")]]
    earlier = commander.launch(task="First")
    conversation_id = earlier.settle()["claude_session_id"]
    earlier.ask("RUN:two")
    earlier.stop()
    api.ok("DELETE", earlier.path)
    resumed = Agent(
        commander, api.ok("POST", f"/claude-sessions/{conversation_id}/resume", {"mode": "full"})["id"]
    )
    resumed.settle()

    turn = api.ok("GET", f"{resumed.path}/hand-off")

    assert turn == {
        "turn_id": None,
        "outcome": "done",
        "prompt": "RUN:two",
        "answer": "Answer to two.",
        "error": "",
    }


def test_the_review_follows_an_agent_that_calls_enter_worktree(commander, lab):
    def changed(agent):
        return [file["path"] for file in api.results(f"{agent.path}/diff")]

    api = commander.api
    init(lab.project, {"app.py": "value = 0\n"})
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash", "EnterWorktree"]}})
    work = tool("Bash", command="echo 1 > app.py && git commit -qam Inside && echo new > new.py")
    lab.model.scripts["enter"] = [[tool("EnterWorktree", name="side")], [work], [text("Done there.")]]
    entered = lab.project / ".claude/worktrees/side"

    agent = commander.launch(task="RUN:enter")
    agent.settle()

    assert changed(agent) == ["app.py", "new.py"]
    assert api.ok("GET", f"{agent.path}/checkout")["branch"] == git(entered, "branch", "--show-current")
    agent.stop()
    agent.launch(mode="full")
    assert changed(agent) == ["app.py", "new.py"]
    agent.settle()
    assert changed(agent) == ["app.py", "new.py"]
    reviewer = Agent(commander, api.ok("POST", f"{agent.path}/hand-off", {"persona_id": "reviewer"})["id"])
    assert (reviewer.settle()["cwd"], changed(reviewer)) == (str(entered), ["app.py", "new.py"])
    assert "Done there." in lab.model.turns()[-1].prompts[0]
