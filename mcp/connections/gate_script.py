"""Runs before each tool of a server that signs in, and makes the call wait while it has no token.

    python -I -S mcp-gate.py SLUG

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
HOOK = [sys.executable, "-I", "-S", os.path.join(FOLDER, "hook.py"), "McpGate"]


def question(slug: str, *, waits: bool) -> bytes:
    return json.dumps({"format": FORMAT, "slug": slug, "waits": waits}).encode()


def may_go_on(slug: str) -> bool:
    """Commander says so, or it is down and the token that it last spoke of is still good."""
    note = os.path.join(FOLDER, f"mcp-gate-{slug}.json")
    answer = subprocess.run(HOOK, input=question(slug, waits=False), capture_output=True).stdout
    if not answer:
        with contextlib.suppress(OSError, ValueError), open(note) as file:
            return time.time() < float(file.read())
        return False
    good_until = json.loads(answer)["good_until"]
    with contextlib.suppress(OSError), open(note, "w") as file:
        file.write(str(good_until))
    return bool(good_until)


def main() -> None:
    sys.stdin.buffer.read()
    slug = sys.argv[1]
    if not may_go_on(slug):
        reading, writing = os.pipe()
        os.write(writing, question(slug, waits=True))
        os.close(writing)
        os.dup2(reading, 0)
        os.execv(sys.executable, [*HOOK, "wait"])  # so that an interrupt ends the wait itself


if __name__ == "__main__":
    main()
