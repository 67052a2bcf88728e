"""A second, throwaway Commander whose only account is the scripted model. It sees no login of the user's."""

import contextlib
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from claude_code.program.scripted_model import ScriptedModel
from common import home, json_files, processes
from core import nodes, own_program
from node.holder import client as holder

if TYPE_CHECKING:  # every command loads this module, and httpx is slow to load
    import httpx

IN_TRIAL = "COMMANDER_IN_TRIAL"  # set for the scratch server, which must not start a trial of its own

Found = TypeVar("Found")

PATIENCE_S = 45
FIRST_RUN_S = 300
POLL_S = 0.05
OFFLINE = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


class TrialFailed(Exception):
    """A step of the trial failed. The message says what did not happen."""


def expect(condition: Callable[[], Found | None], otherwise: str) -> Found:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TrialFailed(otherwise)
        time.sleep(POLL_S)
    return found


@dataclass(frozen=True)
class Scratch:
    """A running throwaway Commander, with its project and its model."""

    project: Path
    model: ScriptedModel
    client: "httpx.Client"

    def call(self, method: str, path: str, /, **body: Any) -> Any:
        import httpx

        try:
            response = self.client.request(method, path, json=body or None)
        except httpx.HTTPError as error:
            raise TrialFailed(f"{method} {path} got no answer: {error}") from error
        if not response.is_success:
            raise TrialFailed(f"{method} {path} failed: {response.text[:300]}")
        return response.json() if response.content else None


@contextlib.contextmanager
def commander(program: str) -> Iterator[Scratch]:
    with contextlib.ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        stack.callback(_end_leftovers, root / "commander")
        model = stack.enter_context(contextlib.closing(ScriptedModel()))
        project = home.private_folder(root / "project")
        trusted = {str(project): {"hasTrustDialogAccepted": True}}
        state = home.private_folder(root / "claude") / ".claude.json"
        state.write_text(json.dumps({"hasCompletedOnboarding": True, "projects": trusted}))
        client = stack.enter_context(_serving(root, program))
        scratch = Scratch(project, model, client)
        routing = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_AUTH_TOKEN": "made-up", **OFFLINE}
        scratch.call("PATCH", "/accounts/1", env=routing)
        scratch.call("POST", "/projects", path=str(project))
        yield scratch


@contextlib.contextmanager
def _serving(root: Path, program: str) -> Iterator["httpx.Client"]:
    import httpx

    env = {
        "HOME": str(root),
        "SHELL": "/bin/sh",
        "PATH": nodes.local().shell.login().variables["PATH"],
        **own_program.search_path(),
        "CLAUDE_CONFIG_DIR": str(root / "claude"),
        "COMMANDER_HOME": str(root / "commander"),
        "COMMANDER_CLAUDE_BIN": program,
        IN_TRIAL: "1",
    }
    make_token = [*own_program.COMMAND, "token", "trial", "--role", "admin"]
    token = processes.run(make_token, env=env, timeout_s=FIRST_RUN_S)
    if token.failed:
        raise TrialFailed(f"A scratch Commander could not be made: {token.tail[-300:]}")
    with processes.start([*own_program.COMMAND, "serve", "--port", "0"], env=env, quiet=True) as server:
        try:
            url = expect(
                lambda: json_files.read(root / "commander/server.json").content.get("url"),
                "A scratch Commander did not start",
            )
            headers = {"Authorization": f"Bearer {token.text.strip()}"}
            with httpx.Client(
                base_url=f"{url}/api", headers=headers, timeout=PATIENCE_S, trust_env=False
            ) as client:
                yield client
        finally:
            server.kill()


def _end_leftovers(scratch_home: Path) -> None:
    for terminal in scratch_home.glob("terminals/*"):
        holder.sweep(terminal)
    shutil.rmtree(home.socket_folder(scratch_home), ignore_errors=True)
