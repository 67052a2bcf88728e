"""The real CLI moves a conversation's files when its agent calls EnterWorktree."""

import subprocess

from claude_code.program.scripted_model import text, tool


def test_history_usage_and_resume_follow_the_transcript(commander, lab):
    api, project = commander.api, lab.trusted_folder("shop")
    git = ["git", "-C", project, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    lab.model.scripts["enter"] = [[tool("EnterWorktree", name="side")], [text("Now with the narwhal")]]
    agent = commander.launch(path=project, task="Remember the walrus")
    sid = agent.settle()["claude_session_id"]

    def archived():
        return [path.parent.name for path in commander.home.glob(f"archive/**/{sid}.jsonl*")]

    def is_counted_once():
        billed = sum(request.billed["output_tokens"] for request in lab.model.requests)
        return api.ok("GET", f"{agent.path}/usage")["totals"]["output"] == billed

    def remembers():
        agent.launch(mode="full")
        agent.ask("What was it?")
        agent.stop()
        return all(word in str(lab.model.turns()[-1].body["messages"]) for word in ("walrus", "narwhal"))

    agent.wait(archived, "the first copy")
    agent.ask("RUN:enter")
    agent.wait(lambda: api.results("/search", q="narwhal"), "the index")
    (transcript,) = lab.config_dir.glob(f"projects/*/{sid}.jsonl")
    assert transcript.parent.name.endswith("worktrees-side")
    assert archived() == [transcript.parent.name]
    assert len(api.results("/search", q="walrus", kind="user")) == 1
    assert api.ok("GET", f"/claude-sessions/{sid}/prompts")["messages"][-1]["text"] == "Now with the narwhal"
    agent.wait(is_counted_once, "the bill")

    agent.stop()
    assert remembers()

    # The worktree is removed, and the CLI's clean-up takes the transcript.
    subprocess.run([*git, "worktree", "remove", "-ff", ".claude/worktrees/side"], check=True)
    assert commander.run("scan").returncode == 0
    transcript.unlink()
    assert remembers()
    assert commander.run("scan").returncode == 0
    assert (len(archived()), len(api.results("/search", q="walrus", kind="user"))) == (1, 1)
