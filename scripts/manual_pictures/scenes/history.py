"""The pictures of docs/guides/history."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import Locator, Page, expect

from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, showing

CHECKOUT_NOTES = {
    "CHECKOUT.md": "# The checkout\n\n1. The cart adds up the prices.\n2. The order is charged.\n",
    "prices.csv": "product,price\nMug,9.50\nTeapot,24.00\n",
}


def history(stage: Stage, page: Page) -> Locator:
    shared.past_month(stage)
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    return showing(page, f"/history?to={yesterday}", shared.PAST_TASKS[0])


def artifacts(stage: Stage, page: Page) -> Locator:
    shared.shipping(stage)
    stage.finish("Document the checkout", CHECKOUT_NOTES, "I wrote a guide and a price list.")
    return showing(page, "/artifacts", "prices.csv")


def usage(stage: Stage, page: Page) -> Locator:
    shared.past_month(stage)
    page.set_viewport_size({"width": 1180, "height": 980})
    return showing(page, "/usage", "Demo project")


def blame(stage: Stage, page: Page) -> Locator:
    showing(page, f"/sessions/{shared.shipping(stage)['id']}?tab=diff", "FREE_FROM")
    line = page.locator(".review-line", has_text="return 0 if")
    line.hover()
    line.locator(".review-blame").click()
    expect(page.get_by_role("dialog")).to_contain_text("wrote the line")
    return page.get_by_role("dialog")


SCENES = [history, artifacts, usage, blame]
