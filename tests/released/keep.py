"""`python -m tests.released.keep` stores what this release writes, for every later one to open."""

import contextlib
import json
import shutil
from pathlib import Path

import tests.support.isolation  # noqa: F401
from commander_site import __version__
from tests.evaluations import running as evaluations
from tests.released.reading import served, served_lists
from tests.support import repositories
from tests.support.commander import Commander
from tests.support.conversation_files import Chat
from tests.support.lab import Lab
from tests.support.pictures import data_url, picture
from tests.support.waiting import wait_for
from tests.workflows import running as workflows

# The lists that hold what `do_work` and `set_up_a_team` store, and the fields that must come back the same.
LISTS = {
    "/budgets": "period usd project_id",
    "/hosts": "name command",
    "/landings": "state message result",
    "/personas/developer/cases": "task base check_command",
    "/evaluations/1": "state verdict results cost_usd",
    "/pools": "name engine image",
    "/projects": "name check_command",
    "/schedules": "cron timezone task owner",
    "/tasks": "text state",
    "/triggers": "task budget_usd filter",
    "/workflow-runs/1": "task state cost_usd",
    "/workflows/kept": "name steps",
    "/me": "git_name git_email has_forge_token",
    "/sessions/2/turns": "prompt outcome answer cost_usd",
}


def furnish(commander, lab):
    api = commander.api
    api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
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


def do_work(commander, lab):
    """Takes one task through a workflow to its base, runs another, and evaluates a persona."""
    api = commander.api
    repository = repositories.init(lab.trusted_folder("shop"), {"README.md": "A shop.\n"})
    project = commander.project(repository)
    api.ok("PATCH", f"/projects/{project['id']}", {"check_command": "test -f till.txt"})
    lab.model.tasks = {"Add the till": workflows.does("echo open > till.txt", "Built.")}

    steps = [workflows.DEVELOPER, workflows.CHECK, workflows.LAND]
    api.ok("POST", "/workflows", {"id": "kept", "name": "Kept", "steps": steps})
    workflows.start(commander, "kept", project=project).ended()

    task = {"project_id": project["id"], "persona_id": "developer", "text": "Say hello.", "launch": True}
    task_path = f"/tasks/{api.ok('POST', '/tasks', task)['id']}"
    wait_for(lambda: api.ok("GET", task_path)["finished_at"], "the task's end", 120)

    evaluations.add_case(commander, "Add the till", "test -f till.txt", project["id"], base="main~")
    evaluations.start(commander).ended(timeout=240)
    return project


def set_up_a_team(commander, project):
    api = commander.api
    work = {"project_id": project["id"], "persona_id": "developer", "task": "Tidy up.", "budget_usd": 2}
    api.ok("POST", "/schedules", work | {"cron": "0 3 29 2 *", "timezone": "Europe/Berlin"})
    api.ok("POST", "/triggers", work)
    api.ok("POST", "/budgets", {"project_id": project["id"], "period": "monthly", "usd": 200})
    api.ok("POST", "/hosts", {"name": "build", "command": ["false"]})
    api.ok(
        "POST",
        "/pools",
        {
            "name": "boxes",
            "engine": "podman",
            "image": "agent",
            "command": ["false"],
            "reachable": ["db.internal:5432"],
        },
    )
    me = {"git_name": "Keeper", "git_email": "keeper@example.com"}
    api.ok("PATCH", "/me", me | {"forge_url": "https://forge.example.com", "forge_token": "made-up-token"})


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def main():
    folder = Path(__file__).with_name(__version__)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        furnish(commander.start().use_scripted_model(), lab)
        set_up_a_team(commander, do_work(commander, lab))
        commander.set_variables(MADE_UP="made-up-value")  # last, since it takes the scripted model away
        commander.run("backup", "--with-key", folder / "backup.tar.zst").check_returncode()
        commander.run("personas", "export", folder).check_returncode()
        for persona in folder.glob("*.md"):
            if persona.stem not in ("keeper", "developer"):
                persona.unlink()
        write_json(folder / "served.json", served(commander))
        fields = {path: names.split() for path, names in LISTS.items()}
        write_json(folder / "lists.json", served_lists(commander, fields))


if __name__ == "__main__":
    main()
