from scripts import demo


def test_the_demos_tour_shows_in_a_worktrees_diff(commander, lab):
    demo.furnish(lab)
    agent = commander.launch("developer", task="RUN:tour", worktree=True, permission_mode="acceptEdits")
    agent.settle()

    assert [file["path"] for file in commander.api.results(f"{agent.path}/diff")] == ["NOTES.md"]
    agent.wait(lambda: commander.api.results("/artifacts"), "the notes as an artifact")
    commander.api.ok("POST", f"{agent.path}/commit", {"message": "Add notes"})
