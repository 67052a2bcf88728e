"""Stands between the CLI and a server that signs in.

    python -I -S mcp-gate.py SLUG before    makes a call wait while the server has no token
    python -I -S mcp-gate.py SLUG headers   fetches the token
    python -I -S mcp-gate.py SLUG failed    tells Commander if the call failed because no token came in time

Claude Code gives a token's helper only seconds, and then gives the server up. A hook may wait for days.
Each launch gets its own copy, which may use the standard library only.
"""

import contextlib
import json
import os
import subprocess
import sys
import time

FORMAT = 1
FOLDER = os.path.dirname(os.path.abspath(__file__))
HOOK = [sys.executable, "-I", "-S", os.path.join(FOLDER, "hook.py")]
GATE, HEADERS = "McpGate", "McpHeaders"
IN_TIME_S = 8  # the CLI waits for 10


def question(slug: str, **facts: bool) -> bytes:
    return json.dumps({"format": FORMAT, "slug": slug, **facts}).encode()


def unanswered(slug: str) -> str:
    """A file that is there from a request for headers until its answer, and stays if that comes too late."""
    return os.path.join(FOLDER, f"mcp-gate-{slug}.unanswered")


def wait_for_answer(asked: bytes) -> None:
    reading, writing = os.pipe()
    os.write(writing, asked)
    os.close(writing)
    os.dup2(reading, 0)
    os.execv(sys.executable, [*HOOK, GATE, "wait"])  # so that an interrupt ends the wait itself


def may_go_on(slug: str) -> bool:
    """Commander says so, or it is down and the token that it last spoke of is still good."""
    note = os.path.join(FOLDER, f"mcp-gate-{slug}.json")
    answer = subprocess.run([*HOOK, GATE], input=question(slug), capture_output=True).stdout
    if not answer:
        with contextlib.suppress(OSError, ValueError), open(note) as file:
            return time.time() < float(file.read())
        return False
    good_until = json.loads(answer)["good_until"]
    with contextlib.suppress(OSError), open(note, "w") as file:
        file.write(str(good_until))
    return bool(good_until)


def before(slug: str) -> None:
    sys.stdin.buffer.read()
    if not may_go_on(slug):
        wait_for_answer(question(slug, waits=True))


def headers(slug: str) -> None:
    with contextlib.suppress(OSError):
        open(unanswered(slug), "w").close()
    began = time.monotonic()
    subprocess.run([*HOOK, HEADERS, "wait"], input=question(slug))
    if time.monotonic() - began < IN_TIME_S:
        with contextlib.suppress(OSError):
            os.remove(unanswered(slug))


def failed(slug: str) -> None:
    sys.stdin.buffer.read()
    if os.path.exists(unanswered(slug)):
        wait_for_answer(question(slug, is_given_up=True))


if __name__ == "__main__":
    {"before": before, "headers": headers, "failed": failed}[sys.argv[2]](sys.argv[1])
