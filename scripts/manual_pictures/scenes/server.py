"""The pictures of docs/guides/server."""

import shlex

from playwright.sync_api import Locator, Page

from scripts import demo
from scripts.manual_pictures.stage import Stage, showing, showing_admin


def backups(stage: Stage, page: Page) -> Locator:
    restore = "COMMANDER_HOME=~/new commander restore commander.tar.zst"
    return stage.run_in_shell(page, "cd", "commander backup commander.tar.zst", restore)


def doctor(stage: Stage, page: Page) -> Locator:
    return stage.run_in_shell(page, "commander doctor")


def hosts(stage: Stage, page: Page) -> Locator:
    """The host is a node on this machine, with a home of its own."""
    variables = f"HOME={stage.lab.folder('build')} COMMANDER_CLAUDE_BIN={shlex.quote(str(stage.lab.claude))}"
    node = f"#!/bin/sh\nexec env -i PATH=/usr/bin:/bin {variables} {shlex.join(demo.PROGRAM)} node\n"
    program = stage.lab.write("build-node", node, mode=0o755)
    stage.call("POST", "/hosts", name="build", command=[str(program)])
    return showing(page, "/hosts", "Online")


def pools(stage: Stage, page: Page) -> Locator:
    page.set_viewport_size({"width": 1180, "height": 1200})
    body = showing_admin(page, "core/pool/add/", "Image")
    page.locator("[name=name]").fill("Builds")
    page.locator("[name=engine]").select_option("podman")
    page.locator("[name=image]").fill("localhost/commander-agent")
    return body


SCENES = [backups, doctor, hosts, pools]
