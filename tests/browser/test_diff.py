"""A second look at a worktree's diff, after the agent has rebased and gone on."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.support.repositories import add_remote, commit, git, init, write

CART = "def total(items):\n    return 0\n\n\ndef count(items):\n    return len(items)\n"
SUMMED = CART.replace("return 0", "prices = [item.price for item in items]\n    return sum(prices)")


def test_a_review_keeps_its_place_through_a_rebase(server, window_as):
    folder = init(server.lab.trusted_folder("resumed"), {"cart.py": CART, "README.md": "A shop.\n"})
    bare = add_remote(folder, server.lab.root / "resumed.git")
    session = server.launch(path=folder, mode="shell", worktree=True)
    worktree = Path(session.row()["cwd"])
    commit(worktree, {"cart.py": SUMMED}, "Sum the <b>prices</b>")
    server.api.ok("POST", f"{session.path}/push")
    write(worktree, {"notes.md": "Round the total.\n"})
    window = window_as("operator")
    page = window.page
    headings, lines = page.locator(".review-heading"), page.locator(".review-line")
    window.visit(f"{session.path}?tab=diff")

    window.button("Side by side").click()
    expect(page.locator(".review-pair", has_text="return 0")).to_contain_text("prices =")
    window.button("Comment on removed line 2").click()
    window.field("Comment").fill("Was zero on purpose?")
    window.button("Add to review").click()
    assert serious_findings(page) == []
    with page.expect_response("**/diff/viewed"):
        headings.first.get_by_label("Viewed").check()
    expect(lines).to_have_count(1)

    commit(folder, {"README.md": "A teammate's shop.\n"})
    git(folder, "push", "origin", "main")
    git(worktree, "rebase", "main")
    write(worktree, {"notes.md": "Round the total.\nThen add tax.\n"})
    page.reload()
    expect(page.locator(".review-options")).to_contain_text("1 of 2 viewed")
    window.button("Since I last looked").click()
    expect(headings).to_have_count(1)
    page.reload()
    expect(page.locator(".review-line.added")).to_have_text(["Then add tax."])

    window.button("Commits (1)").click()
    expect(page.get_by_role("button", name="Sum the <b>prices</b>")).to_be_visible()
    page.get_by_role("button", name="Sum the <b>prices</b>").click()
    expect(headings).to_contain_text(["cart.py"])
    expect(window.button("Commit")).to_have_count(0)
    window.button("Push with lease").click()
    expect(window.button("Push with lease")).to_have_count(0)
    assert git(bare, "rev-parse", git(worktree, "branch", "--show-current")) == git(
        worktree, "rev-parse", "@"
    )

    window.visit(f"{session.path}?tab=diff&view=since-999999")
    expect(page.get_by_role("tabpanel")).to_contain_text("no longer kept")
    window.button("All changes").click()
    expect(headings).to_have_count(2)


def test_a_diff_is_read_again_for_its_own_worktree_and_not_for_another(server, window_as):
    folder = init(server.lab.trusted_folder("quiet"), {"cart.py": CART})
    mine, other = (server.launch(path=folder, mode="shell", worktree=True).row() for _ in range(2))
    commit(Path(mine["cwd"]), {"mine.txt": "1\n"})
    server.api.ok("GET", f"/worktrees/{mine['worktree_id']}")
    window = window_as("operator")
    page, reads = window.page, []
    window.visit(f"/sessions/{mine['id']}?tab=diff")
    expect(window.button("Land")).to_be_visible()
    page.wait_for_timeout(1500)  # for the reads of opening it
    page.on("request", lambda request: request.url.endswith("/checkout") and reads.append(request))

    commit(Path(other["cwd"]), {"other.txt": "2\n"})
    with page.expect_response(lambda response: "/api/worktrees" in response.url):
        server.api.ok("GET", f"/worktrees/{other['worktree_id']}")
    page.wait_for_timeout(300)
    assert reads == []

    commit(Path(mine["cwd"]), {"more.txt": "3\n"})
    server.api.ok("GET", f"/worktrees/{mine['worktree_id']}")
    expect(page.locator(".review-heading")).to_have_count(2)
