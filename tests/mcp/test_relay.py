"""The relay, with the test as both the CLI and Commander. Leases lie in the past or far ahead: none waits."""

import json
import socketserver
import subprocess
import sys
import threading
import time

import psutil
import pytest

from claude_code.hooks import hook_settings
from mcp import relay
from tests.support.waiting import wait_for

NEVER = time.time() + 10**6
FRESH, DUE, SPENT = (NEVER, NEVER), (0, NEVER), (0, 0)

# Answers with its token and all that it has been told. `slow` is answered when a `finish` notice comes.
SERVER = """
import json, os, sys
told, slow = [], []
def answer(request):
    state = {"token": os.environ["TOKEN"], "pid": os.getpid(), "told": told}
    print(json.dumps({"id": request["id"], "result": state}), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    told.append(message["method"])
    if told[-1] == "crash" or os.environ["TOKEN"] == "poison":
        sys.exit()
    if told[-1] == "slow":
        slow.append(message)
        print(json.dumps({"id": "begun", "method": "roots/list"}), flush=True)
    elif told[-1] == "finish":
        answer(slow.pop())
    elif "id" in message and told[-1] != "subscriptions/listen":
        answer(message)
"""


def lease(serial, times):
    return {"serial": serial, "renew_at": times[0], "spent_at": times[1]}


def token(serial, times, value=None):
    return {"lease": lease(serial, times), "variables": {"TOKEN": value or f"token-{serial}"}}


class Bench:
    def __init__(self, lab):
        self.answers, self.in_use, self.commander = [], [], None
        self.address = lab.root / "hooks.sock"
        files = (
            hook_settings.hook_files(socket_path=self.address, launch_id="a", token="b").files | relay.files()
        )
        for name, content in files.items():
            lab.write(name, content if isinstance(content, str) else content.decode())
        plan = json.dumps({"slug": "s", "lease": lease(1, DUE)})
        command = [
            sys.executable,
            "-I",
            "-S",
            lab.root / relay.SCRIPT_FILE,
            plan,
            sys.executable,
            "-Sc",
            SERVER,
        ]
        env = lab.env | {"TOKEN": "token-1"}
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def serve(self, *answers):
        self.answers += answers
        bench = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                call = json.loads(self.rfile.readline())
                if call["event"] == relay.IN_USE_EVENT:
                    bench.in_use.append(call["payload"]["serial"])
                output = bench.answers.pop(0) if call["event"] == relay.TOKEN_EVENT else {}
                self.wfile.write(json.dumps({"output": output}).encode() + b"\n")

        self.commander = socketserver.UnixStreamServer(str(self.address), Handler)
        threading.Thread(target=self.commander.serve_forever, args=(0.02,), daemon=True).start()

    def stop_serving(self):
        if self.commander:
            self.commander.shutdown()
            self.commander.server_close()
            self.address.unlink()

    def send(self, method, request_id=None, **params):
        message = {"method": method, "params": params} | ({"id": request_id} if request_id else {})
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self, request_id):
        answer = json.loads(self.process.stdout.readline())
        assert answer["id"] == request_id, answer
        return answer["error"]["message"] if "error" in answer else answer.get("result")

    def call(self, method, **params):
        self.send(method, method, **params)
        return self.receive(method)


@pytest.fixture
def bench(lab):
    made = Bench(lab)
    with made.process:
        yield made
        made.process.kill()
    made.stop_serving()


def test_a_new_server_gets_the_new_token_and_the_handshake_but_only_between_calls(bench):
    bench.serve(*(token(serial, DUE) for serial in range(2, 8)), token(8, FRESH))
    bench.call("initialize")
    bench.send("notifications/initialized")
    bench.call("resources/subscribe", uri="a")
    bench.call("resources/subscribe", uri="b")
    bench.call("resources/unsubscribe", uri="a")
    bench.send("subscriptions/listen", "listen")
    bench.send("slow", "slow")
    bench.receive("begun")
    during = bench.call("quick")
    bench.send("finish")
    assert bench.receive("slow")["token"] == during["token"] == "token-7"

    after = bench.call("quick")

    handshake = ["initialize", "notifications/initialized", "resources/subscribe", "subscriptions/listen"]
    assert (after["token"], after["told"]) == ("token-8", [*handshake, "quick"])
    assert not psutil.pid_exists(during["pid"])
    assert bench.call("quick")["pid"] == after["pid"]
    wait_for(lambda: 8 in bench.in_use, "Commander to learn which token is in use")
    bench.process.stdin.close()
    assert bench.process.wait() == 0
    assert not psutil.pid_exists(after["pid"])


def test_with_a_spent_token_a_call_waits_its_turn_and_a_cancelled_one_never_runs(bench):
    bench.serve(token(2, SPENT), token(3, SPENT), token(4, FRESH))
    bench.call("initialize")
    bench.send("slow", "slow")
    bench.receive("begun")
    bench.send("unwanted", "unwanted")
    bench.send("quick", "quick")
    bench.send("notifications/cancelled", requestId="unwanted")
    bench.send("finish")

    assert bench.receive("slow")["told"] == ["initialize", "slow", "notifications/cancelled", "finish"]
    assert bench.receive("quick")["told"] == ["initialize", "quick"]


def test_a_token_that_still_lasts_is_used_while_commander_is_down(bench):
    assert bench.call("initialize")["token"] == "token-1"


def test_with_a_spent_token_a_call_waits_for_commander_to_return(bench):
    bench.serve(token(2, SPENT))
    bench.call("initialize")
    bench.stop_serving()
    bench.send("quick", "quick")
    bench.serve(token(3, FRESH))
    assert bench.receive("quick")["token"] == "token-3"


def test_each_failure_answers_its_call_and_the_next_call_tries_again(bench):
    bench.serve(token(2, SPENT), {"refused": "It is disabled."}, token(3, SPENT, "poison"), token(4, FRESH))
    bench.call("initialize")
    assert bench.call("quick") == "The MCP server's token has expired. It is disabled."
    assert "did not start again" in bench.call("quick")
    assert "ended during this call" in bench.call("crash")
    assert bench.call("quick")["told"] == ["initialize", "quick"]


def test_a_server_that_never_worked_ends_the_relay_as_it_would_end_itself(bench):
    assert "ended during this call" in bench.call("crash")
    assert bench.process.wait() == 0
