"""Runs axe-core on a page."""

from tests.support.lab import CHECKOUT

AXE = CHECKOUT / "console/node_modules/axe-core/axe.min.js"
# What a program draws in its terminal is not ours to colour.
RUN = """() => axe.run({exclude: [".xterm-rows"]}, {resultTypes: ["violations"]})"""


def serious_findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    # Until its font has loaded, an icon counts as text.
    page.evaluate("document.fonts.ready.then(() => null)")
    return [
        f"{violation['id']}: {node['html'][:160]} {node['failureSummary']}"
        for violation in page.evaluate(RUN)["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
