"""The console as an installed app."""

import io
import os
import shutil

import pytest
from PIL import Image

from tests.browser.conftest import FLAGS
from tests.browser.window import Window


def test_the_manifest_is_public_and_the_browser_keeps_nothing_private(server, window_as):
    window = window_as("operator")
    page = window.page
    answer = page.goto(f"{server.url}/inbox")
    report = page.context.new_cdp_session(page).send("Page.getAppManifest")

    assert report["errors"] == []
    assert report["manifest"]["startUrl"] == report["manifest"]["scope"] == f"{server.url}/"
    stranger = server.client(None)
    assert stranger.get(report["url"]).headers["content-type"] == "application/manifest+json"
    for icon in report["manifest"]["icons"]:
        image = Image.open(io.BytesIO(stranger.get(icon["url"]).content))
        assert f"{image.width}x{image.height}" == icon["sizes"]
    assert "no-store" in answer.headers["cache-control"]
    assert page.evaluate("navigator.serviceWorker.getRegistrations()") == []
    assert page.evaluate("caches.keys()") == []


def test_chromium_finds_the_console_installable(server, browser, tmp_path):
    executable = os.environ.get("COMMANDER_TEST_WHOLE_CHROMIUM") or shutil.which("chromium")
    if not executable:
        pytest.skip("The headless shell judges no installation. Install chromium.")
    # An ordinary context is incognito, where nothing can be installed.
    with browser.browser_type.launch_persistent_context(
        tmp_path, executable_path=executable, args=FLAGS
    ) as context:
        window = Window(context, server.url)
        devtools = context.new_cdp_session(window.page)

        def objections():
            report = devtools.send("Page.getInstallabilityErrors")
            return [error["errorId"] for error in report["installabilityErrors"]]

        window.visit("/healthz")
        assert "no-manifest" in objections()
        window.visit("/login")
        window.log_in("operator")
        window.page.wait_for_url(f"{server.url}/")
        assert objections() == []
