"""A real Gitea on loopback, with SQLite and no other network."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import httpx
import pytest

from tests.support.lab import CHECKOUT
from tests.support.repositories import git
from tests.support.waiting import wait_for

PASSWORD = "made-up-password-1"
PAGE_SIZE = 3  # so that a few items already take several pages
SCOPES = ["write:repository", "read:issue", "read:user"]  # those that the manual asks for
SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = {page_size}
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = immediate
[queue.pr_patch_checker]
TYPE = channel
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Warn
"""


def _program():
    found = shutil.which("gitea", path=f"{CHECKOUT / '.tools/gitea'}:{os.environ['PATH']}")
    if found is None:
        end = pytest.fail if os.environ.get("COMMANDER_TEST_NEEDS_GITEA") else pytest.skip
        end("Gitea is not installed. Put `gitea` on PATH, or `micromamba` for scripts/test to install it.")
    return found


class Account(httpx.Client):
    """One user's way into the API."""

    def __init__(self, url, token, name="robot"):
        headers = {"Authorization": f"token {token}"}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=60)
        self.token, self.name = token, name

    def ok(self, method, path, **body):
        response = self.request(method, path, json=body or None)
        assert response.is_success, response.text
        return response.json() if response.content else None


class Gitea:
    """`robot` owns the repositories, and Commander has its token. `ann` is a teammate."""

    def __init__(self, url, admin_token):
        self.url = url
        self.robot = Account(url, admin_token)
        self.ann = self.add_user("ann")
        wanted = {"name": "commander", "scopes": SCOPES}
        self.token = self.robot.post("/users/robot/tokens", json=wanted, auth=("robot", PASSWORD)).json()[
            "sha1"
        ]

    @property
    def integration(self):
        """The body that adds it to Commander."""
        values = {"base_url": self.url, "token": self.token}
        return {"name": "Gitea", "provider": "gitea", "values": values}

    def add_user(self, name=None):
        name = name or f"user-{uuid.uuid4().hex[:8]}"
        user = {"username": name, "email": f"{name}@example.invalid", "password": PASSWORD}
        self.robot.ok("POST", "/admin/users", **user, must_change_password=False)
        wanted = {"name": "tests", "scopes": ["all"]}
        made = self.robot.post(f"/users/{name}/tokens", json=wanted, auth=(name, PASSWORD))
        return Account(self.url, made.json()["sha1"], name)

    def add_hook(self, repository, url, secret, content_type="json"):
        config = {"url": url, "secret": secret, "content_type": content_type}
        events = ["issues", "issue_comment", "pull_request"]
        self.robot.ok("POST", f"{repository}/hooks", type="gitea", active=True, events=events, config=config)

    def publish(self, folder):
        """Makes a new repository the folder's `origin`, and returns its path in the API."""
        name = f"app-{uuid.uuid4().hex[:8]}"
        self.robot.ok("POST", "/user/repos", name=name, default_branch="main", private=True)
        self.robot.ok("PUT", f"/repos/robot/{name}/collaborators/ann", permission="write")
        site = self.url.replace("//", f"//robot:{self.robot.token}@")
        git(folder, "remote", "add", "origin", f"{site}/robot/{name}.git")
        git(folder, "push", "--set-upstream", "origin", "main")
        wait_for(lambda: self.robot.get(f"/repos/robot/{name}/branches/main").is_success, "the first push")
        return f"/repos/robot/{name}"


@contextlib.contextmanager
def running():
    program = _program()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with (
        tempfile.TemporaryDirectory(prefix="gitea-", dir="/tmp", ignore_cleanup_errors=True) as name,
        socket.socket() as reserved,
    ):
        folder = Path(name)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        values = {"user": user or getpass.getuser(), "folder": folder, "port": port, "page_size": PAGE_SIZE}
        (folder / "app.ini").write_text(SETTINGS.format(**values))
        if user:  # who may not be able to reach this checkout
            program = shutil.copy(program, folder)
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, user)
        path = f"{Path(shutil.which('git')).parent}:{os.defpath}"
        options = {"cwd": folder, "user": user, "env": {"HOME": name, "USER": values["user"], "PATH": path}}
        command = [program, "--config", folder / "app.ini"]

        def run(*arguments):
            result = subprocess.run([*command, *arguments], **options, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr
            return result.stdout

        run("migrate")
        run("admin", "user", "create", "--admin", "--username=robot", "--email=robot@example.invalid",
            f"--password={PASSWORD}", "--must-change-password=false")  # fmt: skip
        token = run("admin", "user", "generate-access-token", "--username=robot", "--scopes=all", "--raw")
        reserved.close()
        with subprocess.Popen([*command, "web"], **options, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: _is_listening(server, port), "Gitea", timeout=90)
                yield Gitea(f"http://127.0.0.1:{port}", token.split()[-1])
            finally:
                server.kill()


def _is_listening(server, port):
    assert server.poll() is None, "Gitea has exited"
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
