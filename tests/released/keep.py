"""`python -m tests.released.keep` stores what this release writes, for every later one to open."""

import contextlib
import json
import shutil
from pathlib import Path

import tests.support.isolation  # noqa: F401
from commander_site import __version__
from tests.released.reading import served
from tests.support.commander import Commander
from tests.support.conversation_files import Chat
from tests.support.lab import Lab
from tests.support.pictures import data_url, picture


def furnish(commander, lab):
    api = commander.api
    api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
    commander.set_variables(MADE_UP="made-up-value")
    api.ok("POST", "/personas", {"id": "keeper", "name": "Keeper", "current_prompt": "Feed them."})
    api.ok("PATCH", "/personas/keeper", {"current_prompt": "Feed them\tat noon. 海象"})
    api.ok("POST", "/vault", {"name": "Shop", "secret": "made-up-secret"})
    api.ok("POST", "/prompts", {"title": "Round", "body": "Do the evening round."})
    api.ok("POST", "/screenshots", {"data_url": data_url(picture(), "image/png")})

    shell = commander.launch(mode="shell")
    shell.terminal().type("PS1=; clear; echo fed-$((6 * 7))\n")
    shell.wait_for_screen("fed-42")
    shell.stop()

    report = lab.write("project/report.html", "<h1>Walrus</h1>")
    written = {"type": "create", "filePath": str(report), "content": report.read_text()}
    chat = Chat(lab.config_dir, lab.project).user("Feed the walrus")
    chat.call("Write", "Done", noted=written, file_path=str(report), content=report.read_text())
    chat.sub_agent("Count the walrus's fish").assistant("Twelve.")


def main():
    folder = Path(__file__).with_name(__version__)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        furnish(commander.start(), lab)
        commander.run("backup", "--with-key", folder / "backup.tar.zst").check_returncode()
        commander.run("personas", "export", folder, "keeper").check_returncode()
        (folder / "served.json").write_text(
            json.dumps(served(commander), indent=1, ensure_ascii=False) + "\n"
        )


if __name__ == "__main__":
    main()
