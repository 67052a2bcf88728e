from scripts import demo, demo_agents
from tests.support.pictures import data_url, picture
from tests.support.waiting import wait_for


def test_the_demos_tour_shows_in_a_worktrees_diff_and_its_model_tags_an_image(commander, lab):
    demo.furnish(lab)
    image = commander.api.ok("POST", "/screenshots", {"data_url": data_url(picture())})
    agent = commander.launch("developer", task="give me a tour", worktree=True, permission_mode="acceptEdits")
    agent.settle()

    assert [file["path"] for file in commander.api.results(f"{agent.path}/diff")] == ["NOTES.md"]
    agent.wait(lambda: commander.api.results("/artifacts"), "the notes as an artifact")
    commander.api.ok("POST", f"{agent.path}/commit", {"message": "Add notes"})
    wait_for(lambda: commander.api.ok("GET", f"/screenshots/{image['id']}")["ai_tags"] == ["demo"], "its tag")


def test_the_demo_opens_on_agents_in_different_states(commander, lab):
    demo.furnish(lab)
    commander.project()
    demo_agents.launch(commander.api)

    def states():
        return sorted((row["activity"] or "", row["unread"]) for row in commander.api.results("/sessions"))

    expected = [("idle", True), *[("waiting", False)] * 3, *[("working", False)] * 2]
    wait_for(lambda: states() == expected, "each agent to reach its state", 90)
    cards = wait_for(lambda: len(found := commander.api.results("/approvals")) == 3 and found, "the cards")
    assert sorted(card["kind"] for card in cards) == ["permission", "permission", "question"]
    assert len({card["group"] for card in cards if card["kind"] == "permission"}) == 1
