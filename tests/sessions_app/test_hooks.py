"""The hook script, as a real process, against the hook server."""

import json
import subprocess
import sys
import uuid

import pytest

from claude_code.hooks import hook_settings
from core import nodes
from core.models import Project
from sessions_app import hook_server
from sessions_app.models import Launch, Session
from tests.support.launches import launched
from tests.support.waiting import wait_for


@pytest.fixture
def call(transactional_db, monkeypatch, tmp_path_factory):
    launch_id = str(uuid.uuid4())
    session = Session.objects.create(project=Project.objects.create(path="/"), status="running")
    launched(session, id=launch_id, hook_token_hash=Launch.hash_of("right"))
    part = hook_settings.hook_files(
        socket_path=nodes.local().launches.hook_socket(), launch_id=launch_id, token="right"
    )
    own = tmp_path_factory.mktemp("runtime")
    (own / "hook.py").write_bytes(part.files["hook.py"])
    (own / "hook.json").write_text(part.files["hook.json"])
    monkeypatch.setitem(hook_server.handlers, "Question", [lambda call: {"echo": call.payload["text"]}])
    started = []

    def start(*, needs_decision, runtime=own):
        settings = hook_settings.hook(
            "Question", hook_settings.Scripts(runtime, sys.executable), needs_decision=needs_decision
        ).settings
        command = settings["hooks"]["Question"][0]["hooks"][0]["command"]
        process = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={})
        process.stdin.write('{"text": "日本語"}'.encode())
        process.stdin.close()
        started.append(process)
        return process

    start.files = part.files
    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def test_while_the_server_is_down_a_notice_passes_and_a_decision_waits(call):
    decision = call(needs_decision=True)
    assert call(needs_decision=False).wait(20) == 0
    assert decision.poll() is None

    with hook_server.running():
        wait_for(lambda: decision.poll() is not None, "the decision")

    assert (decision.returncode, json.loads(decision.stdout.read())) == (0, {"echo": "日本語"})


def test_a_wrong_token_gets_no_answer_and_blocks(call, tmp_path):
    (tmp_path / "hook.py").write_bytes(call.files["hook.py"])
    (tmp_path / "hook.json").write_text(call.files["hook.json"].replace("right", "wrong"))

    with hook_server.running():
        impostor = call(needs_decision=True, runtime=tmp_path)
        assert impostor.wait(20) == 2

    assert impostor.stdout.read() == b""
