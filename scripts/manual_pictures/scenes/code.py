"""The pictures of docs/guides/code."""

from playwright.sync_api import Locator, Page, expect

from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, press, showing
from tests.support.repositories import git


def worktrees(stage: Stage, page: Page) -> Locator:
    dialog = shared.launcher(page, "Fix the login form")
    dialog.get_by_label("Worktree").first.check()
    dialog.get_by_label("Branch name").fill("fix-login-form")
    return dialog


def review(stage: Stage, page: Page) -> Locator:
    main = showing(page, f"/sessions/{shared.rounding(stage)['id']}?tab=diff", "round(")
    page.get_by_role("button", name="Comment on line 3").last.click()
    page.keyboard.insert_text("Handle an empty cart")
    return main


def checks(stage: Stage, page: Page) -> Locator:
    files = {"refunds.py": "def refund(order:\n    return order.paid\n"}
    session = stage.finish("Add refunds", files, "`refund()` gives what was paid for an order.")
    main = showing(page, f"/sessions/{session['id']}?tab=work", "Run check")
    press(page, "Run check")
    expect(main).to_contain_text("Send to agent")
    return main


def landing(stage: Stage, page: Page) -> Locator:
    showing(page, f"/sessions/{shared.shipping(stage)['id']}?tab=work", "shipping.py")
    press(page, "Land")
    expect(page.get_by_role("dialog").get_by_role("textbox")).not_to_be_empty()
    return page.get_by_role("dialog")


def work(stage: Stage, page: Page) -> Locator:
    shared.shipping(stage)
    shared.landed(stage)
    files = {"shipping.py": shared.SHIPPING.replace("50", "75")}
    stage.finish("Charge for small orders", files, "Orders under 75 now pay for shipping.")
    page.set_viewport_size({"width": 1280, "height": 860})
    return showing(page, "/work", "Conflict")


def pull_requests(stage: Stage, page: Page) -> Locator:
    forge = shared.forge(stage)
    repository = forge.publish(stage.lab.project)
    reviewer = forge.add_user("reviewer")
    forge.robot.ok("PUT", f"{repository}/collaborators/reviewer", permission="write")
    files = {"coupons.py": 'COUPONS = {"WELCOME": 10}\n\n\ndef discount(code):\n    return COUPONS[code]\n'}
    session = stage.finish("Add coupons", files, "`discount()` gives a coupon's discount.")
    stage.call("POST", f"/sessions/{session['id']}/commit", message="Add coupons")
    pull_request = f"/worktrees/{session['worktree_id']}/pull-request"
    stage.call("POST", pull_request, title="Add coupons")
    statuses = f"{repository}/statuses/{git(session['cwd'], 'rev-parse', 'HEAD')}"
    reviewer.ok("POST", statuses, context="ci/test", state="success", description="12 tests passed")
    comment = {"path": "coupons.py", "new_position": 5, "body": "An unknown code should give no discount."}
    reviewer.ok(
        "POST", f"{repository}/pulls/1/reviews", event="REQUEST_CHANGES", comments=[comment], body="One fix."
    )
    stage.call("POST", f"{pull_request}/refresh")
    page.set_viewport_size({"width": 1180, "height": 900})
    return showing(page, f"/sessions/{session['id']}?tab=work", "An unknown code")


SCENES = [worktrees, review, checks, landing, work, pull_requests]
