"""A throwaway Commander on the tests' scripted model. Nothing outside its scratch folder is read or kept."""

import argparse
import contextlib
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import webbrowser
from collections.abc import Iterator
from dataclasses import dataclass

import httpx

from claude_code.program.scripted_model import ScriptedModel, text, tool
from common import home
from scripts import demo_agents, demo_evaluation, demo_examples
from tests.support.lab import CHECKOUT, Lab

PROGRAM = (sys.executable, str(CHECKOUT / "manage.py"))
BANNER = "Demo: the model is scripted. Claude Code is real. Nothing is kept."
ANSWER = (
    "This answer is scripted: the demo runs the real Claude Code, but no model.\n\n"
    f"Type `{demo_agents.TOUR}` to watch me read a file and ask to write one."
)
TAGGER_PROMPT = "Catalogue this image."
DESCRIPTION = "This description is scripted. Outside the demo, a model describes and tags each image."
SEED = """
import json, os
from django.contrib.auth.models import User
from core import accounts, projects, roles, tokens
from core.models import Project
demo = json.loads(os.environ["DEMO"])
user = User.objects.create_user("demo", password=demo["password"])
roles.set_role(actor="demo", user=user, role="admin")
accounts.save(actor="demo", account=accounts.default(), env=demo["env"])
projects.save(actor="demo", project=Project(name="Demo project", path=demo["project"]))
print(tokens.issue(actor="demo", user=user, name="starts the demo's agents")[1])
"""


def furnish(lab: Lab) -> None:
    lab.write("project/README.md", "# Demo project\n\nA scratch repository for trying Commander.\n")
    lab.write("home/.gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n")
    demo_agents.furnish(lab)
    demo_evaluation.furnish(lab)
    demo_examples.furnish(lab)
    if git := shutil.which("git"):
        for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start the project"]):
            subprocess.run([git, *words], cwd=lab.project, env=lab.env, check=True)
    lab.model.tasks[demo_agents.TOUR] = [
        [text("First I read the project."), tool("Read", file_path="README.md")],
        [tool("Write", file_path="NOTES.md", content="# Notes\n\nWritten in the demo.\n")],
        [text("That was the scripted tour. Close this tab and come back: I will still be here.")],
    ]
    lab.model.tasks[TAGGER_PROMPT] = [[tool("StructuredOutput", description=DESCRIPTION, tags=["demo"])]]


@dataclass(frozen=True)
class Demo:
    """A demo's server that is running, and the ways into it."""

    url: str
    password: str  # of the user `demo`
    token: str
    env: dict[str, str]  # with which a command reaches the same home
    server: subprocess.Popen[str]

    def client(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.Client(base_url=f"{self.url}/api", headers=headers, timeout=120, trust_env=False)


@contextlib.contextmanager
def running(lab: Lab, port: int = 0) -> Iterator[Demo]:
    """Serves a furnished lab, with its project and no session."""
    env = lab.env | {
        "COMMANDER_HOME": str(lab.root / "commander"),
        "COMMANDER_CLAUDE_BIN": str(lab.claude),
        "COMMANDER_BANNER": BANNER,
        "PATH": os.environ["PATH"],
    }
    password = secrets.token_urlsafe(9)
    demo = json.dumps({"password": password, "env": lab.account_env, "project": str(lab.project)})
    seed = [*PROGRAM, "shell", "--no-imports", "-c", SEED]
    token = subprocess.check_output(seed, env=env | {"DEMO": demo}, text=True).split()[-1]
    command = [*PROGRAM, "serve", "--port", str(port)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            if not any("is serving" in line for line in server.stdout):
                sys.exit(server.wait())
            url = json.loads((lab.root / "commander/server.json").read_text())["url"]
            yield Demo(url, password, token, env, server)
        finally:
            server.terminate()
            server.communicate()
            shutil.rmtree(home.socket_folder(lab.root / "commander"), ignore_errors=True)


def populate(demo: Demo) -> None:
    print("Starting the demo's agents…", flush=True)
    with demo.client() as api:
        demo_examples.add(api)
        demo_agents.launch(api)
        evaluation = demo_evaluation.start(api)
    if "id" in evaluation:
        report = f"{demo.url}/admin/evaluations/evaluation/{evaluation['id']}/change/"
        print(f"A scripted evaluation is at {report}")
    else:
        print(f"The scripted evaluation is left out. {evaluation['error']}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="any free one, if left out")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    arguments = parser.parse_args()
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(ending, signal.default_int_handler)
    has_screen = sys.platform == "darwin" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    with contextlib.closing(Lab(ScriptedModel(ANSWER))) as lab, contextlib.suppress(KeyboardInterrupt):
        furnish(lab)
        with running(lab, arguments.port) as demo:
            populate(demo)
            print(f"{BANNER}\nOpen {demo.url}/ and log in as demo, password {demo.password}")
            print("Ctrl+C ends the demo and deletes everything in it.", flush=True)
            if has_screen and not arguments.no_browser:
                webbrowser.open(demo.url)
            demo.server.communicate()
        sys.exit(demo.server.returncode)


if __name__ == "__main__":
    main()
