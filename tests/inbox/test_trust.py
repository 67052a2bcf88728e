"""Dialogs about a folder and its `.mcp.json`, answered from the inbox for real launches."""

from concurrent.futures import ThreadPoolExecutor

from tests.inbox.desk import Desk
from tests.support.repositories import init


def server(lab, name):
    """An entry whose command leaves a file, and never becomes a server."""
    return {"command": "/bin/sh", "args": ["-c", f"touch {lab.root}/{name}-ran"]}


def card_titled(desk, title):
    def found():
        return [card for card in desk.cards("trust") if card["title"] == title]

    return desk.agent.wait(found, title, timeout=90)[0]


def answer_together(desks, title):
    """Answers as the console answers a group, and gives its first card."""
    cards = [card_titled(desk, title) for desk in desks]
    assert len({card["group"] for card in cards}) == 1, desks[0].agent.screen()
    with ThreadPoolExecutor(len(desks)) as pool:
        list(pool.map(lambda desk, card: desk.answer(card, "allow"), desks, cards))
    return cards[0]


def test_five_launches_are_answered_together_and_a_sixth_is_not(commander, lab):
    folder = lab.folder("new")
    lab.write("new/.mcp.json", {"mcpServers": {"docs": server(lab, "docs") | {"env": {"MODE": "fast"}}}})
    *desks, sixth = [Desk(commander, commander.launch(path=folder, task="Hello")) for _ in range(6)]
    unanswered = card_titled(sixth, "Trust the folder")

    shown = answer_together(desks, "Trust the folder")["details"]["inputs"]
    assert shown.startswith(f"{folder}\n\n.mcp.json\ndocs: /bin/sh -c")
    card_titled(desks[0], "Use the project's MCP servers")
    assert not (lab.root / "docs-ran").exists()
    shown = answer_together(desks, "Use the project's MCP servers")["details"]["inputs"]
    assert shown == f"""docs: /bin/sh -c 'touch {lab.root}/docs-ran'\n  env: {{"MODE": "fast"}}"""
    for desk in desks:
        desk.agent.settle()
    assert (lab.root / "docs-ran").exists()
    assert desks[0].audited() == [("robot", "allow")] * 10

    # The CLI has since written its answer into the folder, and a new card shows that file too.
    assert sixth.post(unanswered, "allow").status_code == 409
    assert "enabledMcpjsonServers" in sixth.card("trust")["details"]["inputs"]
    sixth.answer(sixth.card("trust"), "deny")
    sixth.agent.wait(lambda: sixth.agent.row()["status"] != "running", "the launch to end")


def test_an_answer_covers_only_the_servers_that_the_card_showed(commander, lab):
    servers = {name: server(lab, name) for name in ("one", "two")}
    lab.write("project/.mcp.json", {"mcpServers": servers})
    desk = Desk(commander)
    stale = desk.card("trust")
    lab.write("project/.mcp.json", {"mcpServers": servers | {"two": server(lab, "changed")}})
    assert desk.post(stale, "allow").status_code == 409

    card = desk.card("trust")
    assert "changed-ran" in card["details"]["inputs"]
    (watched,) = commander.client(commander.new_token("watcher", "viewer")).results("/approvals")
    assert watched["details"]["inputs"] == "one, two"
    desk.answer(card, "allow")
    desk.agent.wait((lab.root / "one-ran").exists, "the first server")
    desk.agent.wait((lab.root / "changed-ran").exists, "the second server")
    assert not (lab.root / "two-ran").exists()


def test_worktrees_of_a_project_ask_as_one_and_servers_can_be_refused(commander, lab):
    folder = lab.folder("repository")
    lab.write("repository/.mcp.json", {"mcpServers": {"docs": server(lab, "docs")}})
    init(folder, {"a": ""})
    desks = [Desk(commander, commander.launch(path=folder, worktree=True, task="Hello")) for _ in range(2)]

    assert answer_together(desks, "Trust the folder")["summary"] == str(folder)
    for desk in desks:
        desk.answer(card_titled(desk, "Use the project's MCP servers"), "deny")
        desk.agent.settle()
    assert not (lab.root / "docs-ran").exists()
