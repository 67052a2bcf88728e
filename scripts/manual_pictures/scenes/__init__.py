"""A scene sets the demo up for one picture, and returns the part of the page to show.

Its function is named after its file. Each works alone, and after those that are listed before it.
"""

from collections.abc import Callable

from playwright.sync_api import Locator, Page

from scripts.manual_pictures.scenes import agents, automation, code, history, personas, server, team, tutorial
from scripts.manual_pictures.stage import Stage

Scene = Callable[[Stage, Page], Locator]

SCENES: dict[str, Scene] = {
    scene.__name__.replace("_", "-"): scene
    for module in (agents, tutorial, code, history, personas, automation, team, server)
    for scene in module.SCENES
}
