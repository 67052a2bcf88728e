"""A real `commander serve` in a Lab, with clients for its API and its sockets."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import httpx
from websockets.sync.client import connect

from common import home
from tests.support import migrated, postgres
from tests.support.forking.client import can_fork
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for

PROGRAM = (sys.executable, str(CHECKOUT / "manage.py"))


def migrated_home(forks=None):
    """A seeded home with an admin token, made once in a run and copied for each test."""
    shared = Path(os.environ.get("COMMANDER_TEST_RUN_FOLDER") or os.environ["HOME"])
    folder, token_file = shared / "template", shared / "template.token"
    with home.locked(shared / "template.lock"):
        if not token_file.exists():
            shutil.copy(migrated.sqlite_file(), home.private_folder(folder) / "commander.sqlite3")
            env = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"], "COMMANDER_HOME": str(folder)}
            arguments = ["token", "robot", "--role", "admin"]
            if forks:
                token = forks.run(arguments, env=env, cwd=shared, timeout=None)
            else:
                token = subprocess.run([*PROGRAM, *arguments], env=env, capture_output=True, text=True)
            assert token.returncode == 0, token.stderr
            # The default account is made again by the first command, from that test's environment.
            with contextlib.closing(sqlite3.connect(folder / "commander.sqlite3")) as database:
                database.executescript("DELETE FROM accounts")
            token_file.write_text(token.stdout.strip())
    return folder, token_file.read_text()


class Api(httpx.Client):
    """`api.ok("POST", "/projects", {...})` asserts success and returns the JSON."""

    def ok(self, method, path, body=None, **options):
        response = self.request(method, path, json=body, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def results(self, path, **query):
        return self.ok("GET", path, params=query or None)["results"]


class Commander:
    """`program` is another installation's command. `fresh` starts from a home that does not exist.

    With `forks`, its servers and commands come from that fork server wherever they can.
    """

    def __init__(self, lab, *, env=None, home=None, program=PROGRAM, fresh=False, forks=None):
        self.lab = lab
        self.forks = forks
        self.program = program
        self.home = Path(home or lab.root / "commander")
        self.env = {**lab.env, "COMMANDER_HOME": str(self.home), "COMMANDER_CLAUDE_BIN": str(lab.claude)}
        self.log = lab.root / f"server-{uuid.uuid4().hex[:6]}.log"
        self.process = self.api = self.token = None
        self.port = 0
        self._cleanup = contextlib.ExitStack()
        if server_url := os.environ.get("COMMANDER_TEST_DATABASE_URL"):
            template = None if fresh else migrated.postgres_template(server_url)
            database = postgres.scratch_database(server_url, template)
            self.env["DATABASE_URL"] = self._cleanup.enter_context(database)
        elif not fresh:
            template, self.token = migrated_home(forks)
            shutil.copytree(template, self.home)
        self.env = {name: value for name, value in (self.env | (env or {})).items() if value is not None}

    def run(self, *arguments, **options):
        """Runs `commander …` on this home."""
        options = {"env": self.env, "cwd": self.lab.root, "timeout": 120, **options}
        arguments = [str(argument) for argument in arguments]
        if options.keys() == {"env", "cwd", "timeout"} and self._can_fork(arguments, options["env"]):
            return self.forks.run(arguments, **options)
        return subprocess.run([*self.program, *arguments], capture_output=True, text=True, **options)

    def _can_fork(self, arguments, env):
        return self.forks and self.program == PROGRAM and can_fork(arguments, env)

    def start(self, *flags):
        """Serves, on the same port as before if there was one."""
        self.log.write_text("")
        arguments = ["serve", "--port", str(self.port), *flags]
        place = {"env": self.env, "cwd": self.lab.root}
        with self.log.open("a") as log:
            if self._can_fork(arguments, self.env):
                self.process = self.forks.start(arguments, files={1: log.fileno(), 2: log.fileno()}, **place)
            else:
                self.process = subprocess.Popen([*self.program, *arguments], stdout=log, stderr=log, **place)
        # A new installation compiles and migrates first, perhaps on a busy machine.
        wait_for(lambda: "is serving" in self.output() or self.process.poll() is not None, "the server", 180)
        assert self.process.poll() is None, self.output()
        self.url = json.loads((self.home / "server.json").read_text())["url"]
        self.port = httpx.URL(self.url).port
        self.token = self.token or self.new_token("robot", "admin")
        self.api = self.client(self.token)
        return self

    def output(self):
        return self.log.read_text()

    def setup_link(self):
        return wait_for(lambda: re.search(r"http\S+/setup\S+", self.output()), "the first-run link")[0]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process:
            self.kill()
        self._cleanup.close()
        shutil.rmtree(home.socket_folder(self.home), ignore_errors=True)

    def new_token(self, user, role):
        result = self.run("token", user, "--role", role)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        api = Api(base_url=f"{self.url}/api", headers=headers, timeout=60, trust_env=False, verify=False)
        self._cleanup.callback(api.close)
        return api

    def set_variables(self, **env):
        """On the default account."""
        account = self.api.results("/accounts")[0]
        return self.api.ok("PATCH", f"/accounts/{account['id']}", {"env": env})

    def use_scripted_model(self):
        self.set_variables(**self.lab.account_env)
        return self

    def project(self, path=None):
        path = str(path or self.lab.project)
        known = [project for project in self.api.results("/projects") if project["path"] == path]
        return known[0] if known else self.api.ok("POST", "/projects", {"path": path})

    def create(self, path=None, **fields):
        project = self.project(path)
        return Agent(self, self.api.ok("POST", f"/projects/{project['id']}/sessions", fields)["id"])

    def launch(self, persona_id=None, *, path=None, **options):
        agent = self.create(path, persona_id=persona_id)
        agent.launch(**options)
        return agent

    def socket(self, path, *, token=None, **options):
        options.setdefault("additional_headers", {"Authorization": f"Bearer {token or self.token}"})
        options.setdefault("ping_interval", None)  # like a browser, it sets the server no time limit
        url = self.url.replace("http", "ws", 1) + path
        return self._cleanup.enter_context(
            connect(url, proxy=None, max_size=None, close_timeout=0.2, **options)
        )


class Agent:
    """One session, through the API."""

    def __init__(self, commander, session_id):
        self.commander = commander
        self.id = session_id
        self.path = f"/sessions/{session_id}"

    def row(self):
        return self.commander.api.ok("GET", self.path)

    def launch(self, **options):
        return self.commander.api.ok("POST", f"{self.path}/launch", options)

    def stop(self):
        return self.commander.api.ok("POST", f"{self.path}/stop")

    def screen(self):
        """A new terminal answers 503, "try again", until it has loaded its emulator."""

        def answered():
            response = self.commander.api.get(f"{self.path}/screen")
            return None if response.status_code == 503 else response

        return wait_for(answered, "the terminal to answer").raise_for_status().json()["text"]

    def prompts(self):
        return self.commander.api.results(f"{self.path}/prompts")

    def send(self, text):
        return self.commander.api.ok("POST", f"{self.path}/prompts", {"text": text})

    def wait(self, condition, what, timeout=45):
        try:
            return wait_for(condition, what, timeout)
        except TimeoutError as error:
            error.add_note(f"{self.row()}\n{self.screen().rstrip()}\n{self.commander.output()}")
            raise

    def wait_until(self, **expected):
        """Waits for the session's fields to have these values, and returns it."""

        def matching():
            row = self.row()
            return row if expected.items() <= row.items() else None

        return self.wait(matching, expected)

    def wait_for_screen(self, text):
        self.wait(lambda: text in self.screen(), f"{text!r} on the screen")

    def press_until(self, terminal, keys, condition):
        """A dialog ignores keys for a moment after it opens."""
        for _ in range(10):
            terminal.type(keys)
            with contextlib.suppress(TimeoutError):
                return wait_for(condition, "", timeout=3)
        return self.wait(condition, f"{keys!r} to be taken", timeout=1)

    def settle(self):
        """Waits until every prompt has been answered."""
        self.wait(lambda: all(prompt["state"] == "confirmed" for prompt in self.prompts()), "delivery")
        return self.wait_until(activity="idle")

    def ask(self, text):
        self.send(text)
        return self.settle()

    def terminal(self, **options):
        return Terminal(self.commander.socket(f"/ws?session={self.id}", **options))


class Terminal:
    """A client of /ws that acknowledges what it reads."""

    def __init__(self, socket):
        self.socket = socket
        self.output = b""
        self.frames = []

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def type(self, data):
        self.send("input", data=data)

    def read_until(self, condition, timeout=30):
        deadline = time.monotonic() + timeout
        while not (found := condition()):
            message = self.socket.recv(max(deadline - time.monotonic(), 0))
            if isinstance(message, bytes):
                self.output += message
                self.send("ack", bytes=len(message))
            else:
                self.frames.append(json.loads(message))
        return found

    def expect_output(self, text):
        self.read_until(lambda: text.encode() in self.output)

    def expect(self, kind, **fields):
        """Takes the first frame of this type that has these values."""
        wanted = {"type": kind, **fields}.items()
        frame = self.read_until(lambda: next((seen for seen in self.frames if wanted <= seen.items()), None))
        self.frames.remove(frame)
        return frame
